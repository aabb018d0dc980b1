#pragma once

#include "trilume/render/camera.h"
#include "trilume/softbody/simulation.h"

namespace trilume::softbody {

/// Returns the camera that shows the obstacles, and the bodies wherever they are likely to go, as
/// far as the options leave that open.
Camera frame_motion(Context& context, const Simulation& simulation, const CameraOptions& options);

/// Does the same for bodies that stay where their surfaces are.
Camera frame_surfaces(Context& context, const World& world,
                      const std::vector<std::shared_ptr<const Mesh>>& surfaces,
                      const CameraOptions& options);

/// Returns whether the point falls within the picture.
bool is_in_view(const Camera& camera, Vec3d point);

}  // namespace trilume::softbody
