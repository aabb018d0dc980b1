#include "trilume/linalg/matmul.h"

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
    // Of a large result, about every seventh element.
    const Index step = std::ssize(result) > 100'000 ? 7 : 1;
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
