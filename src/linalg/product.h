#pragma once

#include "trilume/linalg/matmul.h"

#include "core/backend.h"

namespace trilume {

/// The arguments of a tiled product. Each element is summed in order, by one fused multiply-add
/// after another. A small result with long sums could not fill a device in that way, so its sums
/// are cut into slices (split-K), each of which writes a matrix of its own in `out`.
struct Product {
  MatrixView a;
  MatrixView b;
  MutableMatrixView out;
  Index slices;
  Index slice_length;
  /// On the GPU, an optional flag in device memory. The kernel does nothing if the flag is 0.
  const unsigned* is_needed = nullptr;
};

void multiply(Cpu on, const Product& job);
void multiply(Cuda on, const Product& job);

/// Multiplies on tensor cores, or with the ordinary kernel if a value is infinite, NaN or near
/// either end of float32's range. Returns false, having done nothing, if the shape or the GPU would
/// not gain from it, or if there is too little memory.
bool multiply_split(Cuda on, const MatrixView& a, const MatrixView& b,
                    const MutableMatrixView& out);

}  // namespace trilume
