// Pictures with alpha, against sums of premultiplied colours in float64.

#include "trilume/image/filter_chain.h"
#include "trilume/image/geometry.h"
#include "trilume/io/image_file.h"

#include "image_test.h"
#include "support/picture_files.h"

namespace trilume {
namespace {

using testing::ElementsAre;

using PictureKernel = std::function<void(Context&, const ImageView&, const MutableImageView&)>;

/// A kernel, with the size of its result for a picture of 37x21.
struct AlphaCase {
  std::string name;
  Vec2i size;
  PictureKernel run;
};

std::vector<AlphaCase> alpha_cases() {
  std::vector<AlphaCase> cases;
  for (const Border::Mode mode : {Border::reflect, Border::wrap, Border::ignore}) {
    for (const Filter& weights : {Filter::gaussian(1.2), Filter::box(150, 30),
                                  Filter::kernel(3, {0.1, 0.2, 0, 0.3, 0.3, 0.1})}) {
      cases.push_back({fmt::format("filter of {}, border {}", weights.width(), int{mode}),
                       {37, 21},
                       [=](auto& on, auto in, auto out) { filter(on, in, weights, out, mode); }});
    }
  }
  for (const Vec2i size : {Vec2i{9, 5}, {37, 50}, {80, 2}})
    cases.push_back({"resize", size, [](auto& on, auto in, auto out) { resize(on, in, out); }});
  cases.push_back({"halve", {19, 11}, [](auto& on, auto in, auto out) { halve(on, in, out); }});
  cases.push_back({"warp", {40, 30}, [](auto& on, auto in, auto out) {
                     warp(on, in, {0.9, 0.3, -2.1, -0.2, 1.1, 4.4, 0.001, 0, 1}, out,
                          Interpolation::linear, Border::reflect);
                   }});
  return cases;
}

class PicturesWithAlpha : public DeviceTest {
 protected:
  template <class T>
  Image<T> picture(int width, int channels, const std::vector<T>& values) {
    Image<T> made(context(), width, static_cast<int>(values.size()) / width / channels, channels,
                  true);
    copy(context(), host_view(values), made.values());
    return made;
  }

  /// White in the middle of a transparent red ground.
  Image<std::uint8_t> cut_out(std::uint8_t alpha = 255) {
    std::vector<std::uint8_t> values;
    for (int i = 0; i < 24 * 24; ++i) {
      const bool is_inside = i % 24 >= 8 && i % 24 < 16 && i / 24 >= 8 && i / 24 < 16;
      const std::uint8_t rest = is_inside ? 255 : 0;
      values.insert(values.end(), {255, rest, rest, is_inside ? alpha : std::uint8_t{0}});
    }
    return picture(24, 4, values);
  }

  /// Whether all that can be seen is white, and some of it is translucent.
  bool is_white(const Image<std::uint8_t>& image) {
    const std::vector<std::uint8_t> values = download(image.values());
    bool has_edge = false;
    for (std::size_t i = 0; i < values.size(); i += 4) {
      if (values[i + 3] > 0 && std::min({values[i], values[i + 1], values[i + 2]}) < 255)
        return false;
      has_edge |= values[i + 3] % 255 != 0;
    }
    return has_edge && image.has_alpha();
  }

