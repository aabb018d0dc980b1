#pragma once

// The conservative slab test (Kay and Kajiya 1986, "Ray Tracing Complex Scenes") of a ray against
// the eight boxes of a node. Along each axis the ray is between a box's planes from t_near to
// t_far, where t = (plane - origin) / direction. It hits the box if
//
//     max(t_near.x, t_near.y, t_near.z, 0) <= min(t_far.x, t_far.y, t_far.z, t_max).
//
// "spatial/ray/ray.h" says why the boxes are padded.

#include "core/cpu/features.h"
#include "spatial/ray/ray.h"
#include "spatial/wide_node.h"

#if TRILUME_HAS_AVX2_PATH
#include <array>

#include <immintrin.h>
#endif

namespace trilume {
namespace detail {

/// Returns a negative number when the three slabs' intervals have nothing in common from 0 to
/// `limit`.
TRILUME_INLINE float overlap(Vec3f near, Vec3f far, float limit) {
#ifdef __CUDA_ARCH__
  // Floats that are not negative order as their bits do, and integers have three-way minima.
  const auto bits = [](float value) { return __float_as_int(value); };
  return __int_as_float(min(__vimin3_s32(bits(far.x), bits(far.y), bits(far.z)), bits(limit))) -
         __int_as_float(__vimax3_s32_relu(bits(near.x), bits(near.y), bits(near.z)));
#else
  return minimum(minimum(far.x, far.y), minimum(far.z, limit)) - maximum(max_component(near), 0.0f);
#endif
}

TRILUME_INLINE std::uint32_t intersect_slots_scalar(const WideNode& node, const PreparedRay& ray,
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

  const ByteDecoder decode(node);
  std::uint32_t missed = 0;
  TRILUME_UNROLL
  for (int slot = WideNode::slots - 1; slot >= 0; --slot) {
    Vec3f near{};
    Vec3f far{};
    TRILUME_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const bool down = ray.inverse[axis] < 0;
      const std::uint32_t low = node.low[axis][slot / 4];
      const std::uint32_t high = node.high[axis][slot / 4];
      near.set(axis, std::fma(decode(down ? high : low, slot % 4), slope[axis], near_offset[axis]));
      far.set(axis, std::fma(decode(down ? low : high, slot % 4), slope[axis], far_offset[axis]));
    }
    missed = append_sign(missed, overlap(near, far, limit));
  }
  return (0xFFU - missed) * WideNode::every_byte;
}

#if TRILUME_HAS_AVX2_PATH

/// One bound of a beam of rays in one octant: along each axis, the origin and inverse direction
/// with which a plane is met soonest, or latest. `in_both_halves` gives the layout.
struct BeamBound {
  __m256 origin;
  __m256 inverse;
};

/// Loads the three floats at `vector`, and a zero, into each 128-bit half, because shuffles within
/// a half are the fast ones.
TRILUME_AVX2 inline __m256 in_both_halves(const void* vector) {
  return _mm256_blend_ps(_mm256_broadcast_ps(static_cast<const __m128*>(vector)),
                         _mm256_setzero_ps(), 0x88);
}

TRILUME_AVX2 inline __m256 bytes_as_floats(const void* bytes) {
  return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadu_si64(bytes)));
}

/// For each octant and axis, the byte offset in a node of the planes that such a ray meets first.
inline constexpr auto plane_offsets = [] {
  std::array<std::array<std::uint8_t, 4>, 8> offsets{};
  for (std::size_t octant = 0; octant < 8; ++octant) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      offsets[octant][axis] =
          (octant >> axis & 1U ? offsetof(WideNode, high) : offsetof(WideNode, low)) +
          axis * WideNode::slots;
    }
  }
  return offsets;
}();

/// Returns the t at which the ray meets each of one axis's eight quantised planes, at `bytes`.
template <int axis>
TRILUME_AVX2 inline __m256 intersect_planes(const char* bytes, __m256 slopes, __m256 offsets) {
  return _mm256_fmadd_ps(bytes_as_floats(bytes), _mm256_permute_ps(slopes, axis * 0x55),
                         _mm256_permute_ps(offsets, axis * 0x55));
}

