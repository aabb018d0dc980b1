#pragma once

// A ray, and its tests against triangles and boxes.
//
// The triangle test alone decides what is hit. It is exact for a triangle whose corners have moved
// by a few rounding errors, and a shared corner moves alike in all its triangles, so no ray slips
// between them (Woop, Benthin and Wald 2013). The box test pads by more than those errors. A hit
// therefore never depends on the tree, and the two devices agree although their trees differ.

#include <cmath>
#include <cstdint>

#include "trilume/spatial/scene.h"

#include "core/bits.h"
#include "core/cpu_features.h"
#include "spatial/wide_node.h"

#if TRILUME_HAS_AVX2_PATH
#include <immintrin.h>
#endif

namespace trilume {

/// `origin + t * direction`, relative to the scene's origin. `t_min` cannot be negative.
struct Ray {
  Vec3f origin;
  Vec3f direction;
  float t_min = 0;
  float t_max = INFINITY;
};

TRILUME_INLINE bool can_hit(Vec3f origin, Vec3f direction) {
  constexpr auto limit = static_cast<float>(max_scene_coordinate);
  const Vec3f size = absolute(origin);
  return size.x <= limit && size.y <= limit && size.z <= limit && is_finite(direction) &&
         !(direction == Vec3f{});
}

/// Boxes are padded by this share of their distance: 32 rounding errors, where 12 can add up.
constexpr float box_slack = 0x1p-19f;

/// What the tests need of a ray for which `can_hit` holds.
struct PreparedRay {
  Vec3f origin;
  /// Of the direction scaled by a power of two to a length near 1, with no component quite zero.
  Vec3f inverse;
  /// Turns a t into that of the scaled direction.
  float t_scale;
  /// Bit k is set when the ray runs down axis k.
  std::uint32_t octant;
  int major_axis;
  float major_component;
  /// The other two components over the major one.
  Vec2f shear;

  TRILUME_INLINE PreparedRay(Vec3f from, Vec3f direction) : origin(from) {
    const Vec3f size = absolute(direction);
    major_axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
    major_component = direction[major_axis];
    const std::uint32_t exponent =
        minimum(maximum(bit_cast<std::uint32_t>(max_component(size)) >> 23, 1U), 253U);
    t_scale = bit_cast<float>(exponent << 23);
    const Vec3f scaled = direction * bit_cast<float>((254 - exponent) << 23);
    const auto invert = [](float d) { return 1 / (std::fabs(d) > 0x1p-50f ? d : 0x1p-50f); };
    inverse = {invert(scaled.x), invert(scaled.y), invert(scaled.z)};
    octant = (inverse.x < 0 ? 1U : 0U) | (inverse.y < 0 ? 2U : 0U) | (inverse.z < 0 ? 4U : 0U);
    const Vec3f turned = major_last(scaled);
    shear = {turned.x * inverse[major_axis], turned.y * inverse[major_axis]};
  }

  TRILUME_INLINE Vec3f major_last(Vec3f v) const {
    return {major_axis == 0 ? v.y : v.x, major_axis == 2 ? v.y : v.z, v[major_axis]};
  }

  /// Into the frame in which the ray runs from zero along z.
  TRILUME_INLINE Vec3f project(Vec3f point) const {
    const Vec3f p = major_last(point - origin);
    return {std::fma(-shear.x, p.z, p.x), std::fma(-shear.y, p.z, p.y), p.z};
  }
};

/// Whether the ray's line crosses the triangle, edges included; and if so, where.
TRILUME_INLINE bool cross_triangle(const PreparedRay& ray, Vec3f first, Vec3f second, Vec3f third,
                                   float& t, Vec2f& uv) {
  const Vec3f a = ray.project(first);
  const Vec3f b = ray.project(second);
  const Vec3f c = ray.project(third);
  const auto edge = [](auto p, auto q) { return p.x * q.y - p.y * q.x; };
  const auto signs_differ = [](auto u, auto v, auto w) {
    return minimum(u, minimum(v, w)) < 0 && maximum(u, maximum(v, w)) > 0;
  };
  // Rounding can turn a sign into zero but cannot flip it, so float32 settles nearly every miss.
  if (signs_differ(edge(b, c), edge(c, a), edge(a, b))) return false;

  const Vec3d exact_a = cast<double>(a);
  const Vec3d exact_b = cast<double>(b);
  const Vec3d exact_c = cast<double>(c);
  const double u = edge(exact_b, exact_c);
  const double v = edge(exact_c, exact_a);
  const double w = edge(exact_a, exact_b);
  const double sum = u + v + w;
  if (sum == 0 || ((u < 0 || v < 0 || w < 0) && (u > 0 || v > 0 || w > 0))) return false;
  const double per_t = 1 / (sum * ray.major_component);
  const double per_weight = per_t * ray.major_component;
  // Adding zero turns -0 into 0.
  t = static_cast<float>((u * exact_a.z + v * exact_b.z + w * exact_c.z) * per_t) + 0.0f;
  uv = {static_cast<float>(v * per_weight) + 0.0f, static_cast<float>(w * per_weight) + 0.0f};
  return true;
}

namespace detail {

/// Along each axis, the ray meets the plane of a decoded byte at `decoded * slope + offset`.
struct GridCrossing {
  float slope[3];
  float near_offset[3];
  float far_offset[3];

