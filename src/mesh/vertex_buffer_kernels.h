#pragma once

#include "trilume/mesh/vertex_buffer.h"

#include "core/parallel/kernel.h"

namespace trilume {

/// An attribute of a mesh, with its index at each corner.
template <class T>
struct CornerAttribute {
  Span<const T> values;
  Span<const std::int32_t> indices;

  TRILUME_INLINE T at(Index corner) const {
    return indices.empty() || indices[corner] < 0 ? T{} : values[indices[corner]];
  }
};

struct GatherVertices {
  CornerAttribute<Vec3f> positions;
  CornerAttribute<Vec3f> normals;
  CornerAttribute<Vec2f> uvs;
  Span<const Vec3f> position_colors;
  Span<const std::uint32_t> ranks;
  /// On entry this holds each corner's first equal corner, and on return its vertex.
  Span<std::uint32_t> indices;
  Span<Vertex> vertices;
  Span<Vec3f> colors;

  TRILUME_HD void operator()(Index corner) const {
    const std::uint32_t first = indices[corner];
    const std::uint32_t vertex = ranks[first];
    indices[corner] = vertex;
    if (first != corner) return;
    vertices[vertex] = {positions.at(corner), normals.at(corner), uvs.at(corner)};
    if (!colors.empty()) colors[vertex] = position_colors[positions.indices[corner]];
  }
};
TRILUME_KERNEL(GatherVertices);

}  // namespace trilume
