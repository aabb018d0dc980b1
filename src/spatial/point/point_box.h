#pragma once

// Lower bounds, in float32, on the distance from a point to a node's boxes and to a triangle. They
// only cull: `closest_on_triangle` alone decides what is closest.

#include "spatial/node_grid.h"
#include "spatial/ray/ray_box.h"
#include "spatial/scene_view.h"

namespace trilume {

/// A query point, in the coordinates of one BVH.
struct Probe {
  Vec3f point;
  /// Multiplying a length in those coordinates by this gives a lower bound on the length in the
  /// search's own unit, in which squares cannot overflow.
  float scale;
  /// How far rounding may have moved `point`, along any axis.
  float error;
  /// The largest factor by which a true length can exceed that lower bound.
  float distortion;
};

struct SlotDistances {
  float squared[WideNode::slots];

  /// Returns one bit for each slot whose squared distance is at most `squared_limit`.
  TRILUME_INLINE std::uint32_t within(float squared_limit) const {
    std::uint32_t beyond = 0;
#if TRILUME_HAS_AVX2_PATH
    const __m128 limit = _mm_set1_ps(squared_limit);
    beyond = _mm_movemask_ps(limit - _mm_loadu_ps(squared)) |
             _mm_movemask_ps(limit - _mm_loadu_ps(squared + 4)) << 4;
#else
    TRILUME_UNROLL
    for (int slot = WideNode::slots - 1; slot >= 0; --slot)
      beyond = append_sign(beyond, squared_limit - squared[slot]);
#endif
    return 0xFFU - beyond;
  }
};

/// This and `rough_sqrt` are good to a few rounding errors, and differ between devices.
TRILUME_INLINE float rough_inverse_sqrt(float value) {
#ifdef __CUDA_ARCH__
  return rsqrtf(value);
#else
  return 1 / std::sqrt(value);
#endif
}

TRILUME_INLINE float rough_sqrt(float value) {
#ifdef __CUDA_ARCH__
  return value * rsqrtf(value + 0x1p-126f);
#else
  return std::sqrt(value);
#endif
}

namespace detail {

/// The gap to a box along one axis, from how far the point is below it and above it.
TRILUME_INLINE float gap_between(float below, float above) {
#ifdef __CUDA_ARCH__
  return __int_as_float(__vimax_s32_relu(__float_as_int(below), __float_as_int(above)));
#else
  return maximum(maximum(below, above), 0.0f);
#endif
}

#if TRILUME_HAS_AVX2_PATH
TRILUME_AVX2 inline void measure_slots_avx2(const WideNode& node, Vec3f to_corner, float padding,
                                            float scale, SlotDistances& result) {
  __m256 sum = _mm256_setzero_ps();
#pragma GCC unroll 3
  for (int axis = 0; axis < 3; ++axis) {
    const __m256 step =
        _mm256_set1_ps(node.stored_step(axis) * scale * (1.0f / (1 << WideNode::step_shift)));
    const __m256 below = _mm256_fmadd_ps(bytes_as_floats(node.low[axis]), step,
                                         _mm256_set1_ps((to_corner[axis] - padding) * scale));
    const __m256 above = _mm256_fnmsub_ps(bytes_as_floats(node.high[axis]), step,
                                          _mm256_set1_ps((to_corner[axis] + padding) * scale));
    const __m256 gap = _mm256_max_ps(_mm256_max_ps(below, above), _mm256_setzero_ps());
    sum = _mm256_fmadd_ps(gap, gap, sum);
  }
  _mm256_storeu_ps(result.squared, sum);
}
#endif

}  // namespace detail

TRILUME_INLINE SlotDistances measure_slots(const WideNode& node, const Probe& probe) {
  const Vec3f to_corner = node.corner - probe.point;
  const float padding =
      std::fma(max_component(absolute(to_corner)) + node.reach, box_slack, probe.error);
  SlotDistances result{};
#if TRILUME_HAS_AVX2_PATH
  if (cpu_has_avx2()) {
    detail::measure_slots_avx2(node, to_corner, padding, probe.scale, result);
    return result;
  }
#endif
  const ByteDecoder decode(node);
  TRILUME_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const float step = node.stored_step(axis) * probe.scale;
    const float low_offset = std::fma(to_corner[axis] - padding, probe.scale, -step);
    const float high_offset = std::fma(to_corner[axis] + padding, probe.scale, -step);
    TRILUME_UNROLL
    for (int slot = 0; slot < WideNode::slots; ++slot) {
      const float below = std::fma(decode(node.low[axis][slot / 4], slot % 4), step, low_offset);
      const float above =
          std::fma(decode(node.high[axis][slot / 4], slot % 4), -step, -high_offset);
      const float gap = detail::gap_between(below, above);
      result.squared[slot] = std::fma(gap, gap, result.squared[slot]);
    }
  }
  return result;
}

/// Under non-uniform scaling, `probe.scale` gives a poor bound. This raises the distances to those
/// of the slots' boxes transformed into the scene, whose lengths `unit` scales.
TRILUME_INLINE void measure_stretched_slots(const WideNode& node, const Probe& probe,
                                            const Affine<float>& to_scene, float unit,
                                            SlotDistances& result) {
  const Vec3f to_corner = node.corner - probe.point;
  const float padding =
      std::fma(max_component(absolute(to_corner)) + node.reach, 2 * box_slack, probe.error);
  const Affine<float> magnitudes{absolute(to_scene.x), absolute(to_scene.y), absolute(to_scene.z)};
  TRILUME_UNROLL
  for (int slot = 0; slot < WideNode::slots; ++slot) {
    const Box3f box = slot_offsets(node, slot);
    const Vec3f half = magnitudes.vector(box.size() * 0.5f + Vec3f{padding, padding, padding});
    const Vec3f gap =
        maximum(absolute(to_scene.vector(to_corner + box.center())) - half, {}) * unit;
    result.squared[slot] = maximum(result.squared[slot], dot(gap, gap));
  }
}

/// Bounds on a triangle's distance. It is no nearer than a plane that faces the point and has all
/// three corners behind it, and no farther than its nearest corner. For a triangle that is small
/// beside its distance, these are far tighter than the bounds from its box.
struct DistanceBounds {
  float least;
  float most;
};

TRILUME_INLINE DistanceBounds bound_distance(const Corners<float>& triangle, const Probe& probe) {
  const Vec3f a = (triangle.a - probe.point) * probe.scale;
  const Vec3f b = (triangle.b - probe.point) * probe.scale;
  const Vec3f c = (triangle.c - probe.point) * probe.scale;
  const Vec3f squares{fused_dot(a, a), fused_dot(b, b), fused_dot(c, c)};
  const Vec3f toward = a + b + c;
  const float height =
      minimum(fused_dot(toward, a), minimum(fused_dot(toward, b), fused_dot(toward, c)));
  // The constants cover products that underflow.
  const float margin = std::fma(rough_sqrt(max_component(squares)), box_slack,
                                std::fma(2 * probe.error, probe.scale, 0x1p-58f));
  return {
      std::fma(height, rough_inverse_sqrt(fused_dot(toward, toward, 0x1p-120f)), -margin),
      (rough_sqrt(minimum(squares.x, minimum(squares.y, squares.z))) + margin) * probe.distortion};
}

}  // namespace trilume
