#include "trilume/linalg/matmul.h"

#include <cfloat>
#include <random>

#include "support/device_test.h"

namespace trilume {
namespace {

struct Shape {
  Index rows, terms, columns;
  Index count = 1;
};

class Matmul : public DeviceTest {
 protected:
  struct Operand {
    std::vector<float> values;
    Buffer<float> on_device;
    MutableMatrixView host;
    MutableMatrixView view;
  };

  static Operand make(Context& context, Index rows, Index columns, Index count, bool is_transposed,
                      Index padding) {
    std::mt19937 random(rows + 3 * columns);
    if (is_transposed) std::swap(rows, columns);
    Operand made;
    made.values.resize(count * rows * (columns + padding));
    for (float& value : made.values) value = std::uniform_real_distribution<float>(-1, 1)(random);
    made.on_device = to_device(context, made.values);
    made.host = {made.values.data(), rows, columns + padding, context.device(), count};
    made.host.columns = columns;
    if (is_transposed) made.host = made.host.transposed();
    made.view = made.host;
    made.view.data = made.on_device.data();
    return made;
  }

  /// The bits of `form` transpose a, b and out, pad them, and have one b serve the batch.
  static std::vector<float> check(Context& context, const Shape& shape, int form) {
    const Index padding = (form & 8) != 0 ? 3 : 0;
    const Operand a = make(context, shape.rows, shape.terms, shape.count, (form & 1) != 0, padding);
    const Operand b = make(context, shape.terms, shape.columns, (form & 16) != 0 ? 1 : shape.count,
                           (form & 2) != 0, padding);
    Operand out = make(context, shape.rows, shape.columns, shape.count, (form & 4) != 0, padding);
    matmul(context, a.view, b.view, out.view);
    std::vector<float> result = to_host(context, out.on_device);
    // Of a large result, only some elements.
    const Index step = std::ssize(result) <= 100'000 ? 1 : shape.terms < 1000 ? 7 : 101;
    Index wrong = 0;
    for (Index i = 0; i < shape.count * shape.rows * shape.columns; ++i) {
      const Index matrix = i / shape.columns / shape.rows;
      const Index row = i / shape.columns % shape.rows;
      float& place = out.host.at(row, i % shape.columns, matrix);
      place = result[&place - out.values.data()];
      if (i % step != 0) continue;
      double truth = 0;
      for (Index k = 0; k < shape.terms; ++k)
        truth += 1.0 * a.host.at(row, k, matrix) *
                 b.host.at(k, i % shape.columns, matrix % b.host.count);
      wrong += std::fabs(place - truth) <= 2e-7 * static_cast<double>(shape.terms) ? 0 : 1;
    }
    EXPECT_EQ(wrong, 0) << shape.rows << 'x' << shape.terms << 'x' << shape.columns << ", form "
                        << form;
    EXPECT_TRUE(out.values == result) << "the padding has changed";
    return result;
  }
};
TRILUME_ON_EACH_DEVICE(Matmul);

TEST_P(Matmul, MatchesFloat64InEveryShapeAndLayout) {
  for (const Shape& shape : {Shape{1, 1, 1},
                             {1, 50, 1},
                             {76, 62, 1},
                             {1, 17, 90},
                             {3, 3, 3, 100},
                             {4, 4, 4, 100},
                             {500, 4, 4},
                             {2, 5, 2, 7},
                             {76, 62, 45},
                             {64, 24, 128, 3},
                             {9, 3000, 12, 2},
                             {5, 0, 6},
                             {0, 4, 6},
                             {2, 2, 2, 0}}) {
    for (int form = 0; form < 32; ++form) check(context(), shape, form);
  }
}

TEST_P(Matmul, MatchesItAcrossLargeTilesToTheSameBitsOnBothDevices) {
  Context cpu({.threads = 1});
  for (const int form : {0, 1, 2, 3, 12}) {
    for (const Shape& shape : {Shape{1404, 44, 3060}, {250, 700, 391}})
      EXPECT_TRUE(check(context(), shape, form) == check(cpu, shape, form));
  }
}

class LargeMatmul : public Matmul {
 protected:
  static constexpr Index side = 2048;

  std::vector<float> product_of(const std::vector<float>& left, const std::vector<float>& right,
                                const MatmulOptions& options = {}) {
    const Buffer<float> a = upload(left);
    const Buffer<float> b = upload(right);
    Buffer<float> out(context(), side * side);
    matmul(context(), {a.data(), side, side, a.device()}, {b.data(), side, side, b.device()},
           {out.data(), side, side, out.device()}, options);
    return download(out);
  }

