#include "trilume/render/ray_bundle.h"

#include "core/parallel/parallel.h"
#include "core/require.h"
#include "render/camera/frame.h"
#include "render/camera/ray_bundle_kernels.h"

namespace trilume {
namespace {

RayBundle allocate_bundle(Context& context, int width, Index height) {
  return {{context, width * height}, {context, width * height}, width, {context, width * height}};
}

BundleView view_of(RayBundle& bundle) {
  return {bundle.origins,
          {bundle.directions, bundle.direction_residuals},
          static_cast<std::uint32_t>(bundle.image_width)};
}

/// The results are exact at multiples of 90 degrees.
Vec2<double> cosine_and_sine(double degrees) {
  const Vec3d turned = transform_vector(Matrix4::rotation({0, 0, degrees}), {1, 0, 0});
  return {turned.x, turned.y};
}

void require_lidar(const Lidar& lidar) {
  constexpr Index max_rays = Index{1} << 30;
  const Index beams = std::ssize(lidar.elevations);
  require(beams >= 1, "lidar_rays: there are no elevations");
  for (Index beam = 0; beam < beams; ++beam) {
    require(std::fabs(lidar.elevations[beam]) <= 90,
            "lidar_rays: row {} of elevations is {}, which is not from -90 to 90 degrees", beam,
            lidar.elevations[beam]);
  }
  require(lidar.azimuth_steps >= 1 && lidar.azimuth_steps <= max_rays / beams,
          "lidar_rays: with {} beams, azimuth_steps must be from 1 to {}, not {}", beams,
          max_rays / beams, lidar.azimuth_steps);
  require(std::isfinite(lidar.azimuth_start + lidar.azimuth_sweep * lidar.azimuth_steps),
          "lidar_rays: azimuth_start and azimuth_sweep must be finite");
  require(is_rigid(lidar.sensor_to_world),
          "lidar_rays: sensor_to_world is not a rotation and a translation");
}

void move_bundle(Context& context, const Matrix4& matrix, RayBundle& bundle,
                 std::string_view function) {
  require_on_device(context, bundle.origins, function, "the bundle");
  require_on_device(context, bundle.directions, function, "the bundle");
  require(bundle.origins.size() == bundle.directions.size(),
          "{}: the bundle has {} origins, but {} directions", function, bundle.origins.size(),
          bundle.directions.size());
  RowCheck{context, function, "origins", bundle.size()}.require_all_or_none(
      bundle.direction_residuals.view(), "direction_residuals");
  require(is_finite(matrix), "{}: the movement is not finite", function);
  require(is_affine(matrix), "{}: the matrix's last row must be 0, 0, 0, 1", function);
  require(!is_singular(matrix), "{}: the matrix is singular", function);
  const auto move = Affine<double>::from(matrix);
  const bool only_shifts = matrix == Matrix4::translation(move.offset);
  for_each(
      context, bundle.size(),
      MoveRays{move, bundle.origins, only_shifts ? DirectionArrays{} : view_of(bundle).directions});
}

}  // namespace

std::vector<double> even_elevations(double first, double last, int beams) {
  require(beams >= 1, "even_elevations: beams cannot be {}", beams);
  std::vector<double> elevations(beams);
  for (int beam = 0; beam < beams; ++beam)
    elevations[beam] = std::lerp(first, last, beams == 1 ? 0.5 : beam / (beams - 1.0));
  return elevations;
}

RayBundle pinhole_rays(Context& context, const Camera& camera) {
  require_camera(camera, "pinhole_rays");
  RayBundle bundle = allocate_bundle(context, camera.width, camera.height);
  const Matrix4 pixel_to_world = affine_inverse(camera.world_to_camera) * pixel_to_camera(camera);
  for_each(context, bundle.size(),
           MakePinholeRays{camera.eye(), make_lens(camera, camera.eye()),
                           Affine<double>::from(pixel_to_world), view_of(bundle)});
  return bundle;
}

RayBundle orthographic_rays(Context& context, const OrthographicCamera& camera) {
  require_camera({.width = camera.width,
                  .height = camera.height,
                  .fx = 1,
                  .fy = 1,
                  .world_to_camera = camera.world_to_camera},
                 "orthographic_rays");
  const double step = camera.pixel_size;
  require(step > 0 && std::isfinite(step), "orthographic_rays: pixel_size cannot be {}", step);
  const Matrix4 to_world =
      affine_inverse(camera.world_to_camera) * Matrix4::scaling({step, step, 1}) *
      Matrix4::translation({(1 - camera.width) / 2.0, (1 - camera.height) / 2.0, 0});
  RayBundle bundle = allocate_bundle(context, camera.width, camera.height);
  for_each(context, bundle.size(),
           MakeParallelRays{Affine<double>::from(to_world), transform_vector(to_world, {0, 0, 1}),
                            view_of(bundle)});
  return bundle;
}

RayBundle lidar_rays(Context& context, const Lidar& lidar) {
  require_lidar(lidar);
  const Index beams = std::ssize(lidar.elevations);
  std::vector<Vec2<double>> host_angles;
  host_angles.reserve(beams + lidar.azimuth_steps);
  for (const double elevation : lidar.elevations) host_angles.push_back(cosine_and_sine(elevation));
  for (int step = 0; step < lidar.azimuth_steps; ++step) {
    host_angles.push_back(
        cosine_and_sine(lidar.azimuth_start + lidar.azimuth_sweep * step / lidar.azimuth_steps));
  }
  const Buffer<Vec2<double>> angles = to_device(context, host_angles);
  RayBundle bundle = allocate_bundle(context, lidar.azimuth_steps, beams);
  for_each(
      context, bundle.size(),
      MakeLidarRays{Affine<double>::from(lidar.sensor_to_world), angles.view().subview(0, beams),
                    angles.view().subview(beams, lidar.azimuth_steps), view_of(bundle)});
  return bundle;
}

void transform(Context& context, const Matrix4& matrix, RayBundle& bundle) {
  move_bundle(context, matrix, bundle, "transform");
}

void translate(Context& context, Vec3d offset, RayBundle& bundle) {
  move_bundle(context, Matrix4::translation(offset), bundle, "translate");
}

void rotate(Context& context, Vec3d degrees, RayBundle& bundle) {
  move_bundle(context, Matrix4::rotation(degrees), bundle, "rotate");
}

void rotate_about(Context& context, Vec3d center, Vec3d degrees, RayBundle& bundle) {
  move_bundle(
      context,
      Matrix4::translation(center) * Matrix4::rotation(degrees) * Matrix4::translation(-center),
      bundle, "rotate_about");
}

}  // namespace trilume
