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
};

void multiply(Cpu on, const Product& job);
void multiply(Cuda on, const Product& job);

}  // namespace trilume
