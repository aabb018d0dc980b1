#pragma once

// Linear filters. Each function takes images on the context's device, writes an image that must not
// overlap its input, and throws ArgumentError. Sums are float32, and integer results are rounded to
// nearest and clamped. Both devices give the same bytes.
//
// Each channel is filtered by itself, unless the input `has_alpha`. Then colours are weighted by
// alpha, so that those of transparent pixels do not show, and the call waits for the device to
// find out whether the picture is opaque.

#include <cstdint>
#include <optional>
#include <vector>

#include "trilume/image/border.h"
#include "trilume/image/image_view.h"

namespace trilume {

enum class ImageAxis : std::uint8_t { x, y };

/// The most weights that a filter may have along one axis.
constexpr int max_filter_size = (1 << 17) + 1;

/// The weights of a correlation, which is a convolution whose kernel is not flipped. Of n weights
/// along an axis, number n / 2 lies on the pixel itself.
class Filter {
 public:
  /// Averages over a rectangle, or over a square if no height is given.
  static Filter box(int width, std::optional<int> height = {});
  /// A Gaussian blur. The radius is ceil(3 sigma) unless it is given.
  static Filter gaussian(double sigma, std::optional<int> radius = {});
  /// The derivative of a Gaussian, scaled so that a slope of 1 gives 1.
  static Filter gaussian_derivative(ImageAxis axis, double sigma, std::optional<int> radius = {});
  /// The Sobel and Scharr operators are not normalised: a slope of 1 gives 8 and 32.
  static Filter sobel(ImageAxis axis);
  static Filter scharr(ImageAxis axis);
  static Filter separable(const std::vector<double>& along_x, const std::vector<double>& along_y);
  /// Any matrix of weights, as rows of `width` with the top row first.
  static Filter kernel(int width, const std::vector<double>& weights);

  int width() const { return width_; }
  int height() const { return height_; }
  bool is_separable() const { return !along_y_.empty(); }
  /// The weights along x of a separable filter, and otherwise all the weights.
  const std::vector<float>& weights() const { return weights_; }
  /// The weights along y of a separable filter. It is empty for any other.
  const std::vector<float>& along_y() const { return along_y_; }
  /// The sum of the weights, which is the factor by which it scales a flat image.
  double gain() const;
  /// Whether it averages, as a blur or a sharpening does. Derivatives do not, nor does any other
  /// filter that has a negative weight and a gain below 1/2.
  bool is_average() const;

 private:
  Filter() = default;

  int width_ = 0;
  int height_ = 0;
  std::vector<float> weights_;
  std::vector<float> along_y_;
};

/// Correlates `in` with the weights. `out` has the shape of `in`, and any type. The border `ignore`
/// needs weights whose sum over the pixels that exist never changes sign, which rules out
/// derivatives. A filter that is not an average works on a picture's premultiplied colours, and
/// leaves its alpha as it is.
void filter(Context& context, const ImageView& in, const Filter& weights,
            const MutableImageView& out, const Border& border = {});

/// Computes sqrt(gx² + gy²), where gx and gy are two filters' results, such as the Sobel operator's
/// along x and y.
void gradient_magnitude(Context& context, const ImageView& in, const Filter& along_x,
                        const Filter& along_y, const MutableImageView& out,
                        const Border& border = {});

/// Converts to the luma of BT.601, 0.299 R + 0.587 G + 0.114 B, which is exactly rounded for
/// integers. An image of one or two channels gives its first. `out` has one channel, and the type
/// of `in`.
void gray(Context& context, const ImageView& in, const MutableImageView& out);

template <PixelValue T>
Image<T> filter(Context& context, const Image<T>& in, const Filter& weights,
                const Border& border = {}) {
  Image<T> out(context, in.width(), in.height(), in.channels(), in.has_alpha());
  filter(context, in, weights, out, border);
  return out;
}

template <PixelValue T>
Image<T> gray(Context& context, const Image<T>& in) {
  Image<T> out(context, in.width(), in.height(), 1);
  gray(context, in, out);
  return out;
}

}  // namespace trilume
