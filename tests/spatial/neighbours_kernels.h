#pragma once

#include "core/parallel/kernel.h"
#include "spatial/neighbors/point_bvh.h"
#include "spatial/neighbors/point_grid.h"

namespace trilume {

struct CountGridVisits {
  PointGridView grid;
  Span<const Vec3f> centers;
  float radius;
  /// For each centre, how often its search visited each point.
  Span<std::uint8_t> visits;

  TRILUME_HD void operator()(Index i) const {
    const Index row = i * grid.points.size();
    for (Index k = 0; k < grid.points.size(); ++k) visits[row + k] = 0;
    grid.visit_within(centers[i], radius,
                      [&](const GridPoint& point, float) { ++visits[row + point.index]; });
  }
};
TRILUME_KERNEL(CountGridVisits);

struct ListNearestPoints {
  PointBvhView bvh;
  Span<NearestPoints> lists;

  TRILUME_HD void operator()(Index place) const { lists[place] = bvh.nearest_to(place); }
};
TRILUME_KERNEL(ListNearestPoints);

}  // namespace trilume
