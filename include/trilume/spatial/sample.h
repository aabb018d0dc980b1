#pragma once

// Seeded random points. Sample i depends on the seed and on i, and not on the count, the threads
// or the device. Points are in the coordinates of the scene's files: `Real` is float or, for a
// scene whose origin is not zero, double.

#include <array>
#include <cstdint>
#include <optional>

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

/// The box that a grid or the uniform samples of a mix fill.
struct Region {
  /// The margin round the scene's bounds, as a share of their longest side.
  double padding = 0.05;
  /// A box that takes the place of the padded bounds.
  std::optional<Box3d> box;
};

void validate(const Region& region);
/// Throws ArgumentError for an invalid region, and for an empty scene unless the box is given.
Box3d region_box(const Scene& scene, const Region& region = {});

struct MixOptions {
  std::uint64_t seed = 0;
  /// The proportions of samples on the surface, near it and in the box.
  Vec3d shares{0.2, 0.6, 0.2};
  /// The standard deviation of the near samples' offsets, as a share of the scene's longest side.
  double spread = 0.01;
  /// Whether the result has normals.
  bool normals = false;
};

template <class Real>
struct BasicMixedSamples {
  /// How many samples lie on the surface, near it and in the box. The arrays have them in that
  /// order.
  std::array<Index, 3> counts{};
  Box3d box;
  /// The spread of the near samples, as a length.
  double sigma = 0;
  Buffer<Vec3<Real>> point;
  /// The normal of the triangle that each sample was drawn from, and zero in the box.
  Buffer<Vec3f> normal;
};

using MixedSamples = BasicMixedSamples<float>;
using MixedSamples64 = BasicMixedSamples<double>;

void validate(const MixOptions& options);
/// Divides `count` samples by the shares, as `sample_mix` does.
std::array<Index, 3> mix_counts(Index count, const MixOptions& options);

/// Draws the mix that distance fields are trained on: the points of `sample_surface`, then those of
/// `sample_near_surface`, and then those of `sample_box`, all from one seed.
template <class Real = float>
BasicMixedSamples<Real> sample_mix(Context& context, const Scene& scene, Index count,
                                   const MixOptions& options = {}, const Region& region = {});

}  // namespace trilume
