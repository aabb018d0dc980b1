#pragma once

#include <vector>

#include "trilume/render/render.h"

#include "render/integrator/surface.h"
#include "render/material/material_set.h"

namespace trilume {

/// Fills `pictures` with the colour picture of each camera in turn. The arguments have been
/// checked.
void draw_pictures(Context& context, const Scene& scene, const Surfaces& surfaces,
                   const MaterialSet& materials, const std::vector<Camera>& cameras,
                   const RenderOptions& options, Image<std::uint8_t>& pictures);

}  // namespace trilume
