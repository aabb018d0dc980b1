#include <bit>
#include <cmath>
#include <cstdlib>
#include <random>

#include <fmt/format.h>

#include "core/parallel/parallel.h"
#include "io/decimal_kernels.h"
#include "io/text/shortest.h"
#include "support/device_test.h"

namespace trilume {
namespace {

class DecimalText : public DeviceTest {
 protected:
  int trials() const { return on_gpu() ? 1000000 : 100000; }

  void expect_as_the_c_library(const std::vector<std::string>& numbers) {
    std::vector<char> text;
    std::vector<Index> starts;
    for (const std::string& number : numbers) {
      starts.push_back(std::ssize(text));
      text.insert(text.end(), number.c_str(), number.c_str() + number.size() + 1);
    }
    text.resize(text.size() + 8);
    Buffer<float> floats(context(), std::ssize(numbers));
    Buffer<double> doubles(context(), floats.size());
    for_each(context(), floats.size(), ReadDecimals{upload(text), upload(starts), floats, doubles});
    const std::vector<float> as_float = download(floats);
    const std::vector<double> as_double = download(doubles);
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      const char* number = numbers[i].c_str();
      ASSERT_EQ(std::bit_cast<std::uint32_t>(as_float[i]),
                std::bit_cast<std::uint32_t>(std::strtof(number, nullptr)))
          << number;
      ASSERT_EQ(std::bit_cast<std::uint64_t>(as_double[i]),
                std::bit_cast<std::uint64_t>(std::strtod(number, nullptr)))
          << number;
    }
  }

  std::mt19937_64 random{1};
};

TEST_P(DecimalText, KnownHardCases) {
  expect_as_the_c_library({"0",
                           "-0",
                           "+1",
                           ".5",
                           "5.",
                           "-.0e5",
                           "1E-003",
                           "8.03369665145874",
                           "16777217",
                           "16777219",
                           "9007199254740993",
                           "18446744073709551615",
                           "18446744073709551616",
                           "3.4028235e38",
                           "3.4028235677973366e38",
                           "340282356779733661637539395458142568448",
                           "1.17549435e-38",
                           "1.4e-45",
                           "7.006492321624085e-46",
                           "7.0064923216240854e-46",
                           "2.2250738585072011e-308",
                           "2.4703282292062327e-324",
                           "2.4703282292062328e-324",
                           "1.7976931348623158e308",
                           "1.7976931348623159e308",
                           "1e400",
                           "1e-400",
                           "0e999999999999",
                           "1e-99999999999999999999",
                           "0." + std::string(400, '0') + "15e401",
                           "16777217." + std::string(2000, '0') + "1",
                           std::string(50, '0') + "1.5",
                           "1" + std::string(500, '0') + "e-500"});
}

TEST_P(DecimalText, RandomDigitsAndExponents) {
  std::vector<std::string> numbers(trials());
  for (std::string& number : numbers) {
    for (std::uint64_t digits = 1 + random() % 32; digits > 0; --digits) {
      number += static_cast<char>('0' + random() % 10);
    }
    number.insert(random() % (number.size() + 1), ".");
    const int spread = random() % 8 == 0 ? 340 : 50;
    if (random() % 2 == 0)
      number += fmt::format("e{}", static_cast<int>(random() % (2 * spread)) - spread);
  }
  expect_as_the_c_library(numbers);
}

TEST_P(DecimalText, AtAndBesideHalfwayPoints) {
  std::vector<std::string> numbers;
  while (std::ssize(numbers) < trials()) {
    const auto low = std::bit_cast<float>(static_cast<std::uint32_t>(random() % 0x7F7FFFFF));
    const double halfway = (double{low} + std::nextafter(low, INFINITY)) / 2;
    for (const int digits : {8, 15, 16, 18, 25, 120})
      numbers.push_back(fmt::format("{:.{}e}", halfway, digits));
    numbers.push_back(fmt::format("{:.{}f}", halfway, 1 + random() % 22));
  }
  expect_as_the_c_library(numbers);
}

TRILUME_ON_EACH_DEVICE(DecimalText);

TEST(ShortestFloat32, AgreesWithPrinting) {
  std::mt19937 random(3);
  std::uniform_real_distribution<float> exponent(-60, 13.9F);
  for (int i = 0; i < 20000; ++i) {
    // Floats with few bits lie halfway between two decimals, or are powers of two.
    const std::uint32_t mask = ~0U << (i % 2 == 0 ? 0 : random() % 24);
    const auto source =
        std::bit_cast<float>(std::bit_cast<std::uint32_t>(std::exp2(exponent(random))) & mask);
    for (const std::string& text :
         {fmt::format("{}", source), fmt::format("{:.6f}", -source), fmt::format("{:.6e}", source),
          fmt::format("{:.7e}", source), fmt::format("{:.8e}", source)}) {
      const std::string padded = text + std::string(8, ' ');
      const char* at = padded.data();
      Decimal number;
      ASSERT_TRUE(scan_decimal(at, number));
      const float nearest = std::strtof(text.c_str(), nullptr);
      const bool comes_back = std::stod(fmt::format("{}", nearest)) == std::stod(text);
      const bool is_shortest = is_shortest_float32(number, nearest);
      ASSERT_TRUE(is_shortest == comes_back || (comes_back && std::fabs(nearest) < 1e-4F)) << text;
    }
  }
}

}  // namespace
}  // namespace trilume
