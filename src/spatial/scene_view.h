#pragma once

// A scene as kernels see it. A body takes the view's type as a template parameter, and
// `with_scene_view` in "spatial/scene_state.h" picks the view for a scene.

#include <cstdint>
#include <type_traits>

#include "core/math/affine.h"
#include "spatial/build/piece.h"
#include "spatial/wide_node.h"

namespace trilume {

/// The tree holds a copy of each triangle's three corners, in its own order.
struct alignas(16) BvhCorner {
  Vec3f point;
  /// The three corners have the triangle's index in its mesh, and the two words of its `Piece`.
  std::uint32_t word;
};

struct BvhTriangle {
  Corners<float> corners;
  std::int32_t index;
  Piece piece;

  TRILUME_INLINE Box3f box() const { return piece.box(corners); }

  TRILUME_INLINE static BvhTriangle at(const BvhCorner* first) {
    const BvhCorner a = first[0];
    const BvhCorner b = first[1];
    const BvhCorner c = first[2];
    return {{a.point, b.point, c.point}, static_cast<std::int32_t>(a.word), {b.word, c.word}};
  }
};

/// The lower level. It is also the whole view of a scene that has one mesh, where it stands.
struct MeshView {
  const WideNode* nodes;
  const BvhCorner* corners;

  TRILUME_INLINE const BvhCorner* corners_at(std::uint32_t item) const {
    return corners + std::size_t{3} * item;
  }
  TRILUME_INLINE BvhTriangle triangle(std::uint32_t item) const {
    return BvhTriangle::at(corners_at(item));
  }
};

/// The address of the first of `items`, or else of `node`. It is only a hint, and may be of
/// nothing.
TRILUME_INLINE std::uintptr_t next_read_in(const MeshView& bvh, std::uint32_t node,
                                           const PendingItems& items) {
  const auto start = pick(items.empty(), reinterpret_cast<std::uintptr_t>(bvh.nodes),
                          reinterpret_cast<std::uintptr_t>(bvh.corners));
  const std::uint32_t index = pick(items.empty(), node, items.peek());
  return start + index * pick(items.empty(), sizeof(WideNode), 3 * sizeof(BvhCorner));
}

/// An instance, between its mesh's `positions` and coordinates relative to the scene's origin.
struct alignas(16) Placement {
  Affine<float> to_scene;
  /// Has no offset: a point goes through it after `to_scene.offset` is taken away.
  Affine<float> to_mesh;
  MeshView bvh;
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

struct alignas(16) BoundingSphere {
  Vec3f center;
  float radius;

  TRILUME_INLINE bool holds(Vec3f point) const {
    return fused_dot(point - center, point - center) < radius * radius;
  }
  TRILUME_INLINE bool touches(const BoundingSphere& other) const {
    return length(cast<double>(center) - cast<double>(other.center)) <= radius + other.radius;
  }
  /// By a ray of unit direction.
  TRILUME_INLINE bool may_be_hit(Vec3f origin, Vec3f direction, float t_max) const {
    const Vec3f to_center = center - origin;
    const float along = fused_dot(to_center, direction);
    const Vec3f across = to_center - direction * along;
    const float padded = std::fma(std::fabs(along), 0x1p-16f, radius);
    return fused_dot(across, across) <= padded * padded && along >= -padded &&
           along - padded <= t_max;
  }
};

/// Both levels, with short cuts for rays of unit direction. None changes what is hit.
struct HintedView : InstancesView {
  /// For each instance, one that holds it.
  const BoundingSphere* spheres;
  /// For each instance, whether no other but the enclosure reaches into its ball.
  const std::uint8_t* is_alone;
  /// The upper tree's item for an instance round the others, or `no_node`. It is walked last, when
  /// their hits rule most of it out.
  std::uint32_t enclosure;
  /// The enclosure does not reach into it.
  BoundingSphere hollow;
};

TRILUME_INLINE float top_level_slack(const MeshView& /*scene*/) { return box_slack; }
TRILUME_INLINE float top_level_slack(const InstancesView& scene) { return scene.slack; }

template <class SceneView>
constexpr bool has_instances = std::is_base_of_v<InstancesView, SceneView>;
template <class SceneView>
constexpr bool has_hints = std::is_same_v<SceneView, HintedView>;

}  // namespace trilume
