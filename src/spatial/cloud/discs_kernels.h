#pragma once

#include "core/math/portable_math.h"
#include "core/parallel/kernel.h"
#include "mesh/corners.h"
#include "spatial/cloud/discs.h"
#include "spatial/neighbors/point_bvh.h"
#include "spatial/neighbors/spread.h"

namespace trilume {

/// Two unit vectors that make a right-handed frame with a unit normal.
struct Tangents {
  Vec3f u, v;

  TRILUME_INLINE explicit Tangents(Vec3f normal)
      : u(normalized(cross(std::fabs(normal.y) < 0.9f ? Vec3f{0, 1, 0} : Vec3f{1, 0, 0}, normal))),
        v(cross(normal, u)) {}

  TRILUME_INLINE Vec3f direction(int step, int steps) const {
    const Vec2f turn = portable_circle(static_cast<float>(step) / static_cast<float>(steps));
    return u * turn.x + v * turn.y;
  }
};

struct Neighbourhood {
  /// The index in the BVH of the farthest of a point's nearest neighbours, and its distance.
  std::uint32_t farthest;
  float reach;
  bool is_flat;
};

/// Fits a surfel to each of the BVH's `rows`. A missing normal is estimated by principal component
/// analysis (PCA) of the nearest neighbours (Hoppe et al. 1992, "Surface Reconstruction from
/// Unorganized Points").
struct FitDiscs {
  static constexpr Index grain = 256;
  /// Neighbours lie in a plane if at most this fraction of their variance is along its normal.
  static constexpr float max_flat_variance = 0.04f;

  PointBvhView bvh;
  Span<const std::uint32_t> rows;
  float bvh_scale;
  Span<const Vec3f> positions;
  /// This is empty when the cloud has no normals.
  Span<const Vec3f> normals;
  /// Zero asks for a fitted radius, which needs at least two distinct points.
  float given_radius;
  Span<Disc> discs;
  Span<Neighbourhood> neighbourhoods;

  TRILUME_HD void operator()(Index place) const {
    const Index row = rows[place];
    Disc disc{positions[row], normals.empty() ? Vec3f{} : safely_normalized(normals[row]),
              given_radius};
    if (place >= bvh.points.size()) {
      disc = {disc.center, {0, 0, 1}, 0};
    } else if (disc.normal == Vec3f{} || given_radius == 0) {
      const NearestPoints nearest = bvh.nearest_to(place);
      Vec3f offsets[NearestPoints::most];
      Vec3f sum{};
      Spread about_point;
      for (int k = 0; k < nearest.count; ++k) {
        offsets[k] = bvh.points[nearest.places[k]] - bvh.points[place];
        sum += offsets[k];
        about_point.add(offsets[k], 1);
      }
      Spread about_mean = about_point;
      about_mean.add(sum, -1 / static_cast<float>(nearest.count + 1));
      const Vec3f fitted = about_mean.thinnest_direction();
      if (disc.normal == Vec3f{}) disc.normal = fitted;
      if (given_radius == 0) {
        const int last = nearest.count - 1;
        disc.radius = covering_radius({offsets, nearest.count}, disc.normal) / bvh_scale;
        neighbourhoods[place] = {
            nearest.places[last], length(offsets[last]),
            dot(fitted, about_point.times(fitted)) <= max_flat_variance * trace(about_point)};
      }
    }
    discs[row] = disc;
  }

  /// Returns the radius of a hexagon that covers the point's Voronoi cell in its tangent plane. The
  /// farthest neighbour sets limits, because a cell on a border is unbounded, and noise opens gaps
  /// between small discs.
  TRILUME_INLINE static float covering_radius(Span<const Vec3f> offsets, Vec3f normal) {
    constexpr int directions = 12;
    const Tangents tangents(normal);
    const float farthest = length(offsets[offsets.size() - 1]);
    float cell = 0;
    for (int step = 0; step < directions; ++step) {
      const Vec3f direction = tangents.direction(step, directions);
      float reach = farthest;
      for (const Vec3f offset : offsets) {
        const float along = 2 * dot(offset, direction);
        if (dot(offset, offset) < reach * along) reach = dot(offset, offset) / along;
      }
      cell = maximum(cell, reach);
    }
    return minimum(maximum(1.3f * cell, 0.4f * farthest), 0.75f * farthest);
  }
};
TRILUME_KERNEL(FitDiscs);

/// Sums the radii's bits. A float's bits are nearly linear in its logarithm, so their mean gives
/// nearly the geometric mean.
struct SumRadiusBits {
  Span<const Disc> discs;

  TRILUME_HD Index operator()(Index i) const { return bit_cast<std::int32_t>(discs[i].radius); }
};
TRILUME_REDUCTION(SumRadiusBits);

/// Caps the radius of each distinct point, so that an outlier cannot hide the cloud behind a disc
/// as wide as the gap between them. An outlier's neighbours lie in no plane, or are far more
/// crowded than it is.
struct LimitDiscs {
  float usual_radius;
  Span<const std::uint32_t> rows;
  Span<const Neighbourhood> neighbourhoods;
  Span<Disc> discs;

  TRILUME_HD void operator()(Index place) const {
    const Neighbourhood own = neighbourhoods[place];
    const bool is_stray = !own.is_flat || own.reach > 3 * neighbourhoods[own.farthest].reach;
    float& radius = discs[rows[place]].radius;
    radius = minimum(radius, usual_radius * (is_stray ? 1.5f : 16));
  }
};
TRILUME_KERNEL(LimitDiscs);

struct WriteDiscs {
  Span<const Disc> discs;
  Span<const Vec3f> disc_colors;
  Span<Vec3f> positions;
  Span<Vec3f> colors;
  Span<Vec3f> normals;
  Span<Vec3i> triangles;
  Span<Vec3i> normal_triangles;

  TRILUME_HD void operator()(Index i) const {
    const Disc disc = discs[i];
    const Tangents tangents(disc.normal);
    const auto number = static_cast<std::int32_t>(i);
    const std::int32_t first = number * disc_corners;
    normals[i] = disc.normal;
    for (int k = 0; k < disc_corners; ++k) {
      positions[first + k] = disc.center + tangents.direction(k, disc_corners) * disc.radius;
      if (!colors.empty()) colors[first + k] = disc_colors[i];
    }
    for (int k = 0; k < disc_triangles; ++k) {
      triangles[i * disc_triangles + k] = {first, first + k + 1, first + k + 2};
      normal_triangles[i * disc_triangles + k] = {number, number, number};
    }
  }
};
TRILUME_KERNEL(WriteDiscs);

}  // namespace trilume
