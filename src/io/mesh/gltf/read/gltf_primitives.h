#pragma once

#include <array>
#include <map>
#include <vector>

#include "trilume/mesh/material.h"

#include "io/mesh/gltf/read/gltf_draco.h"

namespace trilume {

/// The accessors of a run of a mesh's vertices. They all have the count of `positions`.
struct GltfVertices {
  struct Influences {
    GltfAccessor joints;
    GltfAccessor weights;
  };
  /// A morph target's positions, normals and tangents.
  using Target = std::array<std::optional<GltfAccessor>, 3>;

  GltfAccessor positions;
  /// The index of the first of them in the mesh.
  Index first = 0;
  std::optional<GltfAccessor> normals, tangents, colors;
  /// The keys are the numbers of the sets.
  std::map<int, GltfAccessor> uvs;
  std::vector<Influences> influences;
  std::vector<Target> targets;
  /// The application's own attributes, by their names without the underscore.
  std::map<std::string, GltfAccessor> custom;

  Index count() const { return positions.count; }
};

/// These have glTF's numbers.
enum class GltfMode : std::uint8_t {
  points,
  lines,
  line_loop,
  line_strip,
  triangles,
  triangle_strip,
  triangle_fan
};

struct GltfPrimitive {
  GltfValue source;
  GltfMode mode = GltfMode::triangles;
  /// An index into the runs of vertices.
  std::size_t vertices = 0;
  /// Without these, the corners are the vertices in order.
  std::optional<GltfAccessor> indices;
  Index corners = 0;
  std::int32_t material = -1;

  bool has_triangles() const { return mode >= GltfMode::triangles; }
  /// The number of points, segments or triangles that the corners make.
  Index elements() const;
};

/// Where the data of a mesh is.
struct GltfMeshLayout {
  std::vector<GltfVertices> vertices;
  std::vector<GltfPrimitive> primitives;

  Index vertex_count() const {
    return vertices.empty() ? 0 : vertices.back().first + vertices.back().count();
  }
};

/// Finds and checks the accessors of a mesh's primitives. Primitives share a run of vertices if
/// they have the same accessors, and their base colours' textures have the same transform.
GltfMeshLayout find_mesh_layout(GltfDocument& document, GltfBuffers& buffers,
                                const DracoPrimitives& draco,
                                const std::vector<Material>& materials, const GltfValue& mesh);

}  // namespace trilume
