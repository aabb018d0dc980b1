#pragma once

// A triangle's points and normal, for kernel bodies.

#include "trilume/core/box.h"

#include "core/math/bits.h"
#include "core/span.h"

namespace trilume {

template <class T>
struct Corners {
  Vec3<T> a, b, c;

  TRILUME_INLINE Corners<double> widened() const {
    return {cast<double>(a), cast<double>(b), cast<double>(c)};
  }

  /// Returns the vector along the normal whose length is twice the area.
  TRILUME_INLINE Vec3<T> area_vector() const { return cross(b - a, c - a); }
};

/// Gathers a triangle's corners as `T`. In float64, products of four float32 coordinates neither
/// overflow nor underflow.
template <class T>
TRILUME_INLINE Corners<T> corners_of(Span<const Vec3f> positions, Vec3i triangle) {
  return {cast<T>(positions[triangle.x]), cast<T>(positions[triangle.y]),
          cast<T>(positions[triangle.z])};
}

/// Returns the indices of the ends of side `i % 3` of triangle `i / 3`.
TRILUME_INLINE Vec2i side_of(Span<const Vec3i> triangles, Index i) {
  const auto side = static_cast<std::uint32_t>(i);  // 64-bit division is slow on a GPU
  const auto* corners = reinterpret_cast<const std::int32_t*>(triangles.data());
  return {corners[side], corners[side % 3 == 2 ? side - 2 : side + 1]};
}

/// Returns a triangle's bounding box. Adding zero turns -0 into 0, so that the order of merging
/// boxes cannot matter.
TRILUME_INLINE Box3f box_of(const Corners<float>& p) {
  return {minimum(p.a, minimum(p.b, p.c)) + Vec3f{}, maximum(p.a, maximum(p.b, p.c)) + Vec3f{}};
}

/// Normalises a vector whose squares may be out of range. It returns zero for one that is not
/// finite.
TRILUME_INLINE Vec3f safely_normalized(Vec3f v) {
  const float largest = max_component(absolute(v));
  return is_finite(v) && largest > 0 ? normalized(v / largest) : Vec3f{};
}

/// A point's bits, with -0 as 0, so that equal points have equal keys.
TRILUME_INLINE Vec3<std::uint32_t> point_key(Vec3f point) {
  const auto bits = [](float value) { return value == 0 ? 0 : bit_cast<std::uint32_t>(value); };
  return {bits(point.x), bits(point.y), bits(point.z)};
}

TRILUME_INLINE std::uint64_t hash_key(Vec3<std::uint32_t> key, std::uint64_t seed = 0) {
  return mix_bits(mix_bits((std::uint64_t{key.x} << 32 | key.y) + seed) + key.z);
}

}  // namespace trilume
