#pragma once

// Stack-based BVH traversal for one ray. It goes one step at a time, so that a schedule can
// interleave the steps of many rays. Children are visited from front to back in an order that the
// ray's octant gives, with no sorting (Ylitie, Karras and Laine 2017).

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

/// A table of `nearest_first`, which on a CPU is faster than computing it.
struct NearestFirstTable {
  std::uint8_t slots[8][256]{};

  constexpr NearestFirstTable() {
    for (std::uint32_t k = 0; k < 8 * 256; ++k)
      slots[k / 256][k % 256] = static_cast<std::uint8_t>(nearest_first(k % 256, k / 256));
  }
};
inline constexpr NearestFirstTable nearest_first_table;

/// A stack entry: the children of one node that a ray has yet to visit.
struct alignas(8) Siblings {
  std::uint32_t first_child;
  /// The low byte has a bit for each slot with a child. The next byte has a bit for each child that
  /// is pending, nearest first.
  std::uint32_t bits;

  /// Returns the sentinel that lies below a BVH's entries on the stack. Popping it gives `no_node`.
  TRILUME_INLINE static Siblings sentinel() { return {no_node, 0x100}; }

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

/// A position in the depth-first traversal of one BVH. The pending items are visited before the
/// node.
struct TraversalCursor {
  std::uint32_t node;
  PendingItems items;
  /// The number of entries on the stack.
  int depth;

  /// The stack needs room for the sentinel and one entry for each level.
  static constexpr int stack_size = max_bvh_depth + 1;

  /// Starts at the root, and leaves the stack's first `depth` entries as they are.
  TRILUME_INLINE void begin(Siblings* stack) {
    stack[depth++] = Siblings::sentinel();
    node = 0;
    items.bits = 0;
  }
  TRILUME_INLINE void end() {
    node = no_node;
    items.bits = 0;
  }
  TRILUME_INLINE bool done() const { return (~node | items.bits) == 0; }

  /// Moves on from the node `tested`. `wanted` has the bits of its `contents` that are to be
  /// visited. `pooled` says that a CPU interleaves the steps of other rays.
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
      // This does the same with no branch, which a CPU would mispredict, and with no address that
      // depends on the box test, which would stall the loads of other rays.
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

/// One ray's traversal of both levels of a scene, in the steps of "spatial/search.h".
template <class SceneView>
class RayTraversal {
 public:
  struct Memory {
    Siblings stack[TraversalCursor::stack_size * (has_instances<SceneView> ? 2 : 1)];
    // The state of the top-level traversal is saved here while the ray is in an instance.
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

  /// Drops the steps that remain, and continues with `items` and the subtree of `node`, which may
  /// be `no_node`. This serves a schedule that takes the ray through the top of the BVH by other
  /// means. The ray must not be in an instance.
  TRILUME_INLINE void go_to(std::uint32_t node, const PendingItems& items, Memory& memory) {
    memory.stack[0] = Siblings::sentinel();
    cursor_ = {node, items, 1};
  }

  TRILUME_INLINE const PreparedRay& ray() const { return ray_; }
  TRILUME_INLINE float t_min() const { return t_min_; }
  TRILUME_INLINE bool done() const { return cursor_.done(); }
  TRILUME_INLINE bool at_item() const { return !cursor_.items.empty(); }

  /// Tests the next node's boxes. Here and in `visit_item`, `incoherent` says that the schedule
  /// interleaves the steps of unrelated rays.
  template <bool incoherent = false>
  TRILUME_INLINE void visit_node(const SceneView& scene, float t_max, Memory& memory) {
    LoadedNode node = load_node<incoherent>(bvh(scene).nodes + cursor_.node);
    const float slack = instance_ < 0 ? top_level_slack(scene) : box_slack;
    cursor_.advance<incoherent && !compiled_for_gpu>(
        node, intersect_slots(node, ray_, t_max, slack), ray_.octant, memory.stack);
    leave_finished_instance(scene, t_max, memory);
  }

  /// Calls `visit(hit)` if the next item is a triangle that is hit. If `visit` returns true, this
  /// ends the traversal and returns true.
  template <bool incoherent = false, class Visit>
  TRILUME_INLINE bool visit_item(const SceneView& scene, const float& t_max, Memory& memory,
                                 const Visit& visit) {
    const std::uint32_t item = cursor_.items.take();
    TriangleHit hit{{.instance = 0}, item};
    if constexpr (has_instances<SceneView>) {
      if (instance_ < 0) {
        if (should_enter(scene, item, t_max, memory))
          enter_instance(scene, scene.instances[item], memory);
        resume_enclosure(scene, t_max, memory);
        return false;
      }
      hit.instance = instance_;
    }
    BvhCorner storage[3];
    if (intersect_triangle(ray_, load_corners<incoherent>(bvh(scene).corners_at(item), storage),
                           hit) &&
        hit.t >= t_min_ && hit.t <= t_max && hit.triangle != skip_ && visit(hit)) {
      cursor_.end();
      return true;
    }
    leave_finished_instance(scene, t_max, memory);
    return false;
  }

  /// Returns the address that the next step will read, for prefetching.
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
            deferred_ = scene.enclosure;
          }
        }
        instance_ = -1;
      }
      resume_enclosure(scene, t_max, memory);
    }
  }

  TRILUME_INLINE Vec3f end_at(float t, const Memory& memory) const {
    return ray_.origin + memory.outer_ray.direction * t;
  }

  /// A ray that starts in the bounding sphere of an isolated instance traverses that instance
  /// first. If it also ends in the sphere, it skips the top-level BVH.
  TRILUME_INLINE void start_at_home(const SceneView& scene, Memory& memory) {
    deferred_ = no_node;
    std::int32_t& home = memory.outer_ray.home;
    if (home < 0 || cursor_.done()) return;
    if (scene.is_alone[home] != 0 && scene.spheres[home].holds(ray_.origin)) {
      enter_instance(scene, home, memory);
    } else {
      home = -1;
    }
  }

  /// Whether to enter an item of the top-level BVH now. The enclosure is deferred until last.
  TRILUME_INLINE bool should_enter(const SceneView& scene, std::uint32_t item, float t_max,
                                   const Memory& memory) {
    if constexpr (has_hints<SceneView>) {
      if (item == scene.enclosure) {
        deferred_ = cursor_.done() ? no_node : item;
        return cursor_.done();
      }
      const Ray& outer = memory.outer_ray;
      const std::uint32_t instance = scene.instances[item];
      return static_cast<std::int32_t>(instance) != outer.home &&
             scene.spheres[instance].may_be_hit(ray_.origin, outer.direction, t_max);
    }
    return true;
  }

  TRILUME_INLINE void resume_enclosure(const SceneView& scene, float t_max, const Memory& memory) {
    if constexpr (has_hints<SceneView>) {
      if (!cursor_.done() || deferred_ == no_node) return;
      if (!scene.hollow.holds(ray_.origin) || !scene.hollow.holds(end_at(t_max, memory)))
        cursor_.items = {1, 1, deferred_};
    }
  }

  PreparedRay ray_{};
  TraversalCursor cursor_{.node = no_node};
  float t_min_ = 0;
  std::int32_t skip_ = -1;
  /// The instance that the ray is in, or -1 in the top-level BVH.
  std::int32_t instance_ = -1;
  MeshView bvh_{};
  /// In a `HintedView`, the enclosure's item while it is deferred.
  std::uint32_t deferred_ = no_node;
};

}  // namespace trilume
