#pragma once

#include "core/parallel/kernel.h"
#include "spatial/point/point_batch.h"
#include "spatial/ray/traverse.h"
#include "spatial/sign/crossings.h"
#include "spatial/sign/scene_shells.h"
#include "spatial/sign/winding.h"

namespace trilume {

// The inside tests, which give a signed distance its sign. Each rule says whether a point in the
// scene's box is inside. None uses the pseudonormal at the closest point, whose sign is wrong where
// parts overlap or the mesh is open.

/// The nonzero rule: a point is inside if the signed crossings of a ray from it do not sum to zero.
struct ByCrossings {
  /// The scene's box, relative to the scene's origin.
  Box3f box;

  template <class SceneView>
  TRILUME_INLINE bool operator()(const SceneView& scene, QueryPoint<SceneView> point) const {
    std::int32_t sum = 0;
    visit_way_out(scene, box, point, FLT_MAX, [&](const Hit& hit) { sum += hit.crossing; });
    return sum != 0;
  }
};

struct ByWinding {
  MomentsView moments;

  template <class SceneView>
  TRILUME_INLINE bool operator()(const SceneView& scene, QueryPoint<SceneView> point) const {
    return std::fabs(settled_winding_number([&](float far_radii) {
             return winding_number(scene, moments, point, far_radii);
           })) > 0.5f;
  }
};

struct ByVisibility {
  static constexpr int rays = 128;

  template <class SceneView>
  TRILUME_INLINE bool operator()(const SceneView& scene, QueryPoint<SceneView> point) const {
    TRILUME_NO_UNROLL
    for (int k = 0; k < rays; ++k) {
      const Vec3f line = direction(k / 2);
      if (!visit_hits_from(scene, point, k % 2 == 0 ? line : -line, FLT_MAX,
                           [](const Hit& /*hit*/) { return true; }))
        return false;
    }
    return true;
  }

  /// Returns the direction of line k. The axes come first, because holes are often drilled along
  /// them. The rest follow Roberts's R2 low-discrepancy sequence over half an octahedron, which is
  /// even at every count and needs no function that devices round differently.
  TRILUME_INLINE static Vec3f direction(int k) {
    if (k < 3) return {k == 0 ? 1.0f : 0, k == 1 ? 1.0f : 0, k == 2 ? 1.0f : 0};
    const auto step = static_cast<std::uint32_t>(k);
    const float s = static_cast<float>(step * 0xC13FA9A9U) * 0x1p-32f;
    const float t = static_cast<float>(step * 0x91E10DA5U) * 0x1p-32f;
    const float x = s + t - 1;
    const float y = s - t;
    return {x, y, 1 - std::fabs(x) - std::fabs(y)};
  }
};

struct ByShells {
  SceneShellsView shells;

  TRILUME_INLINE bool operator()(const MeshView& /*scene*/, Vec3f point) const {
    return shells.whole.contains(point);
  }

  template <class Real>
  TRILUME_INLINE bool operator()(const InstancesView& scene, Vec3<Real> point) const {
    const Box3f at{cast<float>(point), cast<float>(point)};
    if (shells.whole.contains(at.min)) return true;
    return visit_overlaps(scene.nodes, at, [&](std::uint32_t item) {
      const std::uint32_t instance = scene.instances[item];
      if (shells.is_merged != nullptr && shells.is_merged[instance] != 0) return false;
      const Placement& placement = scene.placements[instance];
      return shells.meshes[placement.mesh].contains(point_in_mesh(scene, instance, point));
    });
  }
};

template <class SceneView, class Rule>
struct FindInside {
  static constexpr int block_size = 128;
  static constexpr Index grain = 128;
  SceneView scene;
  Rule rule;
  /// The scene's box. A point beyond it is outside, with no further test.
  Box3f box;
  PointBatch batch;
  Span<std::uint8_t> inside;

  TRILUME_INLINE void operator()(Index i) const {
    const Index place = batch.place(i);
    const Vec3f point = batch.points.rounded(place);
    const bool in_box = is_within_reach(point) && merged(box, point) == box;
    if constexpr (std::is_same_v<SceneView, ExactView>) {
      inside[place] = in_box && rule(scene, batch.points.exact(place)) ? 1 : 0;
    } else {
      inside[place] = in_box && rule(scene, point) ? 1 : 0;
    }
  }
};
TRILUME_KERNEL(FindInside<MeshView, ByCrossings>);
TRILUME_KERNEL(FindInside<MeshView, ByWinding>);
TRILUME_KERNEL(FindInside<MeshView, ByVisibility>);
TRILUME_KERNEL(FindInside<MeshView, ByShells>);
TRILUME_KERNEL(FindInside<InstancesView, ByCrossings>);
TRILUME_KERNEL(FindInside<InstancesView, ByWinding>);
TRILUME_KERNEL(FindInside<InstancesView, ByVisibility>);
TRILUME_KERNEL(FindInside<InstancesView, ByShells>);
TRILUME_KERNEL(FindInside<ExactView, ByCrossings>);
TRILUME_KERNEL(FindInside<ExactView, ByWinding>);
TRILUME_KERNEL(FindInside<ExactView, ByVisibility>);
TRILUME_KERNEL(FindInside<ExactView, ByShells>);

}  // namespace trilume
