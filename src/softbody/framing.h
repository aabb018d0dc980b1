#pragma once

#include "trilume/render/camera.h"
#include "trilume/softbody/world.h"

namespace trilume::softbody {

/// The camera that shows the obstacles, and the bodies wherever they are likely to go, as far as
/// the options leave that open.
Camera frame_world(Context& context, const World& world, const CameraOptions& options);

}  // namespace trilume::softbody
