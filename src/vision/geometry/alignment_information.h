#pragma once

// How well the windows of an image alignment fix a homography.
//
// Moving a pixel p by u(p) changes its value by ∇I · u(p), so the information matrix of the
// homography's parameters is Σ Jᵀ (∇I ∇Iᵀ) J over all pixels, where J is the Jacobian of u. A fit
// to the windows' shifts takes J as constant within each window. That overrates a curved edge,
// along which a window cannot shift, but can slide if it also turns. Here J varies, so the matrix
// is singular for an ellipse, as it is for an edge or for stripes.

#include <array>

#include "vision/geometry/homography.h"

namespace trilume::vision {

/// Sums of the xx, xy and yy of ∇I ∇Iᵀ over a window, weighted by 1, x, y, x², xy and y², where x
/// and y count pixels from the window's centre.
using TensorMoments = std::array<Vec3d, 6>;

class AlignmentInformation {
 public:
  /// The image's size is in pixels.
  explicit AlignmentInformation(Vec2i size);

  void add_window(Point center, const TensorMoments& moments);

  /// Returns the largest standard error among the image's corners, in pixels, if each pixel's
  /// residual has a variance of 1. It is infinite if the windows leave the homography open.
  /// `false_share` is the share of the gradients' energy that their own errors may put in any
  /// direction, and which is therefore discounted.
  double corner_sigma(double false_share) const;

 private:
  static constexpr int degree = 4;

  /// The image's centre, and the pixels in one unit of the normalised coordinates.
  Point middle_;
  double unit_;
  /// Element [i][j] is the sum of ∇I ∇Iᵀ times xⁱ yʲ, in normalised coordinates.
  std::array<std::array<Vec3d, degree + 1>, degree + 1> sums_{};
};

}  // namespace trilume::vision
