#pragma once

// A scene as kernels see it. A body takes the view's type as a template parameter, and
// `with_scene_view` in "spatial/scene_state.h" picks the view for a scene.

#include <cstdint>
#include <type_traits>

#include "core/math/affine.h"
#include "spatial/build/piece.h"
#include "spatial/wide_node.h"

namespace trilume {

/// A bottom-level BVH holds a copy of each triangle's three corners, in its own order.
struct alignas(16) BvhCorner {
  Vec3f point;
  /// In the first corner, the triangle's index in its mesh; in the other two, the words of its
  /// `Piece`.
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

/// A bottom-level BVH. It is also the whole view of a scene that is one mesh with no transform.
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

/// Returns the address of the first of `items`, or else of `node`. It is only for prefetching, and
/// may be invalid.
TRILUME_INLINE std::uintptr_t next_read_in(const MeshView& bvh, std::uint32_t node,
                                           const PendingItems& items) {
  const auto start = pick(items.empty(), reinterpret_cast<std::uintptr_t>(bvh.nodes),
                          reinterpret_cast<std::uintptr_t>(bvh.corners));
  const std::uint32_t index = pick(items.empty(), node, items.peek());
  return start + index * pick(items.empty(), sizeof(WideNode), 3 * sizeof(BvhCorner));
}

/// An instance's transforms between its mesh's `positions` and coordinates relative to the scene's
/// origin.
struct alignas(16) Placement {
  Affine<float> to_scene;
  /// The inverse of the linear part of `to_scene`. Subtract `to_scene.offset` from a point before
  /// applying it.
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

struct ExactSphere {
  Vec3d center;
  double radius;
};

/// Where an instance is, in float64. Rounding the linear part of its transform costs no more than
/// its mesh's own rounding, so only the translation needs more than the `Placement` has.
struct InstanceFrame {
  /// The translation, relative to the scene's origin.
  Vec3d offset;
  /// The bounding sphere, relative to `offset`.
  ExactSphere sphere;
  /// Whether float32 would lose the instance's detail, so far from the scene's origin.
  bool is_far;
};

/// A two-level BVH: the top-level nodes, and the placements that lead to the bottom-level BVHs.
struct InstancesView {
  const WideNode* nodes;
  /// For each item of the top-level BVH, the index of its instance.
  const std::uint32_t* instances;
  const Placement* placements;
  /// `box_slack`, raised to cover the errors of carrying a ray into the most distorted instance.
  float slack;
  /// There is one frame for each instance. It is null where float32 holds them all well enough.
  const InstanceFrame* frames;

  TRILUME_INLINE Vec3d offset_of(std::int32_t instance) const {
    return frames != nullptr ? frames[instance].offset
                             : cast<double>(placements[instance].to_scene.offset);
  }
};

/// A two-level BVH that has `frames`, for "spatial/ray/exact_traversal.h".
struct ExactView : InstancesView {};

struct alignas(16) BoundingSphere {
  Vec3f center;
  float radius;

  TRILUME_INLINE bool holds(Vec3f point) const {
    return fused_dot(point - center, point - center) < radius * radius;
  }
  TRILUME_INLINE bool touches(const BoundingSphere& other) const {
    return length(cast<double>(center) - cast<double>(other.center)) <= radius + other.radius;
  }
  /// A conservative test of whether a ray of unit direction hits the sphere by `t_max`.
  TRILUME_INLINE bool may_be_hit(Vec3f origin, Vec3f direction, float t_max) const {
    const Vec3f to_center = center - origin;
    const float along = fused_dot(to_center, direction);
    const Vec3f across = to_center - direction * along;
    const float padded = std::fma(std::fabs(along), 0x1p-16f, radius);
    return fused_dot(across, across) <= padded * padded && along >= -padded &&
           along - padded <= t_max;
  }
};

/// A two-level BVH with culling hints for rays of unit direction. No hint changes what is hit.
struct HintedView : InstancesView {
  /// The bounding sphere of each instance.
  const BoundingSphere* spheres;
  /// For each instance, whether it is isolated: no other instance but the enclosure reaches into
  /// its bounding sphere.
  const std::uint8_t* is_alone;
  /// The top-level item of an instance that surrounds the others, or `no_node`. It is traversed
  /// last, when their hits have culled most of it.
  std::uint32_t enclosure;
  /// An empty sphere inside the enclosure. A ray that stays within it cannot hit the enclosure.
  BoundingSphere hollow;
};

TRILUME_INLINE float top_level_slack(const MeshView& /*scene*/) { return box_slack; }
TRILUME_INLINE float top_level_slack(const InstancesView& scene) { return scene.slack; }

template <class SceneView>
constexpr bool has_instances = std::is_base_of_v<InstancesView, SceneView>;
template <class SceneView>
constexpr bool has_hints = std::is_same_v<SceneView, HintedView>;

}  // namespace trilume
