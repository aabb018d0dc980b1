#pragma once

// A ray's way through a scene, one step at a time, so that a schedule can mix the steps of many.

#include "spatial/cache_hints.h"
#include "spatial/ray/ray_box.h"
#include "spatial/ray/ray_triangle.h"
#include "spatial/scene_view.h"

namespace trilume {

/// Moves bit `slot` to bit `slot ^ octant`, so that lower bits are nearer children.
TRILUME_HD constexpr std::uint32_t nearest_first(std::uint32_t slots, std::uint32_t octant) {
  slots = slots * 0x101U >> (octant & 4U);
  slots = (slots << (octant & 2U) & 0xCCU) | (slots >> (octant & 2U) & 0x33U);
  return (slots << (octant & 1U) & 0xAAU) | (slots >> (octant & 1U) & 0x55U);
}

/// On a CPU it is faster to look that up.
struct NearestFirstTable {
  std::uint8_t slots[8][256]{};

  constexpr NearestFirstTable() {
    for (std::uint32_t k = 0; k < 8 * 256; ++k)
      slots[k / 256][k % 256] = static_cast<std::uint8_t>(nearest_first(k % 256, k / 256));
  }
};
inline constexpr NearestFirstTable nearest_first_table;

/// The children of one node that a ray has yet to visit.
struct alignas(8) Siblings {
  std::uint32_t first_child;
  /// The low byte has a bit for each slot with a child, the next for each that waits.
  std::uint32_t bits;

  /// Lies below a tree's entries on a stack, and gives `no_node`.
  TRILUME_INLINE static Siblings end_mark() { return {no_node, 0x100}; }

  TRILUME_INLINE static Siblings of(const WideNode& node, std::uint32_t slots,
                                    std::uint32_t octant) {
#ifdef __CUDA_ARCH__
    const std::uint32_t waiting = nearest_first(slots, octant);
#else
    const std::uint32_t waiting = nearest_first_table.slots[octant][slots];
#endif
    return {node.first_child, waiting << 8 | node.child_slots()};
  }

  TRILUME_INLINE bool empty() const { return bits <= 0xFFU; }
  TRILUME_INLINE std::uint32_t take_nearest(std::uint32_t octant) {
    const int turn = lowest_bit(bits >> 8);
    bits ^= 0x100U << turn;
    return first_child + count_bits(bits & ((1U << (turn ^ octant)) - 1));
  }
};

/// A place in a depth-first walk of one tree. The items come before the node.
struct TraversalCursor {
  std::uint32_t node;
  PendingItems items;
  /// Of the stack.
  int depth;

  /// The end mark, and an entry for each level.
  static constexpr int stack_size = max_bvh_depth + 1;

  /// At the root, on top of what the stack holds up to `depth`.
  TRILUME_INLINE void begin(Siblings* stack) {
    stack[depth++] = Siblings::end_mark();
    node = 0;
    items.bits = 0;
  }
  TRILUME_INLINE void end() {
    node = no_node;
    items.bits = 0;
  }
  TRILUME_INLINE bool done() const { return (~node | items.bits) == 0; }

  /// Moves on from the node, of whose contents the bits `wanted` are to be visited. `pooled` says
  /// that a CPU takes the steps of other rays in between.
  template <bool pooled = false>
  TRILUME_INLINE void advance(const WideNode& tested, std::uint32_t wanted, std::uint32_t octant,
                              Siblings* stack) {
    items = PendingItems::of(tested, wanted);
    Siblings next = Siblings::of(tested, wanted >> WideNode::child_shift, octant);
    if constexpr (!pooled) {
      if (next.empty()) next = stack[--depth];
      node = next.take_nearest(octant);
      if (!next.empty()) stack[depth++] = next;
    } else {
      // The same with no branch, which a CPU could not foresee, and with no address that waits for
      // the test, which would hold up the loads of other rays.
      const bool pops = next.empty();
      const Siblings below = stack[depth - 1];
      next = {pick(pops, below.first_child, next.first_child), pick(pops, below.bits, next.bits)};
      node = next.take_nearest(octant);
      stack[depth - 1].bits = pick(pops, next.bits, below.bits);
      stack[depth].first_child = next.first_child;
      stack[depth].bits = next.bits;
      depth += static_cast<int>(!next.empty()) - static_cast<int>(pops);
    }
  }
};

/// See "spatial/search.h" for the steps.
template <class SceneView>
class RayTraversal {
 public:
  struct Memory {
    Siblings stack[TraversalCursor::stack_size * (has_instances<SceneView> ? 2 : 1)];
    // What waits while the ray is in an instance.
    Ray outer_ray;
    PreparedRay outer;
    TraversalCursor top_level;
  };

