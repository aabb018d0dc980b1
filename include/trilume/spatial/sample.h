#pragma once

// Seeded random points. Sample i depends on the seed and on i, and not on the count, the threads
// or the device. Points are in the coordinates of the scene's files: `Real` is float or, for a
// scene whose origin is not zero, double.

#include <cstdint>

#include "trilume/spatial/distance.h"

namespace trilume {

struct SampleOptions {
  /// The three sampling functions draw independent numbers from one seed.
  std::uint64_t seed = 0;
  /// The number of the first sample, for taking a long sequence in parts.
  Index first = 0;
};

template <class Real>
struct BasicSurfaceSamples {
  Buffer<Vec3<Real>> point;
  /// The triangle within its mesh, and its instance.
  Buffer<std::int32_t> triangle;
  Buffer<std::int32_t> instance;
  /// The barycentric coordinates, which are the weights of the triangle's second and third vertex.
  Buffer<Vec2f> uv;
  /// The triangle's geometric normal, of unit length. Outward stays outward in a mirrored instance.
  Buffer<Vec3f> normal;
};

using SurfaceSamples = BasicSurfaceSamples<float>;
using SurfaceSamples64 = BasicSurfaceSamples<double>;

/// Draws points uniformly over the area of all instances. Unless `count` is 0, it throws
/// ArgumentError for a scene with no area.
///
/// While it runs it holds 8 bytes for each triangle of each mesh, and as much again for each
/// different transform that stretches a mesh unevenly.
template <class Real = float>
BasicSurfaceSamples<Real> sample_surface(Context& context, const Scene& scene, Index count,
                                         const SampleOptions& options = {});

/// Draws points as `sample_surface` does, and moves each by a Gaussian offset whose standard
/// deviation along each axis is `sigma`. The other arrays describe the place that a point was moved
/// from.
template <class Real = float>
BasicSurfaceSamples<Real> sample_near_surface(Context& context, const Scene& scene, Index count,
                                              double sigma, const SampleOptions& options = {});

/// Draws points uniformly from a box, such as `padded(scene.bounds(), 0.05)`.
template <class Real = float>
Buffer<Vec3<Real>> sample_box(Context& context, const Box3d& box, Index count,
                              const SampleOptions& options = {});

/// Grows a box on every side by the fraction `share` of its longest side. An empty box stays empty.
Box3d padded(const Box3d& box, double share);

/// Returns the smallest grid round a box that has the same spacing along every axis.
Grid cubic_grid(const Box3d& box, Vec3i size);

}  // namespace trilume
