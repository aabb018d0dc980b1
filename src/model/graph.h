#pragma once

// Walks and checks a model's nodes, on the host.

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "trilume/model/model.h"

namespace trilume {

/// The part of `validate` that reads no array on a device, and leaves out the animations.
void require_structure(const Model& model, std::string_view function);
void require_animation(const Model& model, std::int32_t animation, std::string_view function);

/// Checks the arrays that change the shape of a mesh, which a skin of so many joints will pose.
/// With no joints, it checks their sizes alone.
void require_deformation(Context& context, const Model& model, std::int32_t mesh, Index joints,
                         std::string_view function);

/// Returns the nodes that are no node's child.
std::vector<std::int32_t> root_nodes(const Model& model);

/// Returns these nodes and all below them, depth first. No node may have two parents.
std::vector<std::int32_t> depth_first(const Model& model, const std::vector<std::int32_t>& roots);

/// Returns the nodes of the scene that is drawn, depth first.
std::vector<std::int32_t> scene_nodes(const Model& model);

/// Returns the length of a model's unit after a transform. A matrix that scales by that length
/// converts to metres, and any other keeps the unit.
std::optional<double> unit_after(const Matrix4& matrix, std::optional<double> meters_per_unit);

inline Matrix4 local_transform(const ModelNode& node) {
  return node.matrix ? *node.matrix : node.transform.matrix();
}

}  // namespace trilume
