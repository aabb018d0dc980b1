#pragma once

#include <vector>

#include "trilume/model/model.h"
#include "trilume/spatial/scene.h"

namespace trilume {

/// Returns the box round all positions of a model's scene, as it is posed, without flattening it.
/// Past 2^30 positions in rotated instances, it may be a little too large.
Box3d bounds(Context& context, const Model& model);

/// Makes one scene of several models, with the instances of each in turn. The first gives its up.
Scene make_scene(Context& context, const std::vector<Model>& models);

}  // namespace trilume
