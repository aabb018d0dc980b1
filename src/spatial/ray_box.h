#pragma once

// The conservative test of a ray against the eight boxes of a node; see "spatial/ray.h".

#include "core/cpu_features.h"
#include "spatial/ray.h"
#include "spatial/wide_node.h"

#if TRILUME_HAS_AVX2_PATH
#include <immintrin.h>
#endif

namespace trilume {
namespace detail {

TRILUME_INLINE bool slabs_overlap(Vec3f near, Vec3f far, float limit) {
#ifdef __CUDA_ARCH__
  // Floats that are not negative order as their bits do, and integers have three-way minima.
  const auto bits = [](float value) { return __float_as_int(value); };
  return __vimax3_s32_relu(bits(near.x), bits(near.y), bits(near.z)) <=
         min(__vimin3_s32(bits(far.x), bits(far.y), bits(far.z)), bits(limit));
#else
  return maximum(max_component(near), 0.0f) <=
         minimum(minimum(far.x, far.y), minimum(far.z, limit));
#endif
}

TRILUME_INLINE std::uint32_t cross_slots_one_by_one(const WideNode& node, const PreparedRay& ray,
                                                    float limit, float slack) {
  // Along each axis, the ray meets the plane of a decoded byte at `decoded * slope + offset`.
  float slope[3];
  float near_offset[3];
  float far_offset[3];
  const Vec3f to_corner = node.corner - ray.origin;
  const float padding = (max_component(absolute(to_corner)) + node.reach) * slack;
  TRILUME_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const float inverse = ray.inverse[axis];
    slope[axis] = node.stored_step(axis) * inverse;
    const float offset = std::fma(to_corner[axis], inverse, -slope[axis]);
    near_offset[axis] = std::fma(-padding, std::fabs(inverse), offset);
    far_offset[axis] = std::fma(padding, std::fabs(inverse), offset);
  }

  std::uint32_t crossed = 0;
  TRILUME_UNROLL
  for (int slot = 0; slot < WideNode::slots; ++slot) {
    Vec3f near{};
    Vec3f far{};
    TRILUME_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const bool down = (ray.octant >> axis & 1U) != 0;
      const std::uint32_t low = node.low[axis][slot / 4];
      const std::uint32_t high = node.high[axis][slot / 4];
      near.set(axis,
               std::fma(decode_byte(down ? high : low, slot % 4), slope[axis], near_offset[axis]));
      far.set(axis,
              std::fma(decode_byte(down ? low : high, slot % 4), slope[axis], far_offset[axis]));
    }
    if (slabs_overlap(near, far, limit)) crossed |= WideNode::every_byte << slot;
  }
  return crossed;
}

#if TRILUME_HAS_AVX2_PATH

/// Stands for rays of one octant, along each axis: the origin and inverse direction with which a
/// plane is met soonest, or latest. The fourth lanes are finite, and unused.
struct BeamEdge {
  __m128 origin;
  __m128 inverse;
};

TRILUME_AVX2 inline __m256 lane_everywhere(__m128 lanes, int lane) {
  return _mm256_permutevar8x32_ps(_mm256_castps128_ps256(lanes), _mm256_set1_epi32(lane));
}

TRILUME_AVX2 inline __m256 bytes_as_floats(const void* bytes) {
  return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadu_si64(bytes)));
}

TRILUME_AVX2 inline std::uint32_t cross_slots_at_once(const WideNode& node, const BeamEdge& soonest,
                                                      const BeamEdge& latest, std::uint32_t octant,
                                                      float limit, float slack) {
  const auto size_of = [](__m128 v) { return _mm_andnot_ps(_mm_set1_ps(-0.0f), v); };
  const __m128 corner = _mm_blend_ps(_mm_loadu_ps(&node.corner.x), _mm_setzero_ps(), 8);
  const __m128i exponents = _mm_cvtepu8_epi32(_mm_loadu_si32(&node.exponents));
  const __m128 step = _mm_castsi128_ps(
      _mm_slli_epi32(_mm_subs_epu16(exponents, _mm_set1_epi32(WideNode::step_shift)), 23));
  const __m128 near_gap = corner - soonest.origin;
  const __m128 far_gap = corner - latest.origin;
  const __m128 gap = _mm_max_ps(size_of(near_gap), size_of(far_gap));
  const __m128 widest =
      _mm_max_ps(_mm_max_ps(gap, _mm_permute_ps(gap, 0x09)), _mm_permute_ps(gap, 0x12));
  const __m128 padding = (widest + node.reach) * slack;
  const __m128 near_slope = step * soonest.inverse;
  const __m128 far_slope = step * latest.inverse;
  const __m128 near_offset =
      _mm_fmsub_ps(near_gap, soonest.inverse, padding * size_of(soonest.inverse));
  const __m128 far_offset =
      _mm_fmadd_ps(far_gap, latest.inverse, padding * size_of(latest.inverse));

  __m256 near = _mm256_setzero_ps();
  __m256 far = _mm256_set1_ps(limit);
  const auto* planes = reinterpret_cast<const char*>(&node) + offsetof(WideNode, low);
#pragma GCC unroll 3
  for (int axis = 0; axis < 3; ++axis) {
    const std::size_t flip = (octant >> axis & 1U) * sizeof(node.low);
    const char* low = planes + sizeof(node.low[0]) * axis;
    near = _mm256_max_ps(
        near, _mm256_fmadd_ps(bytes_as_floats(low + flip), lane_everywhere(near_slope, axis),
                              lane_everywhere(near_offset, axis)));
    far = _mm256_min_ps(
        far, _mm256_fmadd_ps(bytes_as_floats(low + sizeof(node.low) - flip),
                             lane_everywhere(far_slope, axis), lane_everywhere(far_offset, axis)));
  }
  return _mm256_movemask_ps(_mm256_cmp_ps(near, far, _CMP_LE_OQ)) * WideNode::every_byte;
}

TRILUME_AVX2 inline BeamEdge beam_edge(const PreparedRay& ray) {
  const __m128 zero = _mm_setzero_ps();
  return {_mm_blend_ps(_mm_loadu_ps(&ray.origin.x), zero, 8),
          _mm_blend_ps(_mm_loadu_ps(&ray.inverse.x), zero, 8)};
}

#endif

}  // namespace detail

/// The bits of `node.contents` whose padded boxes the ray may meet between 0 and `t_max`.
TRILUME_INLINE std::uint32_t cross_slots(const WideNode& node, const PreparedRay& ray, float t_max,
                                         float slack) {
  const float limit = std::fabs(t_max * ray.t_scale);
#if TRILUME_HAS_AVX2_PATH
  if (cpu_has_avx2()) {
    const detail::BeamEdge edge = detail::beam_edge(ray);
    return detail::cross_slots_at_once(node, edge, edge, ray.octant, limit, slack) & node.contents;
  }
#endif
  return detail::cross_slots_one_by_one(node, ray, limit, slack) & node.contents;
}

}  // namespace trilume
