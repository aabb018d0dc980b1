#pragma once

#include "trilume/core/box.h"

#include "core/math/affine.h"
#include "core/parallel/kernel.h"
#include "mesh/surface_frame.h"

namespace trilume {

/// A whole `Matrix4`, with its projective last row, in the form that kernels take.
template <class T>
struct BasicProjective {
  Affine<T> upper;
  Vec3<T> last_row;
  T corner;

  static BasicProjective from(const Matrix4& matrix) {
    const auto& last = matrix.rows[3];
    return {Affine<T>::from(matrix), cast<T>(Vec3d{last[0], last[1], last[2]}),
            static_cast<T>(last[3])};
  }

  TRILUME_INLINE Vec3<T> operator()(Vec3<T> p) const {
    return upper.point(p) / fused_dot(last_row, p, corner);
  }
  TRILUME_INLINE Vec4<T> operator()(Vec4<T> p) const {
    const Vec3<T> xyz{p.x, p.y, p.z};
    return {fused_dot(upper.x, xyz, upper.offset.x * p.w),
            fused_dot(upper.y, xyz, upper.offset.y * p.w),
            fused_dot(upper.z, xyz, upper.offset.z * p.w), fused_dot(last_row, xyz, corner * p.w)};
  }
};
using Projective = BasicProjective<float>;

struct AffinePoint {
  Affine<float> matrix;

  TRILUME_INLINE Vec3f operator()(Vec3f p) const { return matrix.point(p); }
};

struct UnitNormal {
  /// The inverse transpose, scaled so that its largest element is 1.
  Affine<float> matrix;

  TRILUME_INLINE Vec3f operator()(Vec3f normal) const {
    if (!is_finite(normal) || normal == Vec3f{}) return normal;
    // Scaling before and after keeps the squares in range.
    const Vec3f turned = matrix.vector(normal / max_component(absolute(normal)));
    const float largest = max_component(absolute(turned));
    return largest > 0 ? normalized(turned / largest) : turned;
  }
};

template <class Vector, class Function>
struct MapVectors {
  static constexpr Index grain = 1 << 15;
  Function function;
  Span<const Vector> input;
  Span<Vector> output;

  TRILUME_HD void operator()(Index i) const { output[i] = function(input[i]); }
};
TRILUME_KERNEL(MapVectors<Vec4f, Projective>);
TRILUME_KERNEL(MapVectors<Vec3f, Projective>);
TRILUME_KERNEL(MapVectors<Vec4d, BasicProjective<double>>);
TRILUME_KERNEL(MapVectors<Vec3d, BasicProjective<double>>);
TRILUME_KERNEL(MapVectors<Vec3f, AffinePoint>);
TRILUME_KERNEL(MapVectors<Vec3f, UnitNormal>);

/// Does the same as `for_each`, with wide loads and stores where the arrays are aligned for them.
template <class Function>
void map_packed(Cuda on, const MapVectors<Vec3f, Function>& body);

struct BoundMovedPoints {
  Affine<double> matrix;
  Span<const Vec3f> points;

  TRILUME_HD Box3d operator()(Index i) const {
    const Vec3d point = matrix.point(cast<double>(points[i])) + Vec3d{};
    if (!is_finite(point)) return {-Box3d{}.min, Box3d{}.min};
    return {point, point};
  }
};
TRILUME_REDUCTION(BoundMovedPoints);

struct MovePoints {
  Affine<double> matrix;
  Span<Vec3f> points;

  TRILUME_HD void operator()(Index i) const {
    points[i] = cast<float>(matrix.point(cast<double>(points[i])));
  }
};
TRILUME_KERNEL(MovePoints);

struct MoveTangents {
  Mat3<double> matrix;
  Span<Vec4f> tangents;

  TRILUME_HD void operator()(Index i) const { tangents[i] = moved_tangent(matrix, tangents[i]); }
};
TRILUME_KERNEL(MoveTangents);

struct SubtractOrigin {
  Span<const Vec3d> coordinates;
  Vec3d origin;
  Span<Vec3f> positions;

  TRILUME_HD void operator()(Index i) const { positions[i] = cast<float>(coordinates[i] - origin); }
};
TRILUME_KERNEL(SubtractOrigin);

struct ReverseTriangles {
  Span<Vec3i> triangles;

  TRILUME_HD void operator()(Index i) const {
    const Vec3i triangle = triangles[i];
    triangles[i] = {triangle.x, triangle.z, triangle.y};
  }
};
TRILUME_KERNEL(ReverseTriangles);

}  // namespace trilume
