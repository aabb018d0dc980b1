#pragma once

// NPP and cuBLAS, which are looked for when the benchmark runs, so that a bundle need not carry
// them.

#include <functional>
#include <vector>

#include "trilume/image/filter.h"
#include "trilume/image/geometry.h"
#include "trilume/linalg/matmul.h"

namespace trilume::bench {

/// The ways in which a peer can do one job; none where it is missing.
using Routes = std::vector<std::function<void()>>;

struct NppJob {
  Context& context;
  ImageView in;
  MutableImageView out;

  Routes gray() const;
  Routes transpose() const;
  /// NPP's Gaussian filters use weights of their own.
  Routes gaussian(const Filter& filter) const;
  Routes box(const Filter& filter) const;
  Routes sobel() const;
  Routes kernel(const Filter& filter) const;
  Routes halve() const;
  Routes resize(Interpolation interpolation) const;
  Routes warp(const Homography& matrix) const;
};

/// Multiplies packed matrices, in float32 throughout.
Routes cublas_product(Context& context, const MatrixView& a, const MatrixView& b,
                      const MutableMatrixView& out);

/// The median time of one of many calls that are queued together.
double queued_ms(Context& context, const std::function<void()>& work);
/// Returns the time of the fastest route, or NaN when there are none.
double best_ms(Context& context, const Routes& routes);

}  // namespace trilume::bench
