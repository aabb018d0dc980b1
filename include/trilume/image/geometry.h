#pragma once

// Kernels that move pixels. The rules of "trilume/image/filter.h" hold, and `out` has the type and
// the channels of `in`.

#include <array>
#include <cstdint>
#include <vector>

#include "trilume/image/border.h"
#include "trilume/image/image_view.h"

namespace trilume {

enum class Interpolation : std::uint8_t {
  nearest,
  linear,
  /// The Catmull-Rom spline, which is Keys's cubic convolution with a = -1/2.
  cubic,
  /// Only `resize` takes this. Along an axis that shrinks it is the mean over each new pixel's
  /// area, and along any other it is `linear`.
  area,
};

/// A 3x3 matrix, stored row by row, that maps the homogeneous coordinates (x, y, 1). Pixel centres
/// are whole numbers.
using Homography = std::array<double, 9>;

/// Swaps x and y.
void transpose(Context& context, const ImageView& in, const MutableImageView& out);

/// Stretches `in` so that its outer edges lie on those of `out`.
void resize(Context& context, const ImageView& in, const MutableImageView& out,
            Interpolation interpolation = Interpolation::area);

/// Makes a Gaussian pyramid's next level: blurs by (1, 4, 6, 4, 1) / 16 with the border `reflect`,
/// and keeps the even rows and columns (Burt and Adelson, "The Laplacian Pyramid as a Compact Image
/// Code", 1983). Each side of `out` is half that of `in`, rounded up.
void halve(Context& context, const ImageView& in, const MutableImageView& out);

/// Moves each pixel of `in` to where the matrix takes it. The border `ignore` is `replicate` within
/// half a pixel of the image, and `constant` beyond.
void warp(Context& context, const ImageView& in, const Homography& matrix,
          const MutableImageView& out, Interpolation interpolation = Interpolation::linear,
          const Border& border = Border::constant);

template <PixelValue T>
Image<T> transpose(Context& context, const Image<T>& in) {
  Image<T> out(context, in.height(), in.width(), in.channels(), in.has_alpha());
  transpose(context, in, out);
  return out;
}

template <PixelValue T>
Image<T> resize(Context& context, const Image<T>& in, int width, int height,
                Interpolation interpolation = Interpolation::area) {
  Image<T> out(context, width, height, in.channels(), in.has_alpha());
  resize(context, in, out, interpolation);
  return out;
}

template <PixelValue T>
Image<T> warp(Context& context, const Image<T>& in, const Homography& matrix, int width, int height,
              Interpolation interpolation = Interpolation::linear,
              const Border& border = Border::constant) {
  Image<T> out(context, width, height, in.channels(), in.has_alpha());
  warp(context, in, matrix, out, interpolation, border);
  return out;
}

/// Makes a Gaussian pyramid of `levels` images, of which `image` is the first.
template <PixelValue T>
std::vector<Image<T>> pyramid(Context& context, Image<T> image, int levels) {
  std::vector<Image<T>> all;
  all.push_back(std::move(image));
  while (std::ssize(all) < levels) {
    const Image<T>& last = all.back();
    Image<T> next(context, (last.width() + 1) / 2, (last.height() + 1) / 2, last.channels(),
                  last.has_alpha());
    halve(context, last, next);
    all.push_back(std::move(next));
  }
  return all;
}

}  // namespace trilume
