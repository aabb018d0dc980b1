#pragma once

// The one traversal, for any module's kernel bodies. A body takes the view's type as a template
// parameter, and `with_scene_view` in "spatial/scene_state.h" picks the view for a scene:
//
//     const Hit hit = closest_hit(scene, Ray{origin, direction});

#include <cfloat>
#include <cstdint>

#include "core/affine.h"
#include "spatial/ray.h"

namespace trilume {

/// The tree holds a copy of each triangle's three corners, in its own order.
struct alignas(16) TreeCorner {
  Vec3f point;
  /// In its mesh.
  std::int32_t triangle;
};

/// The lower level. It is also the whole view of a scene that has one mesh, where it stands.
struct MeshView {
  const WideNode* nodes;
  const TreeCorner* corners;
};

/// An instance, between its mesh's `positions` and coordinates relative to the scene's origin.
struct Placement {
  Affine<float> to_scene;
  /// Has no offset: a point goes through it after `to_scene.offset` is taken away.
  Affine<float> to_mesh;
  MeshView tree;
  std::int32_t mesh;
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

struct Hit {
  float t = INFINITY;
  std::int32_t triangle = -1;
  std::int32_t instance = -1;
  /// The weights of the second and third corner.
  Vec2f uv{};

  TRILUME_INLINE bool found() const { return triangle >= 0; }
};

namespace detail {

/// Moves bit `slot` to bit `slot ^ octant`, so that lower bits are nearer children.
TRILUME_INLINE std::uint32_t nearest_first(std::uint32_t slots, std::uint32_t octant) {
  if (octant & 1U) slots = (slots & 0x55U) << 1 | (slots >> 1 & 0x55U);
  if (octant & 2U) slots = (slots & 0x33U) << 2 | (slots >> 2 & 0x33U);
  if (octant & 4U) slots = (slots & 0x0FU) << 4 | slots >> 4;
  return slots;
}

/// The children of one node that a ray has yet to visit.
struct alignas(8) Siblings {
  std::uint32_t first_child;
  /// The low byte has a bit for each slot with a child, the next for each that waits.
  std::uint32_t bits;

  TRILUME_INLINE bool empty() const { return bits <= 0xFFU; }
  TRILUME_INLINE std::uint32_t take_nearest(std::uint32_t octant) {
    const int turn = lowest_bit(bits >> 8);
    bits ^= 0x100U << turn;
    return first_child + count_bits(bits & ((1U << (turn ^ octant)) - 1));
  }
};

/// Calls `visit(item)` for each item that the ray may meet up to `t_max`, which `visit` may lower.
/// Stops, and returns true, as soon as `visit` does.
template <class Visit>
TRILUME_INLINE bool walk_tree(const WideNode* nodes, const PreparedRay& ray, const float& t_max,
                              float slack, const Visit& visit) {
  Siblings stack[max_tree_depth];
  int depth = 0;
  for (std::uint32_t index = 0;;) {
#ifdef __CUDA_ARCH__
    const WideNode node = nodes[index];  // five wide loads
#else
    const WideNode& node = nodes[index];
#endif
    const std::uint32_t crossed = cross_slots(node, ray, t_max, slack);
    for (std::uint32_t items = crossed & WideNode::item_bits; items != 0; items &= items - 1) {
      if (visit(node.first_item + count_bits(node.contents & ~items & (items - 1)))) return true;
    }
    Siblings next{node.first_child, nearest_first(crossed >> WideNode::child_shift, ray.octant)
                                            << 8 |
                                        node.contents >> WideNode::child_shift};
    if (next.empty()) {
      if (depth == 0) return false;
      next = stack[--depth];
    }
    index = next.take_nearest(ray.octant);
    if (!next.empty()) stack[depth++] = next;
  }
}

template <class Visit>
TRILUME_INLINE bool walk_mesh(const MeshView& mesh, std::int32_t instance, Vec3f origin,
                              Vec3f direction, float t_min, const float& t_max,
                              const Visit& visit) {
  if (!can_hit(origin, direction)) return false;
  const PreparedRay ray(origin, direction);
  return walk_tree(mesh.nodes, ray, t_max, box_slack, [&](std::uint32_t item) {
    const TreeCorner* corners = mesh.corners + std::size_t{3} * item;
    const TreeCorner a = corners[0];
    const TreeCorner b = corners[1];
    const TreeCorner c = corners[2];
    Hit hit{.triangle = a.triangle, .instance = instance};
    return cross_triangle(ray, a.point, b.point, c.point, hit.t, hit.uv) && hit.t >= t_min &&
           hit.t <= t_max && visit(hit);
  });
}

}  // namespace detail

/// Calls `visit(const Hit&)` for each hit from `ray.t_min` to `t_max`, in no fixed order. `visit`
/// may lower `t_max`, or return true to stop, in which case so does this.
template <class Visit>
TRILUME_INLINE bool visit_hits(const MeshView& scene, const Ray& ray, const float& t_max,
                               const Visit& visit) {
  return detail::walk_mesh(scene, 0, ray.origin, ray.direction, ray.t_min, t_max, visit);
}

template <class Visit>
TRILUME_INLINE bool visit_hits(const InstancesView& scene, const Ray& ray, const float& t_max,
                               const Visit& visit) {
  if (!can_hit(ray.origin, ray.direction)) return false;
  const PreparedRay prepared(ray.origin, ray.direction);
  return detail::walk_tree(scene.nodes, prepared, t_max, scene.slack, [&](std::uint32_t item) {
    const std::uint32_t instance = scene.instances[item];
    const Placement& placement = scene.placements[instance];
    return detail::walk_mesh(placement.tree, static_cast<std::int32_t>(instance),
                             placement.to_mesh.vector(ray.origin - placement.to_scene.offset),
                             placement.to_mesh.vector(ray.direction), ray.t_min, t_max, visit);
  });
}

/// At equal t, the lowest instance and then the lowest triangle wins.
template <class SceneView>
TRILUME_INLINE Hit closest_hit(const SceneView& scene, const Ray& ray) {
  Hit best{.t = minimum(ray.t_max, FLT_MAX)};
  visit_hits(scene, ray, best.t, [&](const Hit& hit) {
    if (hit.t < best.t || !best.found() || hit.instance < best.instance ||
        (hit.instance == best.instance && hit.triangle < best.triangle)) {
      best = hit;
    }
    return false;
  });
  if (!best.found()) best.t = INFINITY;
  return best;
}

template <class SceneView>
TRILUME_INLINE bool any_hit(const SceneView& scene, const Ray& ray) {
  const float t_max = minimum(ray.t_max, FLT_MAX);
  return visit_hits(scene, ray, t_max, [](const Hit&) { return true; });
}

}  // namespace trilume
