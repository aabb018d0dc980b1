#pragma once

// A scene as kernels see it. A body takes the view's type as a template parameter, and
// `with_scene_view` in "spatial/scene_state.h" picks the view for a scene.

#include <cstdint>
#include <type_traits>

#include "core/affine.h"
#include "mesh/corners.h"
#include "spatial/wide_node.h"

namespace trilume {

/// The tree holds a copy of each triangle's three corners, in its own order.
struct alignas(16) TreeCorner {
  Vec3f point;
  /// In its mesh.
  std::int32_t triangle;
};

struct TreeTriangle {
  Corners<float> corners;
  std::int32_t index;
};

/// The lower level. It is also the whole view of a scene that has one mesh, where it stands.
struct MeshView {
  const WideNode* nodes;
  const TreeCorner* corners;

  TRILUME_INLINE const TreeCorner* corners_at(std::uint32_t item) const {
    return corners + std::size_t{3} * item;
  }
  TRILUME_INLINE TreeTriangle triangle(std::uint32_t item) const {
    const TreeCorner a = corners_at(item)[0];
    const TreeCorner b = corners_at(item)[1];
    const TreeCorner c = corners_at(item)[2];
    return {{a.point, b.point, c.point}, a.triangle};
  }
};

/// The first of `items`, or else `node`; the root when there is neither.
TRILUME_INLINE const void* next_read_in(const MeshView& tree, std::uint32_t node,
                                        const PendingItems& items) {
  const void* const places[2] = {tree.corners_at(items.peek()),
                                 tree.nodes + (node == no_node ? 0 : node)};
  return places[items.empty()];
}

/// An instance, between its mesh's `positions` and coordinates relative to the scene's origin.
struct alignas(16) Placement {
  Affine<float> to_scene;
  /// Has no offset: a point goes through it after `to_scene.offset` is taken away.
  Affine<float> to_mesh;
  MeshView tree;
  std::int32_t mesh;
  /// Bounds on the factor by which `to_scene` changes any length.
  float least_stretch;
  float most_stretch;

  TRILUME_INLINE Vec3f point_to_mesh(Vec3f point) const {
    return to_mesh.vector(point - to_scene.offset);
  }
};

/// Both levels.
struct InstancesView {
  const WideNode* nodes;
  /// The instance that each item of the upper tree is.
  const std::uint32_t* instances;
  const Placement* placements;
  /// `box_slack`, raised to cover the errors of carrying a ray into the most distorted instance.
  float slack;
};

template <class SceneView>
constexpr bool has_instances = std::is_same_v<SceneView, InstancesView>;

}  // namespace trilume
