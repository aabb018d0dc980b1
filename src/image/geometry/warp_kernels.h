#pragma once

#include "core/parallel/kernel.h"
#include "image/alpha.h"
#include "image/geometry/warp.h"
#include "image/pixel_runs.h"

namespace trilume {

/// Follows the plain warp of a picture with alpha, and weights the colours of each pixel whose taps
/// differ in alpha. Equal alphas cancel, so all the others are right already. A constant border is
/// a pixel like any other, whose alpha is the border's value.
template <class T, int Channels>
struct WarpWithAlpha {
  static constexpr Index grain = 16;
  Warp job;
  PixelRuns runs;

  TRILUME_HD void operator()(Index i) const {
    const PixelRun run = runs.at(i);
    job.taps == 2 ? warp<2>(run) : warp<4>(run);
  }

  template <int Taps>
  TRILUME_INLINE void warp(const PixelRun& run) const {
    const std::byte* source = job.in.row<std::byte>(0, run.image);
    for (int x = run.begin; x < run.end; ++x) {
      SourceCoordinate column;
      SourceCoordinate row;
      job.locate(x, run.y, column, row);
      const bool is_right = job.is_inner<Taps>(column, row)
                                ? has_one_alpha<Taps>(source, column, row)
                                : job.is_outside<Taps>(column, row);
      // A pixel that lands on a pixel has been copied, whatever its alpha.
      if (is_right || (column.fraction == 0 && row.fraction == 0)) continue;
      sample<Taps>(source, column, row, job.out.row<T>(run.y, run.image) + x * Channels);
    }
  }

  template <int Taps>
  TRILUME_INLINE bool has_one_alpha(const std::byte* source, SourceCoordinate column,
                                    SourceCoordinate row) const {
    constexpr int lead = (Taps - 1) / 2;
    // In 32 bits, nvcc 13.0 moves the bias of `Warp::split` out of this product, which overflows.
    const Index first = (Index{column.before} - lead) * Channels;
    const auto alpha = [&](int k) {
      const std::byte* line = source + (row.before - lead + k / Taps) * job.in.pitch;
      return reinterpret_cast<const T*>(line)[first + (k % Taps * Channels + Channels - 1)];
    };
    bool is_same = true;
    TRILUME_UNROLL
    for (int k = 1; k < Taps * Taps; ++k) is_same &= alpha(k) == alpha(0);
    return is_same;
  }

  template <int Taps>
  TRILUME_INLINE void sample(const std::byte* source, SourceCoordinate column, SourceCoordinate row,
                             T* pixel) const {
    int columns[Taps];
    int rows[Taps];
    job.find_taps<Taps>(column, row, columns, rows);
    float taps[Taps * Taps][Channels];
    bool is_mixed = false;
    TRILUME_UNROLL
    for (int k = 0; k < Taps * Taps; ++k) {
      TRILUME_UNROLL
      for (int c = 0; c < Channels; ++c)
        taps[k][c] = job.value_at<T>(source, columns[k % Taps], rows[k / Taps], Channels, c);
      is_mixed |= taps[k][Channels - 1] != taps[0][Channels - 1];
    }
    if (!is_mixed) return;
    const AlphaWeighting weighting;
    TRILUME_UNROLL
    for (auto& tap : taps) weighting.premultiply<Channels>(tap);
    float sums[Channels];
    TRILUME_UNROLL
    for (int c = 0; c < Channels; ++c)
      sums[c] =
          Warp::blend<Taps, T>(column, row, [&](int i, int j) { return taps[j * Taps + i][c]; });
    weighting.unpremultiply<Channels>(sums);
    TRILUME_UNROLL
    for (int c = 0; c < Channels; ++c) pixel[c] = rounded_to<T>(sums[c]);
  }
};

TRILUME_KERNEL(WarpWithAlpha<std::uint8_t, 2>);
TRILUME_KERNEL(WarpWithAlpha<std::uint8_t, 4>);
TRILUME_KERNEL(WarpWithAlpha<std::uint16_t, 2>);
TRILUME_KERNEL(WarpWithAlpha<std::uint16_t, 4>);
TRILUME_KERNEL(WarpWithAlpha<float, 2>);
TRILUME_KERNEL(WarpWithAlpha<float, 4>);

}  // namespace trilume
