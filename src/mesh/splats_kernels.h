#pragma once

#include "core/math/mat3.h"
#include "core/math/portable_math.h"
#include "core/math/quaternion.h"
#include "core/math/srgb.h"
#include "core/parallel/kernel.h"

namespace trilume {

/// The values of an attribute of float32 or float64.
struct RealColumn {
  std::byte* values = nullptr;
  bool is_float64 = false;

  TRILUME_INLINE double operator[](Index i) const {
    return is_float64 ? reinterpret_cast<const double*>(values)[i]
                      : reinterpret_cast<const float*>(values)[i];
  }
  TRILUME_INLINE void set(Index i, double value) const {
    if (is_float64) {
      reinterpret_cast<double*>(values)[i] = value;
    } else {
      reinterpret_cast<float*>(values)[i] = static_cast<float>(value);
    }
  }
};

struct ColorSplats {
  RealColumn constant_terms[3];
  Span<Vec3f> colors;

  TRILUME_HD void operator()(Index i) const {
    constexpr double constant_harmonic = 0.28209479177387814;  // 1 / (2 sqrt(pi))
    const auto channel = [&](int k) {
      return ramp(static_cast<float>(0.5 + constant_harmonic * constant_terms[k][i]));
    };
    colors[i] = {channel(0), channel(1), channel(2)};
  }
};
TRILUME_KERNEL(ColorSplats);

/// A quaternion of any length.
struct SplatRotation {
  double w;
  Vec3d v;

  TRILUME_INLINE static SplatRotation of(const Mat3d& m) {
    const Vec4d q = quaternion_of(m);
    return {q.w, {q.x, q.y, q.z}};
  }

  TRILUME_INLINE double squared_norm() const { return w * w + dot(v, v); }
  TRILUME_INLINE Vec3d rotate(Vec3d p) const {
    return p + cross(v, cross(v, p) + p * w) * (2 / squared_norm());
  }
  TRILUME_INLINE SplatRotation operator*(const SplatRotation& b) const {
    return {w * b.w - dot(v, b.v), b.v * w + v * b.w + cross(v, b.v)};
  }
};

/// The shapes of splats. A flat one has two scales, and a round one has one and may lack a
/// rotation.
struct SplatShapes {
  RealColumn scales[3];
  int scale_count = 0;
  RealColumn rotation[4];

  TRILUME_INLINE SplatRotation rotation_at(Index i) const {
    return {rotation[0][i], {rotation[1][i], rotation[2][i], rotation[3][i]}};
  }
  TRILUME_INLINE void set_rotation(Index i, const SplatRotation& q) const {
    rotation[0].set(i, q.w);
    for (int k = 0; k < 3; ++k) rotation[k + 1].set(i, q.v[k]);
  }
};

/// Applies a rotation and a uniform scale, which keep the order of a splat's axes.
struct TurnSplats {
  SplatShapes shapes;
  SplatRotation turn;
  double log_scale;

  TRILUME_HD void operator()(Index i) const {
    for (int k = 0; k < shapes.scale_count; ++k)
      shapes.scales[k].set(i, shapes.scales[k][i] + log_scale);
    if (shapes.rotation[0].values != nullptr) shapes.set_rotation(i, turn * shapes.rotation_at(i));
  }
};
TRILUME_KERNEL(TurnSplats);

/// Applies any linear map A. A splat's covariance is M Mᵀ, where M has its axes as columns. The
/// one-sided Jacobi method (Hestenes 1958) makes the columns of A M orthogonal again without
/// changing that product, and keeps the precision of an axis that is far shorter than the others.
struct StretchSplats {
  static constexpr Index grain = 512;
  SplatShapes shapes;
  Mat3d linear;

  TRILUME_HD void operator()(Index i) const {
    const SplatRotation rotation = shapes.rotation_at(i);
    const Vec3d logs{shapes.scales[0][i], shapes.scales[1][i],
                     shapes.scales[shapes.scale_count - 1][i]};
    const double longest = max_component(logs);
    if (!std::isfinite(longest) || !(rotation.squared_norm() > 0)) return;
    Vec3d axes[3] = {};
    double lengths[3] = {};
    for (int k = 0; k < shapes.scale_count; ++k) {
      lengths[k] = portable_exp(static_cast<float>(maximum(logs[k] - longest, -80.0)));
      axes[k] = linear * rotation.rotate(Mat3d::diagonal(lengths[k]).column(k));
    }
    for (int sweep = 0; sweep < 12; ++sweep) {
      bool is_settled = true;
      for (int k = 0; k < 3; ++k)
        is_settled = make_orthogonal(axes[k], axes[(k + 1) % 3]) && is_settled;
      if (is_settled) break;
    }
    if (!is_finite(axes[0] + axes[1] + axes[2])) return;
    for (int k = 0; k < shapes.scale_count; ++k)
      shapes.scales[k].set(i, logs[k] + portable_log(length(axes[k]) / lengths[k]));
    const Vec3d x = normalized(axes[0]);
    const Vec3d y = normalized(axes[1]);
    shapes.set_rotation(i, SplatRotation::of(Mat3d::from_columns(x, y, cross(x, y))));
  }

  /// Returns whether the two were orthogonal already.
  TRILUME_INLINE static bool make_orthogonal(Vec3d& a, Vec3d& b) {
    const double overlap = dot(a, b);
    if (!(std::fabs(overlap) > 1e-12 * length(a) * length(b))) return true;
    const double half = 0.5 * (dot(b, b) - dot(a, a));
    const double root = std::sqrt(half * half + overlap * overlap);
    const double tangent = overlap / (half < 0 ? half - root : half + root);
    const double cosine = 1 / std::sqrt(1 + tangent * tangent);
    const Vec3d old_a = a;
    a = (old_a - b * tangent) * cosine;
    b = (b + old_a * tangent) * cosine;
    return false;
  }
};
TRILUME_KERNEL(StretchSplats);

constexpr int max_harmonic_degree = 4;
constexpr int max_band_size = 2 * max_harmonic_degree + 1;

/// Multiplies the coefficients of one degree, in one colour channel, by a matrix.
struct TurnHarmonics {
  RealColumn coefficients[max_band_size];
  int size;
  double matrix[max_band_size][max_band_size];

  TRILUME_HD void operator()(Index i) const {
    double old[max_band_size] = {};
    for (int k = 0; k < size; ++k) old[k] = coefficients[k][i];
    for (int row = 0; row < size; ++row) {
      double sum = 0;
      for (int k = 0; k < size; ++k) sum += matrix[row][k] * old[k];
      coefficients[row].set(i, sum);
    }
  }
};
TRILUME_KERNEL(TurnHarmonics);

}  // namespace trilume
