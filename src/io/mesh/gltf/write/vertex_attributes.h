#pragma once

#include "io/mesh/gltf/write/document.h"
#include "io/mesh/gltf/write/vertices.h"

namespace trilume::gltf_writing {

/// The values that a set of vertices takes from a mesh. All of them outlast the writing.
struct VertexSource {
  const ModelMesh& model_mesh;
  /// The mesh's positions, relative to the origin that its nodes give it.
  Span<const Vec3f> positions;
  const Vertices& vertices;
  const VertexSet& set;
};

/// Adds the accessors of a set of vertices. Returns a primitive that has only its `attributes` and
/// its morph `targets`.
Json add_vertex_attributes(Document& document, const VertexSource& source, OptionalAttributes has);

}  // namespace trilume::gltf_writing
