#pragma once

// Fills a mesh with points: one for each cubic cell that is at least a quarter inside.

#include <optional>

#include "trilume/spatial/distance.h"

#include "softbody/body_view.h"

namespace trilume::softbody {

/// A mesh that can be asked what is inside it.
struct Solid {
  Solid(Context& context, std::shared_ptr<const Mesh> mesh);

  Scene scene;
  SignRule sign;
  Box3d bounds;
};

struct Filling {
  /// The points are in Morton order, and relative to the middle of the solid's bounds.
  Buffer<Rest> rest;
  Buffer<Start> start;
  /// The volume, in cells, of the parts that are too thin to have a point near them.
  double lost = 0;
};

/// Returns the least spacing at which filling, and `bytes_per_point` afterwards, fit in `bytes`.
double finest_spacing(Context& context, const Solid& solid, double bytes, double bytes_per_point);

Filling fill(Context& context, const Solid& solid, double spacing);

/// Returns a spacing below `spacing` that gives points, or nothing when there seems to be no
/// inside.
std::optional<double> spacing_with_points(Context& context, const Solid& solid, double spacing);

/// Stream compaction: returns the indices of the flags that are 1. The flags become their exclusive
/// sums.
Buffer<std::uint32_t> list_flagged(Context& context, View<std::uint32_t> flags);

}  // namespace trilume::softbody
