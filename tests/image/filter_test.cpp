#include "trilume/image/filter.h"

#include <numeric>

#include "trilume/image/filter_chain.h"

#include "image/image_test.h"

namespace trilume {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::Pointwise;

class ImageFilter : public DeviceTest {
 protected:
  static std::vector<double> weights(int count, unsigned seed) {
    std::mt19937 random(seed);
    std::vector<double> made(count);
    for (double& weight : made) weight = static_cast<double>(1 + random() % 100) / (50.0 * count);
    return made;
  }

  static double correlation(TestImage& in, const Layout& layout, const Filter& filter,
                            const Border& border, int x, int y, int channel, int image) {
    double sum = 0;
    double all = 0;
    double used = 0;
    for (int j = 0; j < filter.height(); ++j) {
      const int row = pixel_beyond(y + j - filter.height() / 2, layout.height, border.mode);
      for (int i = 0; i < filter.width(); ++i) {
        const int column = pixel_beyond(x + i - filter.width() / 2, layout.width, border.mode);
        const double weight = filter.is_separable()
                                  ? 1.0 * filter.weights()[i] * filter.along_y()[j]
                                  : filter.weights()[j * filter.width() + i];
        const bool exists = row >= 0 && column >= 0;
        all += weight;
        used += exists ? weight : 0;
        sum += weight * (exists                            ? in.at(column, row, channel, image)
                         : border.mode == Border::constant ? border.value
                                                           : 0);
      }
    }
    return border.mode == Border::ignore ? sum * all / used : sum;
  }

  void check(const Layout& layout, const Filter& weights, const Border& border,
             std::optional<ScalarType> type = {}) {
    Layout out_layout = layout;
    out_layout.type = type.value_or(layout.type);
    TestImage in(context(), layout);
    TestImage out(context(), out_layout, 2);
    filter(context(), in.view(), weights, out.view(), border);
    const auto truth = [&](auto... place) {
      return correlation(in, layout, weights, border, place...);
    };
    EXPECT_TRUE(out.holds(truth, 4 * in.rounding()))
        << weights.width() << 'x' << weights.height() << ", border " << int{border.mode};
  }