  TRILUME_INLINE void start(const SceneView& scene, const Ray& ray, Memory& memory) {
    t_min_ = ray.t_min;
    cursor_.depth = 0;
    cursor_.begin(memory.stack);
    if (can_hit(ray.origin, ray.direction) && ray.t_min <= ray.t_max) {
      ray_ = PreparedRay(ray.origin, ray.direction);
    } else {
      cursor_.end();
    }
    if constexpr (has_instances<SceneView>) {
      memory.outer_ray = ray;
      memory.outer = ray_;
      bvh_.nodes = scene.nodes;
      instance_ = -1;
      if constexpr (has_hints<SceneView>) start_at_home(scene, memory);
    } else {
      skip_ = ray.skip_instance == 0 ? ray.skip_triangle : -1;
    }
  }

  /// Takes all the steps that remain. Returns true if `visit` stopped them.
  template <class Visit>
  TRILUME_INLINE bool run(const SceneView& scene, const float& t_max, Memory& memory,
                          const Visit& visit) {
    while (true) {
      while (at_item()) {
        if (visit_item(scene, t_max, memory, visit)) return true;
      }
      if (done()) return false;
      visit_node(scene, t_max, memory);
    }
  }

  /// For a schedule that takes the ray through the top of the tree by other means: drops the steps
  /// that remain, for those through `items` and the subtree of `node`, which may be `no_node`.
  /// The ray must not be in an instance.
  TRILUME_INLINE void go_to(std::uint32_t node, const PendingItems& items, Memory& memory) {
    memory.stack[0] = Siblings::end_mark();
    cursor_ = {node, items, 1};
  }

  TRILUME_INLINE const PreparedRay& ray() const { return ray_; }
  TRILUME_INLINE bool done() const { return cursor_.done(); }
  TRILUME_INLINE bool at_item() const { return !cursor_.items.empty(); }

  /// In both steps, `mixed` says that the schedule takes those of unlike rays in between.
  template <bool mixed = false>
  TRILUME_INLINE void visit_node(const SceneView& scene, float t_max, Memory& memory) {
    HeldNode node = hold_node<mixed>(bvh(scene).nodes + cursor_.node);
    const float slack = instance_ < 0 ? top_level_slack(scene) : box_slack;
    cursor_.advance<mixed && !compiled_for_gpu>(node, cross_slots(node, ray_, t_max, slack),
                                                ray_.octant, memory.stack);
    leave_finished_instance(scene, t_max, memory);
  }

  /// Calls `visit(hit)` if the item is a triangle that is hit. Stops the walk, and returns true,
  /// when `visit` does.
  template <bool mixed = false, class Visit>
  TRILUME_INLINE bool visit_item(const SceneView& scene, const float& t_max, Memory& memory,
                                 const Visit& visit) {
    const std::uint32_t item = cursor_.items.take();
    Hit hit{.instance = 0};
    if constexpr (has_instances<SceneView>) {
      if (instance_ < 0) {
        if (is_due(scene, item, t_max, memory))
          enter_instance(scene, scene.instances[item], memory);
        take_up_enclosure(scene, t_max, memory);
        return false;
      }
      hit.instance = instance_;
    }
    BvhCorner room[3];
    if (cross_triangle(ray_, hold_corners<mixed>(bvh(scene).corners_at(item), room), hit) &&
        hit.t >= t_min_ && hit.t <= t_max && hit.triangle != skip_ && visit(hit)) {
      cursor_.end();
      return true;
    }
    leave_finished_instance(scene, t_max, memory);
    return false;
  }

