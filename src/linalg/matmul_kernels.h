#pragma once

#include "trilume/linalg/matmul.h"

#include "core/parallel/kernel.h"

namespace trilume {

/// Multiplies by a small matrix of `Terms` rows and `Columns` columns, with one item for each row
/// of the results.
template <int Terms, int Columns>
struct MultiplyRows {
  MatrixView a;
  MatrixView b;
  MutableMatrixView out;

  TRILUME_HD void operator()(Index i) const {
    const Index matrix = out.rows == Terms ? i / Terms : i / out.rows;
    const Index row = i - matrix * out.rows;
    float sums[Columns] = {};
    TRILUME_UNROLL
    for (int k = 0; k < Terms; ++k) {
      TRILUME_UNROLL
      for (int n = 0; n < Columns; ++n)
        sums[n] = std::fma(a.at(row, k, matrix), b.at(k, n, matrix), sums[n]);
    }
    TRILUME_UNROLL
    for (int n = 0; n < Columns; ++n) out.at(row, n, matrix) = sums[n];
  }
};
TRILUME_KERNEL(MultiplyRows<3, 3>);
TRILUME_KERNEL(MultiplyRows<4, 4>);

struct ElementPlace {
  Index row;
  Index column;
  Index matrix;

  TRILUME_INLINE static ElementPlace of(Index i, const MutableMatrixView& all) {
    return {i / all.columns % all.rows, i % all.columns, i / all.columns / all.rows};
  }
};

/// The plain product for thin shapes, with one item for each element of the results.
struct MultiplyElements {
  MatrixView a;
  MatrixView b;
  MutableMatrixView out;

  TRILUME_HD void operator()(Index i) const {
    const auto [row, column, matrix] = ElementPlace::of(i, out);
    float sum = 0;
    for (Index k = 0; k < a.columns; ++k)
      sum = std::fma(a.at(row, k, matrix), b.at(k, column, matrix), sum);
    out.at(row, column, matrix) = sum;
  }
};
TRILUME_KERNEL(MultiplyElements);

/// The reduction of a split-K product, which adds the slices' partial results in order.
struct AddSlices {
  MatrixView parts;
  Index slices;
  MutableMatrixView out;

  TRILUME_HD void operator()(Index i) const {
    const auto [row, column, matrix] = ElementPlace::of(i, out);
    float sum = 0;
    for (Index k = 0; k < slices; ++k) sum += parts.at(row, column, matrix * slices + k);
    out.at(row, column, matrix) = sum;
  }
};
TRILUME_KERNEL(AddSlices);

}  // namespace trilume