TRILUME_AVX2 inline std::uint32_t intersect_slots_avx2(const WideNode& node,
                                                       const BeamBound& soonest,
                                                       const BeamBound& latest,
                                                       std::uint32_t octant, float limit,
                                                       float slack) {
  const __m256 sign = _mm256_set1_ps(-0.0f);
  const __m256 corner = in_both_halves(&node);
  const __m256i exponents = _mm256_cvtepu8_epi32(_mm_set1_epi32(static_cast<int>(node.exponents)));
  const __m256 step = _mm256_castsi256_ps(
      _mm256_slli_epi32(_mm256_subs_epu16(exponents, _mm256_set1_epi32(WideNode::step_shift)), 23));
  const __m256 near_gap = corner - soonest.origin;
  const __m256 far_gap = corner - latest.origin;
  __m256 gap = _mm256_andnot_ps(sign, near_gap);
  if (&soonest != &latest) gap = _mm256_max_ps(gap, _mm256_andnot_ps(sign, far_gap));
  const __m256 padding = _mm256_max_ps(_mm256_max_ps(gap, _mm256_permute_ps(gap, 0x09)),
                                       _mm256_permute_ps(gap, 0x12)) +
                         node.reach;
  const __m256 near_slope = step * soonest.inverse;
  const __m256 far_slope = step * latest.inverse;
  const __m256 near_offset = _mm256_fnmadd_ps(
      padding, _mm256_andnot_ps(sign, soonest.inverse) * slack, near_gap * soonest.inverse);
  const __m256 far_offset = _mm256_fmadd_ps(padding, _mm256_andnot_ps(sign, latest.inverse) * slack,
                                            far_gap * latest.inverse);

  const auto planes = [&](int axis, std::uint32_t side) {
    return reinterpret_cast<const char*>(&node) + plane_offsets[side][axis];
  };
  const __m256 near =
      _mm256_max_ps(_mm256_max_ps(intersect_planes<0>(planes(0, octant), near_slope, near_offset),
                                  _mm256_setzero_ps()),
                    _mm256_max_ps(intersect_planes<1>(planes(1, octant), near_slope, near_offset),
                                  intersect_planes<2>(planes(2, octant), near_slope, near_offset)));
  const __m256 far = _mm256_min_ps(
      _mm256_min_ps(intersect_planes<0>(planes(0, 7 - octant), far_slope, far_offset),
                    _mm256_set1_ps(limit)),
      _mm256_min_ps(intersect_planes<1>(planes(1, 7 - octant), far_slope, far_offset),
                    intersect_planes<2>(planes(2, 7 - octant), far_slope, far_offset)));
  return _mm256_movemask_ps(_mm256_cmp_ps(near, far, _CMP_LE_OQ)) * WideNode::every_byte;
}

TRILUME_AVX2 inline std::uint32_t intersect_slots_avx2(const WideNode& node, const PreparedRay& ray,
                                                       float limit, float slack) {
  const BeamBound edge{in_both_halves(&ray.origin), in_both_halves(&ray.inverse)};
  return intersect_slots_avx2(node, edge, edge, ray.octant, limit, slack);
}

#endif

}  // namespace detail

/// Returns the bits of `node.contents` whose padded boxes the ray may hit between 0 and `t_max`.
TRILUME_INLINE std::uint32_t intersect_slots(const WideNode& node, const PreparedRay& ray,
                                             float t_max, float slack) {
  const float limit = std::fabs(t_max * ray.t_scale);
#if TRILUME_HAS_AVX2_PATH
  if (cpu_has_avx2()) return detail::intersect_slots_avx2(node, ray, limit, slack) & node.contents;
#endif
  return detail::intersect_slots_scalar(node, ray, limit, slack) & node.contents;
}

}  // namespace trilume
