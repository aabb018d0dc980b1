#pragma once

#include <span>

#include "trilume/model/pose.h"

namespace trilume {

/// Does what `flatten` does, with these of the placements that `place_meshes` gave.
Mesh merge_meshes(Context& context, const Model& model, const PlacedMeshes& placed,
                  std::span<const MeshPlacement> placements);

/// Whether a model is one mesh as it stands, as `make_model` makes it.
bool is_bare_mesh(const Model& model);

// These are the steps of `merge_meshes`.

/// Merges the arrays that are on the device.
Mesh merge_arrays(Context& context, const PlacedMeshes& placed,
                  std::span<const MeshPlacement> placements);

/// Applies the mapping of each base colour's texture to the texture coordinates of its triangles,
/// and changes the materials so that every texture stays where it was.
void apply_texture_mappings(Context& context, Mesh& mesh);

/// Whether a mesh shows all of its positions as points, without listing them.
inline bool has_implied_points(const Mesh& mesh) {
  return mesh.triangles.empty() && mesh.segments.empty() && mesh.points.empty();
}

}  // namespace trilume
