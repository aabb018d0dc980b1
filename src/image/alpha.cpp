#include "image/alpha.h"

#include <algorithm>

#include "core/parallel/parallel.h"
#include "image/alpha_kernels.h"
#include "image/rows.h"

namespace trilume {

AlphaRange alpha_range(Context& context, const ImageView& picture) {
  const PixelRuns runs(picture);
  AlphaRange range;
  with_pixel_type(picture.type, [&]<class T>(T) {
    range = reduce(context, runs.size(), MeasureAlpha<T>{picture, runs});
  });
  return range;
}

void copy_alpha(Context& context, const ImageView& from, const MutableImageView& to) {
  const PixelRuns runs(from);
  with_pixel_type(
      to.type, [&]<class T>(T) { for_each(context, runs.size(), CopyAlpha<T>{from, to, runs}); });
}

void flatten(Context& context, const ImageView& picture, float grey, const MutableImageView& out) {
  const PixelRuns runs(picture);
  with_pixel_type(picture.type, [&]<class T>(T) {
    for_each(context, runs.size(), FlattenPicture<T>{picture, grey, out, runs});
  });
}

PremultipliedRows::PremultipliedRows(Context& context, const ImageView& pictures, Index image,
                                     int count, const AlphaWeighting& weighting)
    : pictures_(pictures),
      image_(image),
      weighting_(weighting),
      held_(std::min(count, pictures.height), -1),
      // An odd number of cache lines keeps the rows in different cache sets.
      pitch_(16 * (divide_up(pictures.row_values(), 16) | 1)),
      values_(context, pitch_ * std::ssize(held_)) {}

const float* PremultipliedRows::at(int y, int position) {
  const int slots = static_cast<int>(held_.size());
  const int slot = slots == pictures_.height ? y : border_index(position, slots, Border::wrap);
  float* const row = values_.data() + slot * pitch_;
  if (std::exchange(held_[slot], y) == y) return row;
  with_alpha_layout(pictures_, [&]<class T, int Channels>() {
    convert_values(pictures_.row<T>(y, image_), pictures_.row_values(), row);
    with_floats([row, width = Index{pictures_.width}, this]<class>() {
      const AlphaWeighting weighting = weighting_;
      for (Index x = 0; x < width; ++x) weighting.premultiply<Channels>(row + x * Channels);
    });
  });
  return row;
}

void store_unpremultiplied(float* sums, const AlphaWeighting& weighting,
                           const MutableImageView& out, int y, Index image) {
  with_alpha_layout(out, [&]<class T, int Channels>() {
    with_floats([sums, width = Index{out.width}, &weighting]<class>() {
      const AlphaWeighting own = weighting;
      for (Index x = 0; x < width; ++x) own.unpremultiply<Channels>(sums + x * Channels);
    });
    convert_values(sums, out.row_values(), out.row<T>(y, image));
  });
}

}  // namespace trilume
