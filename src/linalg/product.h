#pragma once

#include "trilume/linalg/matmul.h"

#include "core/backend.h"

namespace trilume {

/// Each element is summed in order, one fused term after another. A small result with long sums
/// could not fill a device so, and has them cut into slices, each with a matrix of its own in
/// `out`.
struct Product {
  MatrixView a;
  MatrixView b;
  MutableMatrixView out;
  Index slices;
  Index slice_length;
  /// On the GPU: null, or a word there that may call the work off.
  const unsigned* is_needed = nullptr;
};

void multiply(Cpu on, const Product& job);
void multiply(Cuda on, const Product& job);

/// On tensor cores, unless a value is infinite, NaN or near either end of float32's range. Returns
/// false, having done nothing, for a shape or a GPU that would not gain, or for want of memory.
bool multiply_split(Cuda on, const MatrixView& a, const MatrixView& b,
                    const MutableMatrixView& out);

}  // namespace trilume
