#pragma once

#include <optional>

#include "trilume/render/camera.h"

#include "render/camera/camera_rays.h"
#include "spatial/build/scene_bvh.h"

namespace trilume {

/// A camera and a scene, in float32 coordinates that keep the detail of what the camera sees. A
/// scene whose instances lie far apart is laid out again round the start of the rays, which is
/// known as camera-relative rendering.
class Viewpoint {
 public:
  /// The scene must outlive this object.
  Viewpoint(Context& context, const Scene& scene, const Camera& camera);

  const CameraRays& rays() const { return rays_; }
  const Layout& layout() const { return own_layout_ ? *own_layout_ : *scene_layout_; }

  /// Returns a view of surfaces or materials, with the placements of `layout`.
  template <class View>
  View placed(View view) const {
    view.placements = layout().placements;
    return view;
  }

 private:
  const Layout* scene_layout_;
  std::optional<Layout> own_layout_;
  CameraRays rays_;
};

}  // namespace trilume