  std::vector<float> response(const Filter& weights, const std::vector<float>& row) {
    Image<float> image(context(), static_cast<int>(row.size()), 1, 1);
    copy(context(), host_view(row), image.values());
    return download(filter(context(), image, weights).values());
  }
};
TRILUME_ON_EACH_DEVICE(ImageFilter);

TEST_P(ImageFilter, MatchesTheDefinitionWithEveryBorder) {
  for (const Layout& layout : layouts_of({{1, 1}, {1, 37}, {37, 1}, {2, 3}, {76, 62}})) {
    for (const Border::Mode mode : all_borders) {
      check(layout, Filter::separable(weights(5, 1), weights(7, 2)), {mode, 77});
      check(layout, Filter::kernel(4, weights(12, 3)), {mode, 77});
    }
  }
}

TEST_P(ImageFilter, MatchesItAcrossTilesWithEveryLength) {
  int turn = 0;
  for (const Layout& layout : layouts_of({{1100, 27}, {1023, 9}, {512, 40}})) {
    const Border border(all_borders[turn % 5], 9);
    const int length = 1 + turn++;
    check(layout, Filter::separable(weights(length, 1), weights(2, 2)), border);
    check(layout, Filter::separable(weights(3, 1), weights(length, 2)), border);
    check(layout, Filter::kernel(1 + length % 3, weights((1 + length % 3) * length, 3)), border);
  }
}

TEST_P(ImageFilter, TakesWeightsThatAreLargerThanTheImage) {
  int turn = 0;
  for (const Layout& layout : layouts_of({{5, 4}, {23, 11}})) {
    const Border border(all_borders[turn++ % 5], 200);
    check(layout, Filter::gaussian(5), border);
    check(layout, Filter::separable(weights(301, 1), weights(3, 2)), border);
    check(layout, Filter::separable(weights(2, 1), weights(301, 2)), border);
    check(layout, Filter::kernel(270, weights(540, 3)), border);
  }
  check({700, 9, 3}, Filter::separable(weights(601, 1), weights(2, 2)), Border::reflect);
  check({3, 2}, Filter::gaussian(100), Border::ignore);
}

TEST_P(ImageFilter, WritesAnyTypeAndClampsIntegers) {
  for (const ScalarType from : all_pixel_types) {
    for (const ScalarType to : all_pixel_types) {
      check({76, 20, 3, from}, Filter::sobel(ImageAxis::x), Border::reflect, to);
      check({76, 20, 1, from}, Filter::kernel(2, {0.5, -2, 1, 1.5}), Border::wrap, to);
    }
  }
}

TEST_P(ImageFilter, NamedFiltersHaveTheirWeights) {
  const double e = std::exp(-2);
  const double f = std::exp(-8);
  const double all = 1 + 2 * e + 2 * f;
  EXPECT_THAT(Filter::gaussian(0.5).weights(),
              Pointwise(FloatNear(1e-7), std::vector{f / all, e / all, 1 / all, e / all, f / all}));
  EXPECT_EQ(Filter::gaussian(3.4).width(), 23);
  EXPECT_THAT(Filter::gaussian(1e-30).weights(), ElementsAre(0, 1, 0));
  EXPECT_THAT(Filter::box(2, 4).along_y(), ElementsAre(0.25, 0.25, 0.25, 0.25));
  std::vector<float> ramp(41);
  std::iota(ramp.begin(), ramp.end(), 0);
  EXPECT_EQ(response(Filter::sobel(ImageAxis::x), ramp)[20], 8);
  EXPECT_EQ(response(Filter::scharr(ImageAxis::x), ramp)[20], 32);
  EXPECT_EQ(response(Filter::scharr(ImageAxis::y), ramp)[20], 0);
  for (const double sigma : {0.01, 0.1, 1.0, 6.0})
    EXPECT_NEAR(response(Filter::gaussian_derivative(ImageAxis::x, sigma), ramp)[20], 1, 1e-5);
}

TEST_P(ImageFilter, InfinityReachesNoFartherThanTheWeights) {
  std::vector<float> row(40, 1);
  row[20] = INFINITY;
  for (const Filter& weights : {Filter::box(5), Filter::kernel(5, {1, 1, 1, 1, 1})}) {
    const std::vector<float> result = response(weights, row);
    EXPECT_EQ(std::ranges::count(result, INFINITY), 5);
    EXPECT_EQ(std::ranges::count_if(result, [](float value) { return std::isfinite(value); }), 35);
  }
}

TEST_P(ImageFilter, GivesTheMagnitudeOfTwo) {
  for (const Layout& layout : layouts_of({{1, 1}, {76, 22}})) {
    TestImage in(context(), layout);
    TestImage out(context(), layout, 2);
    const Filter x = Filter::sobel(ImageAxis::x);
    const Filter y = Filter::sobel(ImageAxis::y);
    gradient_magnitude(context(), in.view(), x, y, out.view());
    EXPECT_TRUE(out.holds(
        [&](auto... place) {
          return std::hypot(correlation(in, layout, x, {}, place...),
                            correlation(in, layout, y, {}, place...));
        },
        4 * in.rounding()));
  }
}

TEST_P(ImageFilter, GrayIsRoundedToNearest) {
  std::vector<Layout> layouts = layouts_of({{1, 1}, {1, 9}, {76, 62}, {333, 5}});
  for (const ScalarType type : all_pixel_types) {
    for (const int channels : {1, 2, 3, 4}) layouts.push_back({512, 100, channels, type});
    layouts.push_back({100, 20, 4, type, 112});
  }
  for (const Layout& layout : layouts) {
    Layout one = layout;
    one.channels = 1;
    one.padding = layout.padding == 112 ? 12 : layout.padding;
    TestImage in(context(), layout);
    TestImage out(context(), one, 2);
    gray(context(), in.view(), out.view());
    EXPECT_TRUE(out.holds(
        [&](int x, int y, int, int image) {
          const auto part = [&](int channel) {
            return in.at(x, y, layout.channels < 3 ? 0 : channel, image);
          };
          return 0.299 * part(0) + 0.587 * part(1) + 0.114 * part(2);
        },
        layout.type == ScalarType::float32 ? 1e-4 : 1e-9));
  }
}

TEST_P(ImageFilter, GivesTheSameBytesOnBothDevices) {
  Context cpu({.threads = 1});
  for (const Filter& weights : {Filter::gaussian(2), Filter::gaussian(50),
                                Filter::kernel(11, ImageFilter::weights(121, 1))}) {
    const auto run = [&](Context& on) {
      TestImage in(on, {600, 50, 3});
      TestImage out(on, {600, 50, 3});
      filter(on, in.view(), weights, out.view(), Border::ignore);
      return out.bytes();
    };
    EXPECT_TRUE(run(context()) == run(cpu));
  }
}

TEST_P(ImageFilter, ChainsStepsWithoutRoundingBetweenThem) {
  Image<std::uint8_t> row(context(), 3, 1, 1);
  const std::vector<std::uint8_t> values{0, 1, 3};
  copy(context(), host_view(values), row.values());
  const FilterChain chain{
      .box = 3, .kernel = Filter::kernel(1, {30}), .transpose = true, .border = Border::replicate};
  Image<std::uint8_t> column(context(), 1, chain.result_of(row).height, 1);
  chain.apply(context(), row, column);
  EXPECT_THAT(to_host(context(), column.values()), testing::ElementsAre(10, 40, 70));
  EXPECT_EQ(chain.weight_count(), 3 + 3 + 1);

  const Image<float> with_alpha(context(), 1, 1, 4);
  EXPECT_FALSE(chain.clears_alpha(with_alpha));
  EXPECT_TRUE(FilterChain{.sobel = true}.clears_alpha(with_alpha));
  EXPECT_FALSE((FilterChain{.gray = true, .sobel = true}.clears_alpha(with_alpha)));
  EXPECT_THAT([] { validate(FilterChain{.gaussian = 0}); }, throws<ArgumentError>("sigma must be"));
}

TEST_P(ImageFilter, RefusesWhatDoesNotFit) {
  Image<float> image(context(), 8, 6, 1);
  Image<float> other(context(), 8, 6, 1);
  const std::vector<float> zeros(48);
  copy(context(), host_view(zeros), image.values());
  const MutableImageView whole = image;
  const Filter box = Filter::box(3);
  const auto refused = [&](const ImageView& in, const MutableImageView& out,
                           const std::string& message) {
    EXPECT_THAT([&] { filter(context(), in, box, out); }, throws<ArgumentError>(message));
  };
  refused(image, image, "out overlaps the image");
  refused(whole.cropped(0, 0, 4, 4), whole.cropped(3, 1, 4, 4), "out overlaps the image");
  refused(whole.cropped(0, 0, 4, 4), other, "out must be 1 of 4x4 with 1 channels, not 1 of 8x6");
  refused(Image<float>(context(), 0, 6, 1), other, "has no pixels");
  refused(Image<float>(context(), 1, 1, 5), other, "1 to 4 channels, not 5");
  refused({image.values().data(), 8, 6, 1, image.device(), 16}, other, "a pitch of 16 bytes");
  filter(context(), whole.cropped(0, 0, 4, 6), box, whole.cropped(4, 0, 4, 6));
  EXPECT_THAT([&] { filter(context(), image, Filter::sobel(ImageAxis::x), other, Border::ignore); },
              throws<ArgumentError>("'ignore' takes an average"));
  EXPECT_THAT([] { Filter::gaussian(0); }, throws<ArgumentError>("sigma must be above 0"));
  EXPECT_THAT([] { Filter::box(0); }, throws<ArgumentError>("a box's side must be from 1"));
  EXPECT_THAT([] { Filter::kernel(2, {1, 2, 3}); },
              throws<ArgumentError>("3 weights do not make rows of 2"));
  EXPECT_THAT([] { Filter::kernel(1, {NAN}); }, throws<ArgumentError>("weight 0 is nan"));
}

}  // namespace
}  // namespace trilume