  /// Where the next step reads.
  TRILUME_INLINE std::uintptr_t next_read(const SceneView& scene) const {
    if constexpr (has_instances<SceneView>) {
      if (instance_ < 0) return next_read_in(bvh_, cursor_.node, {});
    }
    return next_read_in(bvh(scene), cursor_.node, cursor_.items);
  }

 private:
  TRILUME_INLINE MeshView bvh(const SceneView& scene) const {
    if constexpr (has_instances<SceneView>) {
      return bvh_;
    } else {
      return scene;
    }
  }

  TRILUME_INLINE void enter_instance(const InstancesView& scene, std::uint32_t instance,
                                     Memory& memory) {
    const Placement& placement = scene.placements[instance];
    const Ray& outer = memory.outer_ray;
    const Vec3f origin = placement.point_to_mesh(outer.origin);
    const Vec3f direction = placement.to_mesh.vector(outer.direction);
    if (!can_hit(origin, direction)) return;
    ray_ = PreparedRay(origin, direction);
    bvh_ = placement.bvh;
    instance_ = static_cast<std::int32_t>(instance);
    skip_ = outer.skip_instance == instance_ ? outer.skip_triangle : -1;
    memory.top_level = cursor_;
    cursor_.begin(memory.stack);
  }

  TRILUME_INLINE void leave_finished_instance(const SceneView& scene, float t_max, Memory& memory) {
    if constexpr (has_instances<SceneView>) {
      if (!cursor_.done()) return;
      if (instance_ >= 0) {
        cursor_ = memory.top_level;
        ray_ = memory.outer;
        bvh_.nodes = scene.nodes;
        if constexpr (has_hints<SceneView>) {
          if (instance_ == memory.outer_ray.home &&
              scene.spheres[instance_].holds(end_at(t_max, memory))) {
            cursor_.end();
            put_off_ = scene.enclosure;
          }
        }
        instance_ = -1;
      }
      take_up_enclosure(scene, t_max, memory);
    }
  }

  TRILUME_INLINE Vec3f end_at(float t, const Memory& memory) const {
    return ray_.origin + memory.outer_ray.direction * t;
  }

  /// A ray that starts in a lone instance's ball walks that instance first. If it also ends there,
  /// it needs no upper tree.
  TRILUME_INLINE void start_at_home(const SceneView& scene, Memory& memory) {
    put_off_ = no_node;
    std::int32_t& home = memory.outer_ray.home;
    if (home < 0 || cursor_.done()) return;
    if (scene.is_alone[home] != 0 && scene.spheres[home].holds(ray_.origin)) {
      enter_instance(scene, home, memory);
    } else {
      home = -1;
    }
  }

  /// Whether an item of the upper tree is to be entered now.
  TRILUME_INLINE bool is_due(const SceneView& scene, std::uint32_t item, float t_max,
                             const Memory& memory) {
    if constexpr (has_hints<SceneView>) {
      if (item == scene.enclosure) {
        put_off_ = cursor_.done() ? no_node : item;
        return cursor_.done();
      }
      const Ray& outer = memory.outer_ray;
      const std::uint32_t instance = scene.instances[item];
      return static_cast<std::int32_t>(instance) != outer.home &&
             scene.spheres[instance].may_be_hit(ray_.origin, outer.direction, t_max);
    }
    return true;
  }

  TRILUME_INLINE void take_up_enclosure(const SceneView& scene, float t_max, const Memory& memory) {
    if constexpr (has_hints<SceneView>) {
      if (!cursor_.done() || put_off_ == no_node) return;
      if (!scene.hollow.holds(ray_.origin) || !scene.hollow.holds(end_at(t_max, memory)))
        cursor_.items = {1, 1, put_off_};
    }
  }

  PreparedRay ray_{};
  TraversalCursor cursor_{.node = no_node};
  float t_min_ = 0;
  std::int32_t skip_ = -1;
  /// With instances: the one that the ray is in, or -1 in the upper tree.
  std::int32_t instance_ = -1;
  MeshView bvh_{};
  /// With hints: the enclosure's item, while it waits.
  std::uint32_t put_off_ = no_node;
};

}  // namespace trilume