  TRILUME_INLINE GridCrossing(const WideNode& node, const PreparedRay& ray, float slack) {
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
  }
};

/// 1 + byte * 2^-15: on the GPU, moving a byte is much faster than converting it.
TRILUME_INLINE float decode_byte(std::uint32_t word, int byte) {
  constexpr std::uint32_t one = 0x3F800000;
#ifdef __CUDA_ARCH__
  return __uint_as_float(__byte_perm(word, one, 0x7604U | byte << 4));
#else
  return bit_cast<float>(one | (word >> (8 * byte) & 0xFFU) << 8);
#endif
}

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

TRILUME_INLINE std::uint32_t cross_slots_one_by_one(const WideNode& node, std::uint32_t octant,
                                                    const GridCrossing& grid, float limit) {
  std::uint32_t crossed = 0;
  TRILUME_UNROLL
  for (int slot = 0; slot < WideNode::slots; ++slot) {
    Vec3f near{};
    Vec3f far{};
    TRILUME_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const bool down = (octant >> axis & 1U) != 0;
      const std::uint32_t low = node.low[axis][slot / 4];
      const std::uint32_t high = node.high[axis][slot / 4];
      near.set(axis, std::fma(decode_byte(down ? high : low, slot % 4), grid.slope[axis],
                              grid.near_offset[axis]));
      far.set(axis, std::fma(decode_byte(down ? low : high, slot % 4), grid.slope[axis],
                             grid.far_offset[axis]));
    }
    if (slabs_overlap(near, far, limit)) crossed |= WideNode::every_byte << slot;
  }
  return crossed;
}

#if TRILUME_HAS_AVX2_PATH
TRILUME_AVX2 inline __m256 cross_planes(const std::uint32_t* bytes, float slope, float offset) {
  const __m256i whole = _mm256_cvtepu8_epi32(_mm_loadu_si64(bytes));
  const __m256 decoded =
      _mm256_or_ps(_mm256_castsi256_ps(_mm256_slli_epi32(whole, 8)), _mm256_set1_ps(1));
  return _mm256_fmadd_ps(decoded, _mm256_set1_ps(slope), _mm256_set1_ps(offset));
}

TRILUME_AVX2 inline std::uint32_t cross_slots_at_once(const WideNode& node, std::uint32_t octant,
                                                      const GridCrossing& grid, float limit) {
  __m256 near = _mm256_setzero_ps();
  __m256 far = _mm256_set1_ps(limit);
  for (int axis = 0; axis < 3; ++axis) {
    const bool down = (octant >> axis & 1U) != 0;
    near = _mm256_max_ps(near, cross_planes(down ? node.high[axis] : node.low[axis],
                                            grid.slope[axis], grid.near_offset[axis]));
    far = _mm256_min_ps(far, cross_planes(down ? node.low[axis] : node.high[axis], grid.slope[axis],
                                          grid.far_offset[axis]));
  }
  return _mm256_movemask_ps(_mm256_cmp_ps(near, far, _CMP_LE_OQ)) * WideNode::every_byte;
}
#endif

}  // namespace detail

/// The bits of `node.contents` whose padded boxes the ray may meet between 0 and `t_max`.
TRILUME_INLINE std::uint32_t cross_slots(const WideNode& node, const PreparedRay& ray, float t_max,
                                         float slack) {
  const detail::GridCrossing grid(node, ray, slack);
  const float limit = std::fabs(t_max * ray.t_scale);
#if TRILUME_HAS_AVX2_PATH
  if (cpu_has_avx2()) {
    return detail::cross_slots_at_once(node, ray.octant, grid, limit) & node.contents;
  }
#endif
  return detail::cross_slots_one_by_one(node, ray.octant, grid, limit) & node.contents;
}

}  // namespace trilume
