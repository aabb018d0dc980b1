#pragma once

#include <vector>

#include "trilume/render/camera.h"
#include "trilume/spatial/raycast.h"

namespace trilume {

/// A sensor's rays, which are made and moved on the device:
///
///     RayBundle rays = lidar_rays(context, {.elevations = even_elevations(-25, 15, 64)});
///     translate(context, {0, 0, 1.8}, rays);
///     const Hits hits = raycast(context, scene, rays);
struct RayBundle {
  /// The origins are in the coordinates of the scene's files.
  Buffer<Vec3d> origins;
  Buffer<Vec3f> directions;
  /// The rays are the rows of a picture this wide.
  int image_width = 0;
  /// What rounding to float32 has taken from each direction, which matters for a sensor that is far
  /// from what it sees. It may be empty.
  Buffer<Vec3f> direction_residuals;

  Index size() const { return origins.size(); }

  /// Views the bundle as rays, for `raycast` and its relatives, or for setting an interval.
  operator Rays64() const {
    return {.origins = origins,
            .directions = directions,
            .image_width = image_width,
            .direction_residuals = direction_residuals};
  }
};

/// A camera whose rays are parallel. Its frame is a `Camera`'s, and its rays start on the plane
/// z = 0, with the middle of the picture at the origin.
struct OrthographicCamera {
  int width = 0;
  int height = 0;
  /// The distance between neighbouring rays.
  double pixel_size = 0;
  /// The pose must be a rotation and a translation.
  Matrix4 world_to_camera;
};

/// A spinning lidar. Its frame has x forward, y left and z up, along the axis of spin. Angles are
/// in degrees.
struct Lidar {
  /// Each beam's angle above the plane z = 0, from -90 to 90.
  std::vector<double> elevations;
  /// Step j has the azimuth `azimuth_start + azimuth_sweep * j / azimuth_steps`, from x toward y.
  /// A negative sweep spins clockwise.
  int azimuth_steps = 1024;
  double azimuth_start = 0;
  double azimuth_sweep = 360;
  /// The pose must be a rotation and a translation.
  Matrix4 sensor_to_world;
};

/// Returns evenly spaced elevations from `first` to `last`, both included. A single beam lies in
/// the middle.
std::vector<double> even_elevations(double first, double last, int beams);

// These three throw ArgumentError for an impossible sensor.

/// Makes the rays of `render`'s maps, through the pixels' centres and top row first. A hit's t is
/// its depth.
RayBundle pinhole_rays(Context& context, const Camera& camera);
/// Makes one ray for each pixel, top row first. A hit's t is its depth.
RayBundle orthographic_rays(Context& context, const OrthographicCamera& camera);
/// Makes a row of rays for each beam, and a column for each step. A hit's t is its range.
RayBundle lidar_rays(Context& context, const Lidar& lidar);

// These move a bundle in place. They allocate nothing and wait for nothing.

/// The matrix must be affine, and not singular.
void transform(Context& context, const Matrix4& matrix, RayBundle& bundle);
void translate(Context& context, Vec3d offset, RayBundle& bundle);
/// These rotate by `degrees` about x, then y, then z. The pivot is the origin, or `center`.
void rotate(Context& context, Vec3d degrees, RayBundle& bundle);
void rotate_about(Context& context, Vec3d center, Vec3d degrees, RayBundle& bundle);

}  // namespace trilume
