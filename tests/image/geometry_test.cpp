#include "trilume/image/geometry.h"

#include "image/image_test.h"

namespace trilume {
namespace {

using enum Interpolation;

class ImageGeometry : public DeviceTest {
 protected:
  /// Of a pixel so far from a point.
  static double weight_at(double offset, Interpolation interpolation) {
    const double d = std::fabs(offset);
    if (interpolation == nearest) return offset > -0.5 && offset <= 0.5 ? 1 : 0;
    if (interpolation != cubic) return std::max(1 - d, 0.0);
    return d < 1   ? 1.5 * d * d * d - 2.5 * d * d + 1
           : d < 2 ? -0.5 * d * d * d + 2.5 * d * d - 4 * d + 2
                   : 0;
  }

  using Weights = std::vector<std::pair<int, double>>;

  static Weights weights_round(double at, int size, Interpolation interpolation,
                               Border::Mode mode) {
    Weights weights;
    for (int i = static_cast<int>(std::floor(at)) - 1; i <= at + 2; ++i)
      weights.emplace_back(pixel_beyond(i, size, mode), weight_at(i - at, interpolation));
    return weights;
  }

  static Weights resizing_weights(int pixel, int from, int to, Interpolation interpolation) {
    if (interpolation != area || to >= from)
      return weights_round((pixel + 0.5) * from / to - 0.5, from, interpolation, Border::replicate);
    const double scale = 1.0 * from / to;
    Weights weights;
    for (int i = static_cast<int>(pixel * scale); i < from && i < (pixel + 1) * scale; ++i)
      weights.emplace_back(
          i, (std::min(i + 1.0, (pixel + 1) * scale) - std::max(1.0 * i, pixel * scale)) / scale);
    return weights;
  }