  static ImageView with_alpha(ImageView view) {
    view.has_alpha = true;
    return view;
  }
};
TRILUME_ON_EACH_DEVICE(PicturesWithAlpha);

TEST_P(PicturesWithAlpha, ABlurIsTheMeanOfPremultipliedColours) {
  const std::vector<double> weights{0.05, 0.2, 0.1, 0.15, 0.3, 0.1};
  for (const ScalarType type : all_pixel_types) {
    for (const Border border : {Border(Border::reflect), Border(Border::wrap),
                                Border(Border::constant), Border(Border::constant, 70)}) {
      for (const int channels : {2, 4}) {
        const Layout layout{301, 11, channels, type, channels == 2 ? 3 : 0, 2};
        TestImage in(context(), layout);
        TestImage out(context(), layout, 2);
        filter(context(), with_alpha(in.view()), Filter::kernel(3, weights), out.view(), border);
        const auto truth = [&](int x, int y, int c, int image) {
          double colour = 0;
          double alpha = 0;
          for (int k = 0; k < 6; ++k) {
            const int column = pixel_beyond(x + k % 3 - 1, layout.width, border.mode);
            const int row = pixel_beyond(y + k / 3 - 1, layout.height, border.mode);
            const auto at = [&](int channel) {
              return column < 0 || row < 0 ? border.value : in.at(column, row, channel, image);
            };
            alpha += weights[k] * at(channels - 1);
            colour += weights[k] * at(channels - 1) * at(c);
          }
          return c == channels - 1 ? alpha : 0.9 * colour / alpha;
        };
        EXPECT_TRUE(out.holds(truth, out.rounding()));
      }
    }
  }
}

/// Each kernel's plain form, which other tests hold to brute force, gives the premultiplied sums.
TEST_P(PicturesWithAlpha, EveryKernelWeightsColoursTheSameOnBothDevices) {
  Context cpu({.threads = 1});
  for (const auto& [name, size, run] : alpha_cases()) {
    for (const ScalarType type : all_pixel_types) {
      for (const int channels : {2, 4}) {
        const Layout layout{37, 21, channels, type, channels == 4 ? 1 : 0, 2};
        TestImage in(context(), layout);
        TestImage out(context(), layout.sized(size.x, size.y), 2);
        run(context(), with_alpha(in.view()), out.view());

        std::vector<float> products;
        for (int i = 0; i < 2 * 21 * 37 * channels; ++i) {
          const auto at = [&](int c) {
            return in.at(i / channels % 37, i / channels / 37 % 21, c, i / channels / 37 / 21);
          };
          const int c = i % channels;
          products.push_back(static_cast<float>(at(channels - 1) * (c < channels - 1 ? at(c) : 1)));
        }
        std::vector<float> sums(std::size_t{2} * size.x * size.y * channels);
        run(cpu, ImageView(products.data(), 37, 42, channels, Device::cpu()).split(2),
            MutableImageView(sums.data(), size.x, 2 * size.y, channels, Device::cpu()).split(2));
        const auto truth = [&](int x, int y, int c, int image) {
          const float* pixel = &sums[((Index{image} * size.y + y) * size.x + x) * channels];
          const double alpha = pixel[channels - 1];
          return c == channels - 1 || alpha == 0 ? pixel[c] : pixel[c] / alpha;
        };
        EXPECT_TRUE(out.holds(truth, 5 * out.rounding())) << name;

        TestImage host_in(cpu, layout);
        TestImage host_out(cpu, layout.sized(size.x, size.y), 2);
        TestImage again(context(), layout.sized(size.x, size.y), 2);
        run(cpu, with_alpha(host_in.view()), host_out.view());
        run(context(), with_alpha(in.view()), again.view());
        EXPECT_TRUE(again.bytes() == host_out.bytes()) << name << layout.name();
      }
    }
  }
}

TEST_P(PicturesWithAlpha, AnOpaquePictureGetsTheBytesOfPlainChannels) {
  std::mt19937 random(1);
  std::vector<std::uint16_t> values(std::size_t{37} * 21 * 4);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = i % 4 == 3 ? 65535 : random() >> 16;
  Image<std::uint16_t> in = picture(37, 4, values);
  std::vector<AlphaCase> cases = alpha_cases();
  cases.push_back({"chain", {37, 21}, [](auto& on, auto from, auto to) {
                     FilterChain{.box = 7, .gaussian = 2, .border = Border::ignore}.apply(on, from,
                                                                                          to);
                   }});
  for (const AlphaCase& each : cases) {
    const auto result = [&](bool has_alpha) {
      in.set_has_alpha(has_alpha);
      Image<std::uint16_t> out(context(), each.size.x, each.size.y, 4);
      each.run(context(), in, out);
      return download(out.values());
    };
    EXPECT_TRUE(result(true) == result(false)) << each.name;
  }
}

TEST_P(PicturesWithAlpha, ACutOutKeepsItsColourAtAnyAlpha) {
  const Filter sharpen = Filter::kernel(3, {0, -0.25, 0, -0.25, 2, -0.25, 0, -0.25, 0});
  const Homography turn{0.8, 0.6, -5, -0.6, 0.8, 9, 0, 0, 1};
  for (const std::uint8_t alpha : {255, 2}) {
    const Image<std::uint8_t> in = cut_out(alpha);
    const Image<std::uint8_t> soft = filter(context(), in, Filter::gaussian(2));
    EXPECT_TRUE(is_white(soft));
    EXPECT_TRUE(is_white(filter(context(), soft, sharpen)));
    EXPECT_TRUE(
        is_white(resize(context(), transpose(context(), in), 57, 13, Interpolation::cubic)));
    EXPECT_TRUE(is_white(warp(context(), in, turn, 24, 24, Interpolation::cubic)));
    EXPECT_TRUE(is_white(pyramid(context(), cut_out(alpha), 3)[2]));
    Image<std::uint8_t> out(context(), 24, 24, 4, true);
    FilterChain{.box = 3, .gaussian = 1, .kernel = sharpen}.apply(context(), in, out);
    EXPECT_TRUE(is_white(out));
    FilterChain{.gaussian = 1, .alpha = false}.apply(context(), in, out);
    EXPECT_FALSE(is_white(out));
  }
}

TEST_P(PicturesWithAlpha, TheDefaultBorderOfAWarpIsTransparentAndNotBlack) {
  const Image<std::uint8_t> in = picture<std::uint8_t>(2, 2, {200, 255, 200, 255});
  EXPECT_THAT(download(warp(context(), in, {1, 0, 0.25, 0, 1, 0, 0, 0, 1}, 4, 1).values()),
              ElementsAre(200, 191, 200, 255, 200, 64, 0, 0));
}

TEST_P(PicturesWithAlpha, HiddenColoursAreMovedButNeverMixedIn) {
  const Image<std::uint8_t> in = cut_out();
  const std::vector<std::uint8_t> values = download(in.values());
  EXPECT_TRUE(download(filter(context(), in, Filter::box(1)).values()) == values);
  EXPECT_TRUE(download(resize(context(), in, 24, 24).values()) == values);
  EXPECT_TRUE(download(warp(context(), in, {0, 1, 0, 1, 0, 0, 0, 0, 1}, 24, 24).values()) ==
              values);
  const Image<float> holed = picture<float>(2, 2, {NAN, 0, 0.5f, 1});
  EXPECT_THAT(download(resize(context(), holed, 1, 1).values()), ElementsAre(0.5f, 0.5f));
}

TEST_P(PicturesWithAlpha, ADerivativeIsOfPremultipliedColoursAndKeepsAlpha) {
  const Image<float> in = picture<float>(4, 2, {9, 0, 8, 0.5f, 6, 1, 7, 0});
  Image<float> out(context(), 4, 1, 2);
  filter(context(), in, Filter::kernel(3, {-1, 0, 1}), out, Border(Border::constant, 2));
  EXPECT_THAT(download(out.values()), ElementsAre(2, 0, 6, 0.5f, -4, 1, -4, 0));
  const FilterChain edges{.sobel = true};
  edges.apply(context(), in, out);
  EXPECT_THAT(download(out.values()), ElementsAre(0, 0, 24, 0.5f, 16, 1, 0, 0));
  EXPECT_FALSE(edges.clears_alpha(in));
}

TEST_P(PicturesWithAlpha, AFilterOfGreySeesNoHiddenColours) {
  const Image<std::uint8_t> in =
      picture<std::uint8_t>(3, 4, {255, 0, 0, 0, 254, 254, 254, 255, 0, 0, 9, 0});
  Image<std::uint8_t> out(context(), 3, 1, 1);
  FilterChain{.gray = true, .box = 3, .border = Border::replicate}.apply(context(), in, out);
  EXPECT_THAT(download(out.values()), testing::Each((128 + 254 + 128) / 3));
  FilterChain{.gray = true}.apply(context(), in, out);
  EXPECT_THAT(download(out.values()), ElementsAre(76, 254, 1));
}

TEST_P(PicturesWithAlpha, AFileSaysWhetherItHasAlpha) {
  for (const auto& [type, channels] : {std::pair{0, 1}, {4, 2}, {2, 3}, {6, 4}}) {
    const std::string file =
        PngPicture{1, 1, type, 8, false, std::vector<std::uint16_t>(channels)}.encode();
    EXPECT_EQ(decode_image<std::uint16_t>(context(), file, "a").has_alpha(), channels % 2 == 0);
    const AnyImage any = decode_any_image(context(), file, "a");
    EXPECT_EQ(ImageView(any).has_alpha, channels % 2 == 0);
  }
}

}  // namespace
}  // namespace trilume
