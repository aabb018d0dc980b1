#pragma once

#include <type_traits>

#include "trilume/core/context.h"
#include "trilume/core/portable.h"

namespace trilume {

/// A view of a matrix, or of a batch of them, that someone else owns. Strides count elements, and
/// may have any value.
template <class T>
struct BasicMatrixView {
  T* data = nullptr;
  Index rows = 0;
  Index columns = 0;
  Index count = 1;
  /// The strides from one row, one column and one matrix to the next.
  Index row_stride = 0;
  Index column_stride = 1;
  Index matrix_stride = 0;
  Device device;

  BasicMatrixView() = default;
  /// Views packed matrices in row-major order.
  BasicMatrixView(T* values, Index row_count, Index column_count, Device place, Index matrices = 1)
      : data(values),
        rows(row_count),
        columns(column_count),
        count(matrices),
        row_stride(column_count),
        matrix_stride(row_count * column_count),
        device(place) {}
  /// A writable view converts to a read-only one.
  template <class U>
    requires std::is_same_v<const U, T>
  BasicMatrixView(const BasicMatrixView<U>& other)
      : data(other.data),
        rows(other.rows),
        columns(other.columns),
        count(other.count),
        row_stride(other.row_stride),
        column_stride(other.column_stride),
        matrix_stride(other.matrix_stride),
        device(other.device) {}

  TRILUME_HD T& at(Index row, Index column, Index matrix = 0) const {
    return data[matrix * matrix_stride + row * row_stride + column * column_stride];
  }

  /// Views the same memory as the transpose. For a transposed copy, use `transpose` on the matrix
  /// as an image.
  BasicMatrixView transposed() const {
    BasicMatrixView other = *this;
    std::swap(other.rows, other.columns);
    std::swap(other.row_stride, other.column_stride);
    return other;
  }
};

using MatrixView = BasicMatrixView<const float>;
using MutableMatrixView = BasicMatrixView<float>;

struct MatmulOptions {
  /// Whether a large product may use a Hopper GPU's tensor cores. That is faster and no less
  /// accurate, but needs one and a half times the memory of `a` and `b`. With this off, both
  /// devices give the same bits.
  bool tensor_cores = true;
};

/// Computes the product `out` = `a` `b` (a GEMM), to float32's precision. A single `a` or `b` is
/// broadcast over a batch. All three are on the context's device, and `out` must overlap neither
/// operand. Throws ArgumentError.
void matmul(Context& context, const MatrixView& a, const MatrixView& b,
            const MutableMatrixView& out, const MatmulOptions& options = {});

}  // namespace trilume
