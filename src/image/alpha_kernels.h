#pragma once

#include "core/parallel/kernel.h"
#include "image/alpha.h"
#include "image/pixel_runs.h"

namespace trilume {

template <class T>
struct MeasureAlpha {
  static constexpr Index grain = PixelRuns::grain;
  ImageView picture;
  PixelRuns runs;

  TRILUME_HD AlphaRange operator()(Index i) const {
    const PixelRun run = runs.at(i);
    const T* alphas = picture.row<T>(run.y, run.image) + picture.channels - 1;
    const auto at = [&](int x) -> T {
      const T alpha = alphas[x * picture.channels];
      return alpha > 0 ? alpha : 0;
    };
    T least = at(run.begin);
    T greatest = least;
    for (int x = run.begin + 1; x < run.end; ++x) {
      least = minimum(least, at(x));
      greatest = maximum(greatest, at(x));
    }
    return {float_from(least), float_from(greatest)};
  }

  TRILUME_HD static AlphaRange combine(AlphaRange a, AlphaRange b) {
    return {minimum(a.least, b.least), maximum(a.greatest, b.greatest)};
  }
};

template <class T>
struct CopyAlpha {
  static constexpr Index grain = PixelRuns::grain;
  ImageView from;
  MutableImageView to;
  PixelRuns runs;

  TRILUME_HD void operator()(Index i) const {
    const PixelRun run = runs.at(i);
    if (from.type == ScalarType::uint8) return copy(from.row<std::uint8_t>(run.y, run.image), run);
    if (from.type == ScalarType::uint16)
      return copy(from.row<std::uint16_t>(run.y, run.image), run);
    copy(from.row<float>(run.y, run.image), run);
  }

  template <class From>
  TRILUME_INLINE void copy(const From* row, const PixelRun& run) const {
    T* results = to.row<T>(run.y, run.image);
    for (int x = run.begin; x < run.end; ++x) {
      const int at = (x + 1) * from.channels - 1;
      results[at] = rounded_to<T>(float_from(row[at]));
    }
  }
};

template <class T>
struct FlattenPicture {
  static constexpr Index grain = PixelRuns::grain;
  ImageView picture;
  float grey;
  MutableImageView out;
  PixelRuns runs;

  TRILUME_HD void operator()(Index i) const {
    constexpr float white = sizeof(T) == 1 ? 255 : sizeof(T) == 2 ? 65535 : 1;
    const PixelRun run = runs.at(i);
    const T* pixel = picture.row<T>(run.y, run.image) + run.begin * picture.channels;
    T* result = out.row<T>(run.y, run.image) + run.begin * out.channels;
    for (int x = run.begin; x < run.end; ++x, pixel += picture.channels) {
      const float alpha = minimum(valid_alpha(float_from(pixel[out.channels])) / white, 1.0f);
      const float behind = grey * white * (1 - alpha);
      for (int c = 0; c < out.channels; ++c)
        *result++ = rounded_to<T>(or_zero(alpha > 0, float_from(pixel[c]) * alpha) + behind);
    }
  }
};

TRILUME_REDUCTION(MeasureAlpha<std::uint8_t>);
TRILUME_REDUCTION(MeasureAlpha<std::uint16_t>);
TRILUME_REDUCTION(MeasureAlpha<float>);
TRILUME_KERNEL(CopyAlpha<std::uint8_t>);
TRILUME_KERNEL(CopyAlpha<std::uint16_t>);
TRILUME_KERNEL(CopyAlpha<float>);
TRILUME_KERNEL(FlattenPicture<std::uint8_t>);
TRILUME_KERNEL(FlattenPicture<std::uint16_t>);
TRILUME_KERNEL(FlattenPicture<float>);

}  // namespace trilume
