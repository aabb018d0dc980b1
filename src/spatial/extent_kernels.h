#pragma once

#include "core/math/affine.h"
#include "core/math/bisect.h"
#include "core/parallel/kernel.h"
#include "mesh/corners.h"

namespace trilume {

/// The base of the searches for the largest of some measure over the corners of triangles, or over
/// all positions if there are no triangles.
struct FindLargest {
  struct Value {
    double largest = -INFINITY;
  };
  Span<const Vec3f> positions;
  Span<const Vec3i> triangles;

  TRILUME_INLINE Index size() const {
    return triangles.empty() ? positions.size() : triangles.size();
  }
  TRILUME_INLINE Corners<double> corners(Index i) const {
    const auto point = static_cast<std::int32_t>(i);
    return corners_of<double>(positions,
                              triangles.empty() ? Vec3i{point, point, point} : triangles[i]);
  }
  TRILUME_HD static Value combine(Value a, Value b) { return {maximum(a.largest, b.largest)}; }
};

/// The measure is the dot product with `direction`, plus `shift`.
struct FindExtent : FindLargest {
  Vec3d direction;
  double shift;

  TRILUME_HD Value operator()(Index i) const {
    const Corners<double> p = corners(i);
    return {max_component(Vec3d{dot(p.a, direction), dot(p.b, direction), dot(p.c, direction)}) +
            shift};
  }
};
TRILUME_REDUCTION(FindExtent);

/// The measure is the squared distance from zero, after a transform.
struct FindReach : FindLargest {
  Affine<double> transform;

  TRILUME_INLINE double measure(Vec3d point) const {
    const Vec3d moved = transform.point(point);
    return dot(moved, moved);
  }
  TRILUME_HD Value operator()(Index i) const {
    const Corners<double> p = corners(i);
    return {max_component(Vec3d{measure(p.a), measure(p.b), measure(p.c)})};
  }
};
TRILUME_REDUCTION(FindReach);

/// Runs many searches as one. Each has the items from its start to the next one's.
template <class Search>
struct FindLargestOfAll {
  Span<const Search> searches;
  Span<const Index> starts;

  TRILUME_HD FindLargest::Value operator()(Index i) const {
    const Index own = first_where(starts.size(), [&](Index k) { return starts[k] > i; }) - 1;
    return searches[own](i - starts[own]);
  }
  TRILUME_HD static FindLargest::Value combine(FindLargest::Value a, FindLargest::Value b) {
    return FindLargest::combine(a, b);
  }
};
TRILUME_REDUCTION(FindLargestOfAll<FindExtent>);
TRILUME_REDUCTION(FindLargestOfAll<FindReach>);

}  // namespace trilume