  static bool is_hopper() {
    return std::ranges::any_of(list_devices().devices, [](const DeviceInfo& info) {
      return info.device == GetParam() &&
             testing::Value(info.model, testing::ContainsRegex("H[12]00"));
    });
  }

  /// Of one sign, so that errors of rounding cannot cancel, and of many sizes.
  static std::vector<float> positive_values(unsigned seed) {
    std::mt19937 random(seed);
    std::vector<float> values(side * side);
    for (float& value : values)
      value = std::exp2(std::uniform_real_distribution<float>(-8, 8)(random));
    return values;
  }
};
TRILUME_ON_GPU(LargeMatmul);

TEST_P(LargeMatmul, MatchesFloat64InEveryLayout) {
  for (const int form : {0, 15}) check(context(), {1795, 1031, 1797}, form);
  check(context(), {1900, 1024, 1800, 2}, 17);
}

TEST_P(LargeMatmul, IsNoLessAccurateOnTensorCores) {
  const std::vector<float> a = positive_values(1);
  const std::vector<float> b = positive_values(2);
  const auto error_of = [&](const std::vector<float>& product) {
    double worst = 0;
    for (Index i = 0; i < side * side; i += 997) {
      double truth = 0;
      for (Index k = 0; k < side; ++k)
        truth += 1.0 * a[i / side * side + k] * b[k * side + i % side];
      worst = std::max(worst, std::fabs(product[i] / truth - 1));
    }
    return worst;
  };
  const double error = error_of(product_of(a, b));
  EXPECT_LT(error, 3e-6);
  const double plain_error = error_of(product_of(a, b, {.tensor_cores = false}));
  EXPECT_LE(error, plain_error);
  EXPECT_EQ(error < plain_error, is_hopper());
}

TEST_P(LargeMatmul, NeedsNoMemoryOfItsOwn) {
  const std::vector<float> values = positive_values(1);
  const Buffer<float> a = upload(values);
  Buffer<float> out(context(), side * side);
  Context limited({.device = GetParam(), .memory_limit = 1000});
  const MatrixView view{a.data(), side, side, a.device()};
  matmul(limited, view, view, {out.data(), side, side, out.device()});
  limited.synchronize();
  EXPECT_TRUE(download(out) == product_of(values, values, {.tensor_cores = false}));
}

TEST_P(LargeMatmul, KeepsEveryBitOfAnyValue) {
  std::vector<float> identity(side * side);
  for (Index k = 0; k < side; ++k) identity[k * side + k] = 1;
  std::vector<float> values = positive_values(3);
  for (const float odd : {1.0f, 1.2345678e-37f, 1e-44f, FLT_MAX}) {
    values[77] = odd;
    EXPECT_TRUE(product_of(values, identity) == values) << odd;
    EXPECT_TRUE(product_of(identity, values) == values) << odd;
  }
  values[77] = INFINITY;
  EXPECT_EQ(std::ranges::count(product_of(values, std::vector<float>(side * side, 1)), INFINITY),
            side);
}

TEST_P(Matmul, KeepsNaNToItsRow) {
  std::vector<float> values(40 * 21, 1);
  values[21] = NAN;
  const Buffer<float> a = upload(values);
  const Buffer<float> b = upload(std::vector<float>(21 * 40, 2));
  Buffer<float> out(context(), 1600);
  matmul(context(), {a.data(), 40, 21, a.device()}, {b.data(), 21, 40, b.device()},
         {out.data(), 40, 40, out.device()});
  EXPECT_EQ(std::ranges::count(download(out), 42), 1560);
}

TEST_P(Matmul, RefusesWhatDoesNotFit) {
  const Operand a = make(context(), 2, 3, 1, false, 0);
  const Operand square = make(context(), 3, 3, 1, false, 0);
  Operand out = make(context(), 2, 3, 1, false, 0);
  EXPECT_THAT([&] { matmul(context(), a.view, a.view, out.view); },
              throws<ArgumentError>("a has 3 columns, but b has 2 rows"));
  EXPECT_THAT([&] { matmul(context(), a.view, square.view, out.view.transposed()); },
              throws<ArgumentError>("out must be 1 of 2x3"));
  EXPECT_THAT([&] { matmul(context(), a.view, square.view, a.view); },
              throws<ArgumentError>("overlaps"));
  out.view.row_stride = 2;
  EXPECT_THAT([&] { matmul(context(), a.view, square.view, out.view); },
              throws<ArgumentError>("repeat elements"));
}

}  // namespace
}  // namespace trilume
