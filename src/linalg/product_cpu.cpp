// The product on the CPU, after Goto and van de Geijn, "Anatomy of High-Performance Matrix
// Multiplication" (ACM TOMS 2008). A task computes one block of the result. It packs its operands
// into panels that stay in the cache, and a microkernel sums one patch of the block at a time in
// registers.

#include <algorithm>
#include <cstring>

#include "trilume/core/buffer.h"

#include "core/cpu/floats.h"
#include "core/cpu/threads.h"
#include "linalg/product.h"

namespace trilume {
namespace {

constexpr Index block_rows = 240;
constexpr Index block_columns = 384;
constexpr Index block_terms = 256;

/// Packs the rows of `matrix` into panels of `Side` rows, each stored term by term, with zeros
/// beyond the last row.
template <int Side>
void pack(const MatrixView& matrix, float* __restrict panels) {
  for (Index first = 0; first < matrix.rows; first += Side) {
    const Index rows = std::min<Index>(Side, matrix.rows - first);
    for (Index k = 0; k < matrix.columns; ++k, panels += Side) {
      const float* from = &matrix.at(first, k);
      if (rows == Side && matrix.row_stride == 1) {
        std::memcpy(panels, from, Side * sizeof(float));
      } else {
        for (int i = 0; i < Side; ++i) panels[i] = i < rows ? from[i * matrix.row_stride] : 0;
      }
    }
  }
}

template <class Vector, int Rows>
void microkernel(const float* a, const float* b, Index terms, float* patch, Index pitch) {
  Vector sums[Rows][2];
  for (int i = 0; i < Rows; ++i) {
    for (int n = 0; n < 2; ++n) sums[i][n] = Vector::load(patch + i * pitch + n * Vector::lanes);
  }
  for (Index k = 0; k < terms; ++k, a += Rows, b += 2 * Vector::lanes) {
    const Vector row[] = {Vector::load(b), Vector::load(b + Vector::lanes)};
#pragma GCC unroll 12
    for (int i = 0; i < Rows; ++i) {
      for (int n = 0; n < 2; ++n) sums[i][n] = fma(Vector(a[i]), row[n], sums[i][n]);
    }
  }
  for (int i = 0; i < Rows; ++i) {
    for (int n = 0; n < 2; ++n) sums[i][n].store(patch + i * pitch + n * Vector::lanes);
  }
}

template <class View>
View part_of(View all, Index matrix, Index row, Index rows, Index column, Index columns) {
  all.data = &all.at(row, column, matrix);
  all.rows = std::min(rows, all.rows - row);
  all.columns = std::min(columns, all.columns - column);
  return all;
}

/// `b` is transposed, so that both run along their terms.
template <class Vector>
void multiply_block(const MatrixView& a, const MatrixView& b, const MutableMatrixView& out,
                    float* scratch) {
  constexpr int rows = Vector::lanes == 16 ? 12 : 6;
  constexpr int columns = 2 * Vector::lanes;
  const Index pitch = divide_up(out.columns, columns) * columns;
  float* const sums = scratch;
  float* const b_panels = sums + block_rows * block_columns;
  float* const a_panels = b_panels + block_terms * block_columns;
  std::fill_n(sums, divide_up(out.rows, rows) * rows * pitch, 0.0f);
  for (Index first = 0; first < a.columns; first += block_terms) {
    const Index terms = std::min(block_terms, a.columns - first);
    pack<rows>(part_of(a, 0, 0, a.rows, first, terms), a_panels);
    pack<columns>(part_of(b, 0, 0, b.rows, first, terms), b_panels);
    for (Index y = 0; y < out.rows; y += rows) {
      for (Index x = 0; x < out.columns; x += columns)
        microkernel<Vector, rows>(a_panels + y * terms, b_panels + x * terms, terms,
                                  sums + y * pitch + x, pitch);
    }
  }
  for (Index y = 0; y < out.rows; ++y) {
    for (Index x = 0; x < out.columns; ++x) out.at(y, x) = sums[y * pitch + x];
  }
}

}  // namespace

void multiply(Cpu on, const Product& job) {
  const Index blocks_x = divide_up(job.out.columns, block_columns);
  const Index blocks_y = divide_up(job.out.rows, block_rows);
  const Index cost = std::min(job.out.rows, block_rows) * std::min(job.out.columns, block_columns) *
                     job.slice_length;
  parallel_for(
      on.context, job.out.count * blocks_y * blocks_x, divide_up(1 << 20, cost),
      [&](Index begin, Index end) {
        Buffer<float> scratch(
            on.context, block_rows * block_columns + block_terms * (block_rows + block_columns));
        for (Index task = begin; task < end; ++task) {
          const Index x = task % blocks_x * block_columns;
          const Index y = task / blocks_x % blocks_y * block_rows;
          const Index part = task / blocks_x / blocks_y;
          const Index matrix = part / job.slices;
          const Index first = part % job.slices * job.slice_length;
          const MatrixView a = part_of(job.a, matrix, y, block_rows, first, job.slice_length);
          const MatrixView b =
              part_of(job.b.transposed(), matrix, x, block_columns, first, job.slice_length);
          const MutableMatrixView out = part_of(job.out, part, y, block_rows, x, block_columns);
          with_floats([&]<class Vector>() { multiply_block<Vector>(a, b, out, scratch.data()); });
        }
      });
}

}  // namespace trilume
