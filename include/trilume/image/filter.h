#pragma once

// Each function takes images on the context's device, writes one that does not overlap its input,
// and throws ArgumentError. Sums are float32, and integer results are rounded to nearest and
// clamped. Channels are filtered each by itself. Both devices give the same bytes.

#include <cstdint>
#include <optional>
#include <vector>

#include "trilume/image/border.h"
#include "trilume/image/image_view.h"

namespace trilume {

enum class ImageAxis : std::uint8_t { x, y };

/// The most weights that a filter may have along one axis.
constexpr int max_filter_size = (1 << 17) + 1;

/// Weights to correlate with. Of n along an axis, number n / 2 lies on the pixel itself.
class Filter {
 public:
  /// The mean of a rectangle; without a height, of a square.
  static Filter box(int width, std::optional<int> height = {});
  /// Without a radius, ceil(3 sigma).
  static Filter gaussian(double sigma, std::optional<int> radius = {});
  /// Scaled so that a slope of 1 gives 1.
  static Filter gaussian_derivative(ImageAxis axis, double sigma, std::optional<int> radius = {});
  /// These two are not scaled: a slope of 1 gives 8 and 32.
  static Filter sobel(ImageAxis axis);
  static Filter scharr(ImageAxis axis);
  static Filter separable(const std::vector<double>& along_x, const std::vector<double>& along_y);
  /// Rows of `width` weights, top row first.
  static Filter kernel(int width, const std::vector<double>& weights);

  int width() const { return width_; }
  int height() const { return height_; }
  bool is_separable() const { return !along_y_.empty(); }
  /// Those along x of a separable filter, and otherwise all.
  const std::vector<float>& weights() const { return weights_; }
  /// Empty unless it is separable.
  const std::vector<float>& along_y() const { return along_y_; }

 private:
  Filter() = default;

  int width_ = 0;
  int height_ = 0;
  std::vector<float> weights_;
  std::vector<float> along_y_;
};

/// `out` has the shape of `in`, and any type. The border `ignore` needs weights whose sum over the
/// pixels that exist never changes sign, which rules out derivatives.
void filter(Context& context, const ImageView& in, const Filter& weights,
            const MutableImageView& out, const Border& border = {});

/// The root of the sum of the squares of two filters' results, such as Sobel's along x and y.
void gradient_magnitude(Context& context, const ImageView& in, const Filter& along_x,
                        const Filter& along_y, const MutableImageView& out,
                        const Border& border = {});

/// 0.299 R + 0.587 G + 0.114 B, exactly rounded for integers. Of one or two channels it takes the
/// first. `out` has one channel, and the type of `in`.
void gray(Context& context, const ImageView& in, const MutableImageView& out);

template <PixelValue T>
Image<T> filter(Context& context, const Image<T>& in, const Filter& weights,
                const Border& border = {}) {
  Image<T> out(context, in.width(), in.height(), in.channels());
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
