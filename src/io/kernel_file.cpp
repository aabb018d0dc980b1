#include "io/kernel_file.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/text.h"
#include "core/words.h"
#include "image/pixels.h"
#include "io/line_reader.h"
#include "io/npy_images.h"

namespace trilume {
namespace {

std::optional<double> to_number(std::string text) {
  std::ranges::replace(text, ',', '.');
  if (text.starts_with("\xE2\x88\x92")) text.replace(0, 3, "-");
  if (text.starts_with('+') && !text.starts_with("+-")) text.erase(0, 1);
  double number = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || stop != text.data() + text.size()) return {};
  return number;
}

/// A number, or a fraction such as 1/9.
std::optional<double> to_weight(std::string_view text) {
  if (text.size() > 1 && text.front() == '"' && text.back() == '"')
    text = trimmed(text.substr(1, text.size() - 2));
  const std::size_t slash = text.find('/');
  const std::optional<double> top = to_number(std::string(text.substr(0, slash)));
  const std::optional<double> bottom =
      slash == text.npos ? 1 : to_number(std::string(text.substr(slash + 1)));
  if (!top || !bottom || !(std::fabs(*top / *bottom) <= std::numeric_limits<float>::max()))
    return {};
  return *top / *bottom;
}

/// Where semicolons or tabs part them, a comma is a decimal point. A last empty one is dropped.
std::vector<std::string_view> split_fields(std::string_view line) {
  std::vector<std::string_view> fields;
  const auto has = [&](std::string_view text) { return line.find(text) != line.npos; };
  const char mark = has(";") ? ';' : has("\t") && !has(",\t") ? '\t' : has(",") ? ',' : ' ';
  while (!line.empty()) {
    if (mark == ' ') {
      fields.push_back(take_word(line));
      continue;
    }
    const std::size_t end = std::min(line.find(mark), line.size());
    fields.push_back(trimmed(line.substr(0, end)));
    line.remove_prefix(std::min(end + 1, line.size()));
  }
  return fields;
}

/// pandas names the columns 0, 1, 2 and so on.
bool starts_with_column_numbers(const std::vector<double>& weights, Index width) {
  if (width < 3 || std::ssize(weights) != width * (width + 1)) return false;
  return std::ranges::equal(std::span(weights).first(width), std::views::iota(Index{0}, width));
}

Filter read_text(const InputFile& file) {
  LineReader lines(file, file.size() + 1);
  std::vector<double> weights;
  Index width = 0;
  Index first_line = 0;
  while (const std::optional<std::string> line = lines.next()) {
    const auto fields = split_fields(trimmed(std::string_view(*line).substr(0, line->find('#'))));
    if (fields.empty()) continue;
    if (width == 0) std::tie(width, first_line) = std::pair(std::ssize(fields), lines.line());
    for (const std::string_view field : fields) {
      const std::optional<double> weight = to_weight(field);
      if (!weight) {
        throw ParseError(file.name(), lines.line(),
                         fmt::format("{} is not a finite number{}", excerpt(field),
                                     lines.line() == first_line ? "; a kernel has no header" : ""));
      }
      weights.push_back(*weight);
    }
    if (std::ssize(fields) != width) {
      throw ParseError(
          file.name(), lines.line(),
          fmt::format("this row has {} weights, but the first has {}", fields.size(), width));
    }
  }
  if (weights.empty()) throw ParseError(file.name(), 0, "the kernel has no weights");
  if (starts_with_column_numbers(weights, width))
    throw ParseError(file.name(), first_line,
                     "this row numbers the columns; a kernel has no header");
  return Filter::kernel(static_cast<int>(width), weights);
}

Filter read_array(const InputFile& file) {
  const DecodedImage matrix =
      NpyImages(file, NpyImages::Holds::one, [](const std::string&) {}).read(0);
  if (matrix.channels != 1) throw ParseError(file.name(), 0, "a kernel has two axes, not three");
  std::vector<double> weights;
  with_pixel_type(matrix.view().type, [&]<class T>(T) {
    weights.assign(matrix.view().row<T>(0), matrix.view().row<T>(matrix.height));
  });
  return Filter::kernel(matrix.width, weights);
}

}  // namespace

Filter read_kernel(const std::filesystem::path& path) {
  constexpr Index most_bytes = 256 << 20;
  InputFile file(path);
  if (file.size() > most_bytes) throw ParseError(file.name(), 0, "this is too large for a kernel");
  file.decode_utf16();
  try {
    return is_npy(file) ? read_array(file) : read_text(file);
  } catch (const ArgumentError& error) {
    throw ParseError(file.name(), 0, error.what());
  }
}

}  // namespace trilume
