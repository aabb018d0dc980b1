#pragma once

// Computes one pixel of a warp, by inverse mapping. Both devices share this code.

#include "core/backend.h"
#include "image/geometry/interpolation.h"

namespace trilume {

/// A coordinate in the source image: the pixel at or before the point, and how far past that pixel
/// the point lies.
struct SourceCoordinate {
  std::int32_t before;
  float fraction;
};

struct Warp {
  ImageView in;
  MutableImageView out;
  /// The homography from `out` to `in`.
  double matrix[9];
  /// The number of taps along each axis: 1, 2 or 4.
  int taps;
  Border::Mode border;
  float outside;

  /// Finds where a pixel comes from, as two fixed-point numbers for `split`. They are float64,
  /// because float32 has only a thousand steps across a pixel of a large image.
  TRILUME_INLINE void project(double x, double y, double& column, double& row) const {
    const auto line = [&](int k) {
      return std::fma(matrix[3 * k], x, std::fma(matrix[3 * k + 1], y, matrix[3 * k + 2]));
    };
    const double scale = 1 / line(2);
    // Adding this leaves 22 bits of fraction, and the whole number above them.
    const double offset = 0x1.8p30 + (taps == 1 ? 0.5 : 0.0);
    column = std::fma(line(0), scale, offset);
    row = std::fma(line(1), scale, offset);
  }

  /// Makes a coordinate from the low and high words of a number that `project` gave.
  TRILUME_INLINE static SourceCoordinate split(std::uint32_t low, std::uint32_t high) {
    // The horizon, and all else that is far away, has another exponent.
    const std::uint32_t if_near = high >> 20 == 1023 + 30 ? 0x3FFFFFFF : 0;
    return {static_cast<std::int32_t>((high << 10 | low >> 22) & if_near) - (1 << 29),
            bit_cast<float>(0x3F800000 | (low & 0x3FFFFF) << 1) - 1};
  }

  TRILUME_INLINE void locate(double x, double y, SourceCoordinate& column,
                             SourceCoordinate& row) const {
    const auto place_of = [](double at) {
      const auto bits = bit_cast<std::uint64_t>(at);
      return split(static_cast<std::uint32_t>(bits), static_cast<std::uint32_t>(bits >> 32));
    };
    project(x, y, x, y);
    column = place_of(x);
    row = place_of(y);
  }

  template <int Taps>
  TRILUME_INLINE bool is_inner(SourceCoordinate column, SourceCoordinate row) const {
    constexpr int lead = (Taps - 1) / 2;
    return (column.before >= lead) & (column.before < in.width - Taps / 2) & (row.before >= lead) &
           (row.before < in.height - Taps / 2);
  }

  /// Interpolates, where `value(i, j)` is the pixel at tap i along x and tap j along y. A point
  /// that lies exactly on a row or a column takes nothing from the others, not even NaN.
  template <int Taps, class T, class Value>
  TRILUME_INLINE static float blend(SourceCoordinate column, SourceCoordinate row,
                                    const Value& value) {
    const auto along = [](float fraction, const auto& at) {
      float total = 0;
      TRILUME_UNROLL
      for (int k = 0; k < Taps; ++k)
        total = std::fma(interpolation_weight<Taps>(k, fraction), at(k), total);
      if constexpr (!std::is_same_v<T, float>) return total;
      // This selects without a branch, so that a CPU's loop can be vectorised.
      const std::uint32_t if_on = bit_cast<std::uint32_t>(fraction) == 0 ? ~0U : 0;
      return bit_cast<float>((bit_cast<std::uint32_t>(at((Taps - 1) / 2)) & if_on) |
                             (bit_cast<std::uint32_t>(total) & ~if_on));
    };
    if constexpr (Taps == 1) return value(0, 0);
    return along(row.fraction,
                 [&](int j) { return along(column.fraction, [&](int i) { return value(i, j); }); });
  }

  template <class T, int Taps>
  TRILUME_INLINE T sample_inner(const std::byte* image, int channels, int channel,
                                SourceCoordinate column, SourceCoordinate row) const {
    constexpr int lead = (Taps - 1) / 2;
    const std::byte* first = image + (row.before - lead) * in.pitch +
                             ((column.before - lead) * channels + channel) * sizeof(T);
    return rounded_to<T>(blend<Taps, T>(column, row, [&](int i, int j) -> float {
      return float_from(reinterpret_cast<const T*>(first + j * in.pitch)[i * channels]);
    }));
  }

  /// Whether the pixel takes the border's value alone.
  template <int Taps>
  TRILUME_INLINE bool is_outside(SourceCoordinate column, SourceCoordinate row) const {
    const auto is_covered = [](SourceCoordinate at, int size) {
      const int nearest = at.before + (Taps > 1 && at.fraction >= 0.5f ? 1 : 0);
      return nearest >= 0 && nearest < size;
    };
    const auto is_missed = [](SourceCoordinate at, int size) {
      return at.before < -Taps || at.before > size + Taps;
    };
    return border == Border::ignore ? !is_covered(column, in.width) || !is_covered(row, in.height)
                                    : border == Border::constant && (is_missed(column, in.width) ||
                                                                     is_missed(row, in.height));
  }

  /// Finds the pixel that stands for each tap along each axis, or -1 for the border's value.
  template <int Taps>
  TRILUME_INLINE void find_taps(SourceCoordinate column, SourceCoordinate row, int* columns,
                                int* rows) const {
    const Border::Mode mode = border == Border::ignore ? Border::replicate : border;
    for (int k = 0; k < Taps; ++k) {
      columns[k] = border_index(column.before + k - (Taps - 1) / 2, in.width, mode);
      rows[k] = border_index(row.before + k - (Taps - 1) / 2, in.height, mode);
    }
  }

  template <class T>
  TRILUME_INLINE float value_at(const std::byte* image, int column, int row, int channels,
                                int channel) const {
    if (column < 0 || row < 0) return outside;
    return reinterpret_cast<const T*>(image + row * in.pitch)[column * channels + channel];
  }

  template <class T, int Taps>
  TRILUME_NOINLINE void sample_outer(const std::byte* image, SourceCoordinate column,
                                     SourceCoordinate row, T* pixel) const {
    if (is_outside<Taps>(column, row)) {
      for (int c = 0; c < in.channels; ++c) pixel[c] = static_cast<T>(outside);
      return;
    }
    int columns[Taps];
    int rows[Taps];
    find_taps<Taps>(column, row, columns, rows);
    for (int c = 0; c < in.channels; ++c) {
      pixel[c] = rounded_to<T>(blend<Taps, T>(column, row, [&](int i, int j) {
        return value_at<T>(image, columns[i], rows[j], in.channels, c);
      }));
    }
  }

  /// Calls `work.operator()<T, taps>()`.
  template <class Work>
  void with_type_and_taps(const Work& work) const {
    with_pixel_type(in.type, [&]<class T>(T) {
      if (taps == 1) return work.template operator()<T, 1>();
      if (taps == 2) return work.template operator()<T, 2>();
      work.template operator()<T, 4>();
    });
  }
};

void run_warp(Cpu on, const Warp& job);
void run_warp(Cuda on, const Warp& job);

}  // namespace trilume
