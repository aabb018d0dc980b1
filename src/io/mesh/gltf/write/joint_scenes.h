#pragma once

#include <optional>

#include "trilume/model/model.h"

namespace trilume::gltf_writing {

/// glTF wants a skin's joints in every scene that has a node with that skin. Returns a model that
/// shows the same and has them there, once their trees have a common root, or nothing if this one
/// does.
///
/// A tree of nodes joins a scene if it holds nothing to be seen. From any other, the joints and
/// their ancestors are copied, with their animations.
std::optional<Model> with_joints_in_scenes(const Model& model);

}  // namespace trilume::gltf_writing
