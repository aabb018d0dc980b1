#pragma once

// The parts of a correlation that both devices share. Both sum a separable filter down the columns
// and then along the rows, and any other filter row by row. Each weight is one fused multiply-add,
// in the same order, so both give the same bits.

#include "trilume/image/filter.h"

#include "core/backend.h"
#include "image/alpha.h"

namespace trilume {

/// Groups the pixels along an axis into zones, within which the same taps fall off the image. All
/// the interior pixels, which lose no taps, make one zone.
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

/// The normalisation factors by which the border `ignore` multiplies each result.
struct EdgeFactors {
  /// There is a factor for each pair of zones. A separable filter has the factors of x's zones and
  /// then those of y's. The pointer is null for other borders.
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
  /// The value of a pixel beyond the edge, which is never premultiplied.
  float outside;
  EdgeFactors edges;
  /// Whether pixels are premultiplied as they are read, and whether sums are divided by their alpha
  /// as they are written.
  bool premultiplies = false;
  bool unpremultiplies = false;
  AlphaWeighting weighting;
};

/// The result of a separable filter's vertical pass on a column that holds only `value`.
inline float column_sum(const Filter& filter, float value) {
  float total = 0;
  for (const float weight : filter.along_y()) total = std::fma(weight, value, total);
  return total;
}

void correlate(Cpu on, const Correlation& job, const Filter& filter);
void correlate(Cuda on, const Correlation& job, const Filter& filter);

}  // namespace trilume
