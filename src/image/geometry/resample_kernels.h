#pragma once

// Separable resampling, for `resize` and `halve`. Each new pixel is a weighted sum of old ones,
// taken down the columns first and then along the rows.

#include "core/parallel/kernel.h"
#include "image/alpha.h"
#include "image/geometry/interpolation.h"
#include "image/pixel_runs.h"

namespace trilume {

struct alignas(8) Tap {
  std::int32_t pixel;
  float weight;
};

/// The taps of all the new pixels along an axis. Every pixel's first tap is stored first, then
/// every pixel's second, and so on.
struct AxisTaps {
  /// The old and the new number of pixels.
  int from;
  int to;
  /// The number of taps for each new pixel. Unless the interpolation is `area`, 5 means halving.
  int count;
  Interpolation interpolation;
  Tap* taps;

  TRILUME_INLINE Tap& at(int pixel, int k) const { return taps[Index{k} * to + pixel]; }

  /// A tap with no weight repeats another's pixel, so that it brings in no NaN of its own.
  TRILUME_HD Tap make(int pixel, int k) const {
    if (interpolation == Interpolation::area) return area_tap(pixel, k);
    if (count == 5) return {reflected(2 * pixel + k - 2, from), halving_weight(k)};
    // This is the distance of the new pixel's centre from the old image's edge, in steps of 1 / (2
    // to).
    const Index centre = (2 * Index{pixel} + 1) * from;
    const Index unit = 2 * Index{to};
    if (count == 1) return {static_cast<std::int32_t>(centre / unit), 1};
    const auto before = static_cast<int>((centre + to) / unit - 1);
    const float fraction = static_cast<float>((centre + to) % unit) / static_cast<float>(unit);
    const float weight =
        count == 2 ? interpolation_weight<2>(k, fraction) : interpolation_weight<4>(k, fraction);
    return {
        border_index(weight == 0 ? before : before + k + 1 - count / 2, from, Border::replicate),
        weight};
  }

  /// A tap whose weight is the fraction of the new pixel that an old one covers. In steps of 1 /
  /// `to`, a new pixel is `from` wide, and an old one is `to` wide.
  TRILUME_HD Tap area_tap(int pixel, int k) const {
    const Index begin = Index{pixel} * from;
    const Index old = begin / to + k;
    const Index shared = minimum(begin + from, (old + 1) * to) - maximum(begin, old * to);
    if (shared <= 0) return {static_cast<std::int32_t>(begin / to), 0};
    return {static_cast<std::int32_t>(old), static_cast<float>(shared) / static_cast<float>(from)};
  }

  TRILUME_HD Index size() const { return Index{to} * count; }
};

struct MakeTaps {
  static constexpr Index grain = 512;
  AxisTaps x;
  AxisTaps y;

  TRILUME_HD void operator()(Index i) const {
    const AxisTaps& axis = i < x.size() ? x : y;
    if (i >= x.size()) i -= x.size();
    axis.taps[i] = axis.make(static_cast<int>(i % axis.to), static_cast<int>(i / axis.to));
  }
};
TRILUME_KERNEL(MakeTaps);

struct Resampling {
  ImageView in;
  MutableImageView out;
  AxisTaps x;
  AxisTaps y;
};

/// Resamples a picture with alpha a pixel at a time, which is the GPU's schedule for it.
template <class T, int Channels>
struct ResampleWithAlpha {
  Resampling job;
  PixelRuns runs;

  TRILUME_HD void operator()(Index i) const {
    const PixelRun run = runs.at(i);
    for (int x = run.begin; x < run.end; ++x) resample(x, run.y, run.image);
  }

  TRILUME_INLINE void resample(int x, int y, Index image) const {
    const AlphaWeighting weighting;
    float totals[Channels] = {};
    for (int i = 0; i < job.x.count; ++i) {
      const Tap across = job.x.at(x, i);
      float sums[Channels] = {};
      for (int k = 0; k < job.y.count; ++k) {
        const Tap down = job.y.at(y, k);
        const T* stored = job.in.row<T>(down.pixel, image) + across.pixel * Channels;
        float pixel[Channels];
        for (int c = 0; c < Channels; ++c) pixel[c] = float_from(stored[c]);
        weighting.premultiply<Channels>(pixel);
        for (int c = 0; c < Channels; ++c) sums[c] = std::fma(down.weight, pixel[c], sums[c]);
      }
      for (int c = 0; c < Channels; ++c) totals[c] = std::fma(across.weight, sums[c], totals[c]);
    }
    weighting.unpremultiply<Channels>(totals);
    T* result = job.out.row<T>(y, image) + x * Channels;
    for (int c = 0; c < Channels; ++c) result[c] = rounded_to<T>(totals[c]);
  }
};

void resample(Cpu on, const Resampling& job);
void resample(Cuda on, const Resampling& job);
void resample_with_alpha(Cpu on, const Resampling& job);
void resample_with_alpha(Cuda on, const Resampling& job);

}  // namespace trilume
