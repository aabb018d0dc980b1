#include "render/camera/viewpoint.h"

#include <algorithm>
#include <cmath>

#include "render/camera/frame.h"
#include "spatial/scene_state.h"

namespace trilume {
namespace {

/// Whether a sphere, in the camera's frame, may reach into the camera's frustum.
bool may_be_seen(const Camera& camera, const ExactSphere& sphere) {
  const Vec3d center = sphere.center;
  const auto is_between = [&](double across, double focal, double principal, int pixels) {
    const double low = (-1 - principal) / focal;
    const double high = (pixels - principal) / focal;
    return across - low * center.z >= -sphere.radius * std::hypot(1, low) &&
           across - high * center.z <= sphere.radius * std::hypot(1, high);
  };
  return center.z >= -sphere.radius && is_between(center.x, camera.fx, camera.cx, camera.width) &&
         is_between(center.y, camera.fy, camera.cy, camera.height);
}

/// Returns the depth of a plane that is just before all that the camera sees, or 0 when its rays
/// can start at the eye.
double near_plane_depth(Context& context, const Layout& layout, const Camera& camera) {
  // Up to this focal length, float32 moves a ray by less than a hundredth of a pixel.
  constexpr double max_plain_focal_length = 1 << 16;
  if (std::max(camera.fx, camera.fy) <= max_plain_focal_length) return 0;
  double depth = INFINITY;
  const auto add = [&](Vec3d center, double radius) {
    const ExactSphere seen{transform_point(camera.world_to_camera, center + layout.origin), radius};
    if (may_be_seen(camera, seen)) depth = std::min(depth, seen.center.z - 2 * radius);
  };
  if (layout.has_far_instances) {
    for (const InstanceFrame& frame : to_host(context, layout.frames))
      add(frame.offset + frame.sphere.center, frame.sphere.radius);
  } else {
    add(layout.sphere.center, layout.sphere.radius);
  }
  return std::isfinite(depth) ? std::max(depth, 0.0) : 0;
}

}  // namespace

Viewpoint::Viewpoint(Context& context, const Scene& scene, const Camera& camera)
    : scene_layout_(&scene.state()) {
  const detail::SceneState& state = scene.state();
  const double depth = near_plane_depth(context, state, camera);
  const Vec2<double> middle{(camera.width - 1) / 2.0, (camera.height - 1) / 2.0};
  const Matrix4 pixel_to_world = affine_inverse(camera.world_to_camera) * pixel_to_camera(camera);
  const Vec3d start =
      camera.eye() + transform_vector(pixel_to_world, {middle.x, middle.y, 1}) * depth;
  if (state.has_far_instances)
    own_layout_ = lay_out(context, state.meshes, state.bvhs, state.instances, start);
  rays_ = {make_lens(camera, layout().origin),
           {static_cast<float>(middle.x), static_cast<float>(middle.y)},
           depth};
  if (depth != 0) rays_.lens.eye = cast<float>(start - layout().origin);
}

}  // namespace trilume
