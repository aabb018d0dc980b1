#pragma once

// A packet of sixteen coherent rays, with AVX2. One test of a node stands for them all, by interval
// arithmetic (Wald, Boulos and Shirley 2007, "Ray Tracing Deformable Scenes Using Dynamic Bounding
// Volume Hierarchies"), and a triangle is tested against eight rays at a time. The arithmetic of a
// hit is that of a single ray, so the answers are the same.

#include <array>

#include "spatial/ray/ray_box.h"
#include "spatial/ray/ray_triangle.h"

#if TRILUME_HAS_AVX2_PATH

namespace trilume {

class RayBeam {
 public:
  static constexpr int size = 16;

  /// Takes ray k from `ray_at(k)`. Returns false unless they all run nearly the same way.
  template <class RayAt>
  TRILUME_AVX2 bool gather(const RayAt& ray_at) {
    const PreparedRay& lead = rays_[0];
    __m256 low_origin = _mm256_set1_ps(INFINITY);
    __m256 low_inverse = low_origin;
    __m256 high_origin = -low_origin;
    __m256 high_inverse = -low_origin;
    for (int k = 0; k < size; ++k) {
      const Ray ray = ray_at(k);
      if (!can_hit(ray.origin, ray.direction)) return false;
      const PreparedRay own(ray.origin, ray.direction);
      rays_[k] = own;
      if (own.octant != lead.octant || own.major_axis != lead.major_axis ||
          own.t_scale != lead.t_scale)
        return false;
      const Vec3f turned = own.major_last(own.origin);
      for (int axis = 0; axis < 3; ++axis) origins_[axis][k] = turned[axis];
      shears_[0][k] = own.shear.x;
      shears_[1][k] = own.shear.y;
    }
    for (const PreparedRay& own : rays_) {
      low_origin = _mm256_min_ps(low_origin, detail::in_both_halves(&own.origin));
      high_origin = _mm256_max_ps(high_origin, detail::in_both_halves(&own.origin));
      low_inverse = _mm256_min_ps(low_inverse, detail::in_both_halves(&own.inverse));
      high_inverse = _mm256_max_ps(high_inverse, detail::in_both_halves(&own.inverse));
    }
    const __m256 down = low_inverse;  // blendv selects by the sign bit
    soonest_ = {_mm256_blendv_ps(high_origin, low_origin, down),
                _mm256_blendv_ps(low_inverse, high_inverse, down)};
    latest_ = {_mm256_blendv_ps(low_origin, high_origin, down),
               _mm256_blendv_ps(high_inverse, low_inverse, down)};
    return true;
  }

  std::uint32_t octant() const { return rays_[0].octant; }

  /// Does `intersect_slots` for all the rays together.
  TRILUME_AVX2 std::uint32_t intersect_slots(const WideNode& node, float t_max, float slack) const {
    return detail::intersect_slots_avx2(node, soonest_, latest_, octant(), t_max * rays_[0].t_scale,
                                        slack) &
           node.contents;
  }

  /// Calls `visit(k, hit)` for each ray k for which `intersect_triangle` holds.
  template <class Visit>
  TRILUME_AVX2 void intersect(const BvhTriangle& triangle, const Visit& visit) const {
    constexpr int width = 8;
    const PreparedRay& lead = rays_[0];
    const std::array<Vec3f, 3> corners{lead.major_last(triangle.corners.a),
                                       lead.major_last(triangle.corners.b),
                                       lead.major_last(triangle.corners.c)};
    alignas(32) float projected[3][3][size];
    std::uint32_t candidates = 0;
#pragma GCC unroll 2
    for (int first = 0; first < size; first += width) {
      __m256 x[3];
      __m256 y[3];
#pragma GCC unroll 3
      for (int c = 0; c < 3; ++c) {
        const __m256 z = corners[c].z - _mm256_load_ps(origins_[2] + first);
        x[c] = _mm256_fnmadd_ps(_mm256_load_ps(shears_[0] + first), z,
                                corners[c].x - _mm256_load_ps(origins_[0] + first));
        y[c] = _mm256_fnmadd_ps(_mm256_load_ps(shears_[1] + first), z,
                                corners[c].y - _mm256_load_ps(origins_[1] + first));
        _mm256_store_ps(projected[c][0] + first, x[c]);
        _mm256_store_ps(projected[c][1] + first, y[c]);
        _mm256_store_ps(projected[c][2] + first, z);
      }
      const __m256 u = x[1] * y[2] - y[1] * x[2];
      const __m256 v = x[2] * y[0] - y[2] * x[0];
      const __m256 w = x[0] * y[1] - y[0] * x[1];
      const __m256 apart = _mm256_min_ps(-_mm256_min_ps(u, _mm256_min_ps(v, w)),
                                         _mm256_max_ps(u, _mm256_max_ps(v, w)));
      candidates |= _mm256_movemask_ps(_mm256_cmp_ps(apart, _mm256_setzero_ps(), _CMP_NGT_UQ))
                    << first;
    }
    for (; candidates != 0; candidates &= candidates - 1) {
      const int k = lowest_bit(candidates);
      const auto corner = [&](int c) {
        return Vec3f{projected[c][0][k], projected[c][1][k], projected[c][2][k]};
      };
      TriangleHit hit;
      if (intersect_item(rays_[k], triangle, {corner(0), corner(1), corner(2)}, hit)) visit(k, hit);
    }
  }

 private:
  detail::BeamBound soonest_;
  detail::BeamBound latest_;
  /// The rays' origins, permuted so that the major axis is last.
  alignas(32) float origins_[3][size];
  alignas(32) float shears_[2][size];
  std::array<PreparedRay, size> rays_;
};

}  // namespace trilume

#endif