  static double blend(TestImage& in, const Weights& across, const Weights& down, int channel,
                      int image, double outside = 0) {
    double sum = 0;
    for (const auto& [y, row_weight] : down) {
      for (const auto& [x, weight] : across)
        sum += row_weight * weight * (x < 0 || y < 0 ? outside : in.at(x, y, channel, image));
    }
    return sum;
  }
};
TRILUME_ON_EACH_DEVICE(ImageGeometry);

TEST_P(ImageGeometry, TransposesEveryKindOfPixel) {
  std::vector<Layout> layouts =
      layouts_of({{1, 1}, {1, 70}, {70, 1}, {76, 62}, {132, 260}, {193, 131}, {64, 128}, {5, 5}});
  layouts.push_back({45, 37, 4, ScalarType::uint8, 1});  // pixels that straddle words
  for (const Layout& layout : layouts) {
    TestImage in(context(), layout);
    TestImage out(context(), layout.sized(layout.height, layout.width), 2);
    transpose(context(), in.view(), out.view());
    EXPECT_TRUE(out.holds(
        [&](int x, int y, int channel, int image) { return in.at(y, x, channel, image); }, 0));
  }
}

TEST_P(ImageGeometry, ResizesByEveryInterpolation) {
  for (const Layout& layout : layouts_of({{1, 1}, {1, 19}, {76, 62}})) {
    for (const Vec2i size : {Vec2i{1, 1}, {38, 31}, {76, 100}, {201, 13}, {17, 62}}) {
      for (const Interpolation interpolation : {nearest, linear, cubic, area}) {
        TestImage in(context(), layout);
        TestImage out(context(), layout.sized(size.x, size.y), 2);
        resize(context(), in.view(), out.view(), interpolation);
        EXPECT_TRUE(out.holds(
            [&](int x, int y, int channel, int image) {
              return blend(in, resizing_weights(x, layout.width, size.x, interpolation),
                           resizing_weights(y, layout.height, size.y, interpolation), channel,
                           image);
            },
            in.rounding()))
            << layout.name() << ", by " << static_cast<int>(interpolation);
      }
    }
  }
}

TEST_P(ImageGeometry, HalvesForPyramids) {
  const auto weights = [](int pixel, int size) {
    Weights made;
    for (const double weight : {1, 4, 6, 4, 1})
      made.emplace_back(
          pixel_beyond(2 * pixel - 2 + static_cast<int>(made.size()), size, Border::reflect),
          weight / 16);
    return made;
  };
  for (const Layout& layout :
       layouts_of({{1, 1}, {2, 3}, {1, 19}, {76, 62}, {2104, 7}, {2051, 6}})) {
    TestImage in(context(), layout);
    TestImage out(context(), layout.sized((layout.width + 1) / 2, (layout.height + 1) / 2), 2);
    halve(context(), in.view(), out.view());
    EXPECT_TRUE(out.holds(
        [&](int x, int y, int channel, int image) {
          return blend(in, weights(x, layout.width), weights(y, layout.height), channel, image);
        },
        layout.type == ScalarType::float32 ? in.rounding() : 0));
  }
  Image<float> image(context(), 5, 2, 1);
  const std::vector<float> sevens(10, 7);
  copy(context(), host_view(sevens), image.values());
  const std::vector<Image<float>> levels = pyramid(context(), std::move(image), 3);
  EXPECT_THAT(download(levels[2].values()), testing::ElementsAre(7, 7));
}

TEST_P(ImageGeometry, WarpsByEveryInterpolationAndBorder) {
  // The second undoes the first.
  const Homography forward{1, -0.25, 9.37, 0, 1, -4.21, 0.002, 0, 1};
  const auto backward = [&](double x, double y) {
    const double a = 1 - 0.002 * x;
    const double c = -0.002 * y;
    const double u = (x - 9.37 + 0.25 * (y + 4.21)) / (a + 0.25 * c);
    return Vec2<double>{u, y + 4.21 - c * u};
  };
  int turn = 0;
  for (const Layout& layout : layouts_of({{1, 1}, {1, 19}, {76, 62}, {140, 30}, {3, 3}})) {
    for (const Interpolation interpolation : {nearest, linear, cubic}) {
      const Border::Mode mode = all_borders[turn++ % 5];
      TestImage in(context(), layout);
      TestImage out(context(), layout.sized(150, 37), 2);
      warp(context(), in.view(), forward, out.view(), interpolation, {mode, 50});
      EXPECT_TRUE(out.holds(
          [&](int x, int y, int channel, int image) {
            const auto [u, v] = backward(x, y);
            if (mode == Border::ignore &&
                (u < -0.5 || v < -0.5 || u >= layout.width - 0.5 || v >= layout.height - 0.5))
              return 50.0;
            const Border::Mode beyond = mode == Border::ignore ? Border::replicate : mode;
            return blend(in, weights_round(u, layout.width, interpolation, beyond),
                         weights_round(v, layout.height, interpolation, beyond), channel, image,
                         50);
          },
          in.rounding()))
          << "border " << int{mode} << ", by " << static_cast<int>(interpolation);
    }
  }
}

TEST_P(ImageGeometry, WarpsAcrossTheHorizonAndRefusesASingularMatrix) {
  TestImage in(context(), {9, 9});
  TestImage out(context(), {9, 9});
  warp(context(), in.view(), {1, 0, 0, 0, 1, 0, 0.25, 0, 1}, out.view(), nearest,
       {Border::constant, 3});
  EXPECT_TRUE(out.holds(
      [&](int x, int y, int, int) {
        const double scale = 1 / (1 - 0.25 * x);
        const double u = std::floor(x * scale + 0.5);
        const double v = std::floor(y * scale + 0.5);
        return x < 4 && u < 9 && v < 9 ? in.at(static_cast<int>(u), static_cast<int>(v), 0, 0) : 3;
      },
      0));
  EXPECT_THAT([&] { warp(context(), in.view(), {1, 2, 3, 2, 4, 6, 0, 0, 1}, out.view()); },
              throws<ArgumentError>("singular"));
  EXPECT_THAT([&] { halve(context(), in.view(), out.view()); },
              throws<ArgumentError>("out must be 1 of 5x5"));
}

}  // namespace
}  // namespace trilume
