#pragma once

// glTF has one index at each corner, where a mesh has one for each kind of value.

#include <cstdint>
#include <vector>

#include "core/span.h"
#include "io/mesh/gltf/write/primitives.h"

namespace trilume::gltf_writing {

/// Numbers a mesh's vertices. Each position becomes one for each distinct combination of texture
/// coordinates, normal and face colour at its corners, and at least one. They keep the positions'
/// order, so a mesh with no seams keeps its indices.
class Vertices {
 public:
  /// The context and the mesh are on the CPU.
  Vertices(Context& context, const ModelMesh& source, const std::vector<Primitive>& primitives);

  Index count() const { return count_; }
  /// Returns the vertices at a primitive's corners, or null if they are all in order.
  const std::int32_t* indices(const Primitive& primitive) const;

  Index position(Index vertex) const {
    return positions_.empty() ? vertex : positions_.data()[vertex];
  }
  /// These return a row of the mesh's arrays, or a negative number for none.
  Index uv_row(Index vertex) const { return row(vertex, uv_keys_, mesh_.uvs.size()); }
  Index normal_row(Index vertex) const { return row(vertex, normal_keys_, normals_.size()); }
  Index triangle(Index vertex) const { return corner(vertex) < 0 ? -1 : corner(vertex) / 3; }

  /// Returns a vertex's normal, or else that of its triangle, or else zero.
  Vec3f normal(Index vertex) const {
    const Index own = normal_row(vertex);
    return own >= 0 && is_usable(normals_[own]) ? normals_[own] : face_normal(vertex);
  }

 private:
  Index corner(Index vertex) const {
    return corners_.empty() ? -1 : corners_.data()[vertex] - Index{1};
  }
  Index row(Index vertex, Span<const std::int32_t> keys, Index rows) const {
    if (corner(vertex) >= 0) return keys.empty() ? -1 : keys[corner(vertex)];
    return position(vertex) < rows ? position(vertex) : -1;
  }
  Vec3f face_normal(Index vertex) const;

  void choose_normals(Context& context, const ModelMesh& source,
                      const std::vector<Primitive>& primitives);
  bool shares_indices(const std::vector<Primitive>& primitives) const;
  Buffer<std::uint32_t> first_equal_vertices(Context& context) const;
  void split_seams(Context& context);

  const Mesh& mesh_;
  Index count_;
  Span<const Vec3f> normals_;
  /// The rows of each corner. A corner that takes its triangle's normal has -2 - the triangle.
  Span<const std::int32_t> uv_keys_;
  Span<const std::int32_t> normal_keys_;
  Buffer<Vec3f> made_normals_;
  Buffer<std::uint32_t> made_normal_keys_;

  // These are empty where the mesh's own arrays serve.
  Buffer<std::int32_t> positions_;
  /// One more than the first corner of each vertex, or 0 if no triangle uses it.
  Buffer<std::uint32_t> corners_;
  Buffer<std::uint32_t> triangle_indices_;
  Buffer<std::int32_t> segment_indices_;
  Buffer<std::int32_t> point_indices_;
};

/// The vertices of one or more primitives, which share their accessors.
struct VertexSet {
  /// The set is the vertices from `first` on, unless they are `listed`.
  Index first = 0;
  Index count = 0;
  Buffer<std::int32_t> listed;
  /// The indices into `listed` at the corners of the set's one primitive.
  Buffer<std::int32_t> indices;

  Index operator[](Index i) const { return listed.empty() ? first + i : listed.data()[i]; }
};

struct VertexSets {
  std::vector<VertexSet> sets;
  /// The index of each primitive's set.
  std::vector<std::size_t> of_primitive;
  /// Whether some position that no element uses is in no set.
  bool drops_positions = false;
};

/// Gives a range of the vertices to each primitive, or to a few whose ranges overlap. Where many
/// do, each gets a list of its own vertices, because other programs copy a set for each primitive.
VertexSets share_vertices(Context& context, const Vertices& vertices,
                          const std::vector<Primitive>& primitives);

}  // namespace trilume::gltf_writing
