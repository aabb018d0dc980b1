#pragma once

#include "trilume/model/pose.h"
#include "trilume/pipeline/info.h"

namespace trilume {

/// Describes the flattened model without making it. Each mesh that `is_instanced` flags is checked
/// alone, and the others are checked together.
MeshInfo instanced_info(Context& context, const Model& model, const PlacedMeshes& placed,
                        const std::vector<bool>& is_instanced);

/// Sets the names of a mesh's objects, groups, materials and attributes.
void take_names(const Mesh& mesh, MeshInfo& info);

}  // namespace trilume
