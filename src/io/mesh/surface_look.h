#pragma once

// What a material shows, for the writers whose formats cannot say it. Meshes are on the CPU.

#include <algorithm>
#include <cmath>
#include <vector>

#include "trilume/mesh/mesh.h"

#include "core/math/srgb.h"

namespace trilume {

/// Multiplies two sRGB colours in linear light.
inline Vec3f product_of_lights(Vec3f a, Vec3f b) {
  constexpr Vec3f white{1, 1, 1};
  if (a == white || b == white) return a == white ? b : a;
  const auto product = [&](int c) { return encode_srgb(decode_srgb(a[c]) * decode_srgb(b[c])); };
  return {product(0), product(1), product(2)};
}

/// Calls `visit(material, i)` for each of `count` elements, whose runs start at the member `first`.
template <class Run, class Visit>
void visit_runs(const std::vector<Run>& runs, Index Run::* first, Index count, const Visit& visit) {
  std::size_t next = 0;
  for (Index i = 0; i < count; ++i) {
    while (next < runs.size() && runs[next].*first <= i) ++next;
    visit(next == 0 ? -1 : runs[next - 1].material, i);
  }
}

/// Whether all the corners of a triangle have texture coordinates.
inline bool has_all_uvs(const Mesh& mesh, Index triangle) {
  if (mesh.uv_triangles.empty()) return false;
  const Vec3i corners = mesh.uv_triangles.data()[triangle];
  return std::min({corners.x, corners.y, corners.z}) >= 0;
}

/// Returns the set of texture coordinates that a mapping reads.
inline const Vec2f* uvs_of(const Mesh& mesh, const TextureMapping& mapping) {
  const bool is_extra = mapping.uv_set > 0 && mapping.uv_set <= std::ssize(mesh.extra_uvs);
  return (is_extra ? mesh.extra_uvs[mapping.uv_set - 1] : mesh.uvs).data();
}

inline bool moves_alike(const TextureMapping& a, const TextureMapping& b) {
  return a.scale == b.scale && a.offset == b.offset && a.rotation == b.rotation &&
         a.uv_set == b.uv_set;
}

inline Vec2f mapped(Vec2f uv, const TextureMapping& mapping) {
  const float u = uv.x * mapping.scale.x;
  const float v = uv.y * mapping.scale.y;
  const float cosine = std::cos(mapping.rotation);
  const float sine = std::sin(mapping.rotation);
  return {u * cosine - v * sine + mapping.offset.x, u * sine + v * cosine + mapping.offset.y};
}

}  // namespace trilume
