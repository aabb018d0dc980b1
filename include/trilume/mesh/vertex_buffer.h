#pragma once

#include <cstdint>

#include "trilume/mesh/mesh.h"

namespace trilume {

/// An interleaved vertex of 32 bytes. A missing normal or texture coordinate is zero.
struct alignas(16) Vertex {
  /// The position is relative to the mesh's `origin`.
  Vec3f position;
  Vec3f normal;
  Vec2f uv;
};

/// A mesh as OpenGL and Vulkan draw it.
struct VertexBuffer {
  /// There is one vertex for each distinct (position, uv, normal) triple of indices, in order of
  /// first use.
  Buffer<Vertex> vertices;
  /// There is one colour for each vertex, or none when the mesh has no colours.
  Buffer<Vec3f> colors;
  /// There are three indices for each triangle.
  Buffer<std::uint32_t> indices;
};

VertexBuffer make_vertex_buffer(Context& context, const Mesh& mesh);

/// How many vertices `make_vertex_buffer` would make, without the memory for them.
Index count_vertices(Context& context, const Mesh& mesh);

}  // namespace trilume
