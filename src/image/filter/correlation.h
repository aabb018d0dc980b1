#pragma once

// A filter's work, for the two schedules. Both sum a separable filter down the columns and then
// along the rows, and any other row by row, one fused weight after another.

#include "trilume/image/filter.h"

#include "core/backend.h"
#include "image/pixels.h"

namespace trilume {

/// The pixels along an axis, in groups that miss the same weights. All that miss none are one.
struct EdgeZones {
  int size;
  int taps;

  TRILUME_INLINE int count() const { return minimum(size, taps); }
  TRILUME_INLINE int of(int pixel) const {
    return pixel <= taps / 2 ? pixel : maximum(taps / 2, pixel - (size - count()));
  }
  TRILUME_INLINE int pixel_in(int zone) const {
    return zone <= taps / 2 ? zone : zone + size - count();
  }
};

/// What the border `ignore` multiplies each result by.
struct EdgeFactors {
  /// Null for other borders. Zone by zone, or if it is separable, those of x and then those of y.
  const float* values;
  EdgeZones x;
  EdgeZones y;
  bool is_separable;

  TRILUME_INLINE float at(int column, int row) const {
    return is_separable ? values[x.of(column)] * values[x.count() + y.of(row)]
                        : values[Index{y.of(row)} * x.count() + x.of(column)];
  }
};

struct Correlation {
  ImageView in;
  MutableImageView out;
  Border::Mode border;
  /// Of a pixel that does not exist.
  float outside;
  EdgeFactors edges;
};

/// What a separable filter's first pass makes of a column that holds one value.
inline float column_sum(const Filter& filter, float value) {
  float total = 0;
  for (const float weight : filter.along_y()) total = std::fma(weight, value, total);
  return total;
}

void correlate(Cpu on, const Correlation& job, const Filter& filter);
void correlate(Cuda on, const Correlation& job, const Filter& filter);

}  // namespace trilume
