// Cameras that are far from what they see, and scenes whose instances lie far apart.

#include <algorithm>

#include "trilume/render/ray_bundle.h"
#include "trilume/render/render.h"

#include "support/device_test.h"
#include "support/shapes.h"

namespace trilume {
namespace {

class DistantView : public DeviceTest {
 protected:
  static constexpr int side = 32;
  static constexpr double pixel_size = 0.1;

  Scene spheres_at(const std::vector<Vec3d>& centers) {
    std::vector<Instance> instances;
    instances.reserve(centers.size());
    for (const Vec3d center : centers) instances.push_back({0, Matrix4::translation(center)});
    return {context(), {std::make_shared<Mesh>(sphere(16).on(context()))}, instances};
  }

  /// Makes a camera whose pixels are `pixel_size` wide at `center`, which is `range` away.
  Camera camera_for(const Scene& scene, Vec3d center, double range) {
    Camera camera = make_camera(context(), scene,
                                {.width = side,
                                 .height = side,
                                 .eye = center + Vec3d{2, -6, 3} * (range / 7),
                                 .look_at = center});
    camera.fx = camera.fy = range / pixel_size;
    return camera;
  }

  /// Expects the disc of a unit sphere, which is `range` away.
  static void expect_disc(const std::vector<float>& depth, double range) {
    for (int y = 0; y < side; ++y) {
      for (int x = 0; x < side; ++x) {
        const double radius = std::hypot(x - (side - 1) / 2.0, y - (side - 1) / 2.0) * pixel_size;
        const float found = depth[y * side + x];
        if (radius > 1.001) {
          ASSERT_EQ(found, INFINITY) << x << ", " << y;
        } else if (radius < 0.98) {
          ASSERT_NEAR(found, range - std::sqrt(1 - radius * radius), 0.05 + 1e-7 * range);
        }
      }
    }
  }

  void expect_alike(const Rendering& a, const Rendering& b) {
    const auto first = download(a.color.values());
    const auto second = download(b.color.values());
    double sum = 0;
    for (std::size_t i = 0; i < first.size(); ++i) sum += std::abs(first[i] - second[i]);
    EXPECT_LT(sum / static_cast<double>(first.size()), 0.2);
  }
};

TEST_P(DistantView, ATelephotoLensSeesTheModel) {
  const Scene scene = spheres_at({{}});
  const Rendering near = render(context(), scene, camera_for(scene, {}, 3e3));
  for (const double range : {1e5, 1e7, 1e11}) {
    SCOPED_TRACE(range);
    const Camera camera = camera_for(scene, {}, range);
    const Rendering far = render(context(), scene, camera, {.depth = true});
    expect_disc(download(far.depth.values()), range);
    expect_alike(far, near);
    expect_disc(download(raycast(context(), scene, pinhole_rays(context(), camera)).t), range);
  }
}

TEST_P(DistantView, ParallelRaysKeepTheirAimWhenTheyAreTurned) {
  const Scene scene = spheres_at({{}});
  RayBundle rays = orthographic_rays(
      context(), {side, side, pixel_size, camera_for(scene, {}, 1e8).world_to_camera});
  expect_disc(download(raycast(context(), scene, rays).t), 1e8);
  rotate(context(), {10, 20, 30}, rays);
  expect_disc(download(raycast(context(), scene, rays).t), 1e8);
}

TEST_P(DistantView, AnInstanceFarFromTheOthersKeepsItsDetail) {
  const Vec3d center{5e6 + 0.1, 4e7 + 0.2, 0.3};
  const Scene scene = spheres_at({{}, center});
  const Scene alone = spheres_at({{}});
  const RenderOptions options{.depth = true, .shadows = false};
  for (const double range : {100.0, 1e7}) {
    const Rendering far = render(context(), scene, camera_for(scene, center, range), options);
    expect_disc(download(far.depth.values()), range);
    expect_alike(far, render(context(), alone, camera_for(alone, {}, range), options));
  }
}

TRILUME_ON_EACH_DEVICE(DistantView);

}  // namespace
}  // namespace trilume
