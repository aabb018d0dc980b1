#pragma once

#include "core/parallel/kernel.h"
#include "spatial/point/point_box.h"
#include "spatial/point/point_triangle.h"

namespace trilume {
namespace photon {

/// Finds the radius of a mesh's bounding sphere round `middle`.
struct FarthestVertex {
  Span<const Vec3f> positions;
  Vec3d middle;

  TRILUME_HD double operator()(Index i) const {
    return length(cast<double>(positions[i]) - middle);
  }
  TRILUME_HD static double combine(double a, double b) { return maximum(a, b); }
};

/// Finds the squared radius of the largest empty sphere round `middle`.
struct NearestTriangle {
  struct Value {
    double squared_distance = INFINITY;
  };
  Span<const Vec3f> positions;
  Span<const Vec3i> triangles;
  Vec3d middle;

  TRILUME_HD Value operator()(Index i) const {
    const Corners<double> corners = corners_of<double>(positions, triangles[i]);
    return {closest_on_triangle(middle, corners).squared_distance};
  }
  TRILUME_HD static Value combine(Value a, Value b) {
    return {minimum(a.squared_distance, b.squared_distance)};
  }
};

/// Marks the instances whose bounding sphere touches no other but the enclosure's.
struct FindIsolatedInstances {
  static constexpr Index grain = 256;
  HintedView scene;
  Span<std::uint8_t> is_alone;

  TRILUME_HD void operator()(Index i) const { is_alone[i] = has_neighbour(i) ? 0 : 1; }

  /// Searches the top-level BVH for a sphere that touches this one. The enclosure itself always
  /// counts as having a neighbour.
  TRILUME_INLINE bool has_neighbour(Index own) const {
    const BoundingSphere sphere = scene.spheres[own];
    const Probe probe{sphere.center, unit_scale(sphere.radius), 0, 1};
    const float reach = sphere.radius * probe.scale;
    std::uint32_t waiting[WideNode::slots * max_bvh_depth];
    waiting[0] = 0;
    for (int count = 1; count > 0;) {
      const WideNode& node = scene.nodes[waiting[--count]];
      const std::uint32_t near =
          measure_slots(node, probe).within(reach * reach) * WideNode::every_byte & node.contents;
      for (PendingItems items = PendingItems::of(node, near); !items.empty();) {
        const std::uint32_t item = items.take();
        const std::uint32_t other = scene.instances[item];
        if (other == own ? item == scene.enclosure
                         : item != scene.enclosure && sphere.touches(scene.spheres[other]))
          return true;
      }
      for (std::uint32_t slots = near >> WideNode::child_shift; slots != 0; slots &= slots - 1)
        waiting[count++] = node.child_in(lowest_bit(slots));
    }
    return false;
  }
};

}  // namespace photon

TRILUME_REDUCTION(photon::FarthestVertex);
TRILUME_REDUCTION(photon::NearestTriangle);
TRILUME_KERNEL(photon::FindIsolatedInstances);

}  // namespace trilume
