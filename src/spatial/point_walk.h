#pragma once

// The search for a point's closest triangle, in the steps of "spatial/search.h".

#include "spatial/point_box.h"
#include "spatial/point_triangle.h"

namespace trilume {

/// In coordinates relative to the scene's origin.
template <class SceneView>
TRILUME_INLINE Corners<double> placed_corners(const SceneView& scene, std::int32_t instance,
                                              const Corners<float>& local) {
  const Corners<double> corners{cast<double>(local.a), cast<double>(local.b),
                                cast<double>(local.c)};
  if constexpr (has_instances<SceneView>) {
    const Affine<double> exact = scene.placements[instance].to_scene.widened();
    return {exact.point(corners.a), exact.point(corners.b), exact.point(corners.c)};
  } else {
    return corners;
  }
}

/// The power of two that brings the distances from a point to all that is in a tree near 1 or
/// below.
TRILUME_INLINE float unit_for(const WideNode& root, Vec3f point) {
  return unit_scale(max_component(absolute(root.corner - point)) + root.reach / 16);
}

struct Closest {
  /// -1 when nothing is within reach.
  std::int32_t triangle = -1;
  std::int32_t instance = -1;
  TrianglePoint at{INFINITY, {}};
  /// Relative to the scene's origin.
  Vec3d point{NAN, NAN, NAN};
};

template <class SceneView>
class PointWalk {
 public:
  /// Some slots of a node, none of which is nearer than a distance.
  struct alignas(8) Entry {
    std::uint32_t node;
    /// The squared distance's bits, with the low byte replaced by one bit for each slot.
    std::uint32_t key;

    TRILUME_INLINE static Entry of(std::uint32_t node, float squared, std::uint32_t slots = 0xFF) {
      return {node, (bit_cast<std::uint32_t>(squared) & ~0xFFU) | slots};
    }
  };
  /// Children wait one by one while the stack is shorter than this, and after that as one entry for
  /// each level.
  static constexpr int roomy_depth = 64;

  struct Memory {
    Entry stack[roomy_depth + WideNode::slots +
                (max_tree_depth + 1) * (has_instances<SceneView> ? 2 : 1)];
    Vec3d point;
    /// The best triangle so far. Its squared distance is rounded by `rank_of`.
    std::uint64_t rank;
    std::int32_t triangle;
    std::int32_t instance;
    std::uint32_t item;
    /// Scales lengths in the scene to the search's own unit.
    float unit;
    // What waits while the search is in an instance.
    Probe outer;
    PendingItems upper_items;
  };

  /// `point` is relative to the scene's origin, and within reach.
  TRILUME_INLINE void start(const SceneView& scene, Vec3d point, double max_distance,
                            Memory& memory) {
    const Vec3f rounded = cast<float>(point);
    const auto error = static_cast<float>(max_component(absolute(cast<double>(rounded) - point)));
    probe_ = {rounded, unit_for(scene.nodes[0], rounded), 2 * error};
    memory.point = point;
    memory.unit = probe_.scale;
    memory.triangle = memory.instance = -1;
    memory.rank = rank_of(max_distance * max_distance);
    set_limit(max_distance * max_distance, memory);
    depth_ = 0;
    begin_tree(memory);
    if constexpr (has_instances<SceneView>) {
      memory.outer = probe_;
      tree_.nodes = scene.nodes;
      instance_ = -1;
    }
  }

  TRILUME_INLINE bool done() const { return next_.node == no_node && items_.empty(); }
  TRILUME_INLINE bool at_item() const { return !items_.empty(); }

  TRILUME_INLINE void visit_node(const SceneView& scene, Memory& memory) {
    HeldNode node = tree(scene).nodes[next_.node];
    SlotDistances distances = measure_slots(node, probe_);
    if constexpr (has_instances<SceneView>) {
      if (stretched_)
        measure_stretched_slots(node, probe_, scene.placements[instance_].to_scene, memory.unit,
                                distances);
    }
    const std::uint32_t near = distances.within(limit_ * limit_) & next_.key;
    items_ = PendingItems::of(node, near * WideNode::every_byte & node.contents);
    if (const std::uint32_t children = near & node.child_slots())
      push(node, distances, children, memory);
    settle(scene, memory);
  }

  TRILUME_INLINE void visit_item(const SceneView& scene, Memory& memory) {
    const std::uint32_t item = items_.take();
    std::int32_t instance = 0;
    if constexpr (has_instances<SceneView>) {
      if (instance_ < 0) {
        enter_instance(scene, scene.instances[item], memory);
        return;
      }
      instance = instance_;
    }
    const TreeTriangle triangle = tree(scene).triangle(item);
    if (!is_beyond(triangle.corners, probe_, limit_)) {
      const double squared =
          closest_on_triangle(memory.point, placed_corners(scene, instance, triangle.corners))
              .squared_distance;
      const std::uint64_t rank = rank_of(squared);
      const bool wins_tie =
          memory.instance < 0 || (instance != memory.instance ? instance < memory.instance
                                                              : triangle.index < memory.triangle);
      if (rank < memory.rank || (rank == memory.rank && wins_tie)) {
        memory.rank = rank;
        memory.triangle = triangle.index;
        memory.instance = instance;
        memory.item = item;
        set_limit(squared, memory);
      }
    }
    settle(scene, memory);
  }

  TRILUME_INLINE const void* next_read(const SceneView& scene) const {
    if constexpr (has_instances<SceneView>) {
      if (instance_ < 0) return scene.nodes;
    }
    return next_read_in(tree(scene), next_.node, items_);
  }

  /// Once the walk is done.
  TRILUME_INLINE static Closest result(const SceneView& scene, const Memory& memory) {
    if (memory.triangle < 0) return {};
    Corners<float> local{};
    if constexpr (has_instances<SceneView>) {
      local = scene.placements[memory.instance].tree.triangle(memory.item).corners;
    } else {
      local = scene.triangle(memory.item).corners;
    }
    const Corners<double> p = placed_corners(scene, memory.instance, local);
    const TrianglePoint at = closest_on_triangle(memory.point, p);
    return {memory.triangle, memory.instance, at,
            p.a + (p.b - p.a) * at.weights.x + (p.c - p.a) * at.weights.y};
  }

 private:
  /// Distances that differ only by their own rounding tie.
  TRILUME_INLINE static std::uint64_t rank_of(double squared) {
    return (bit_cast<std::uint64_t>(squared) + 0x800) >> 12;
  }

  TRILUME_INLINE const MeshView& tree(const SceneView& scene) const {
    if constexpr (has_instances<SceneView>) {
      return tree_;
    } else {
      return scene;
    }
  }

  /// With room for the rounding of the bounds that it is compared with, and for their underflow.
  TRILUME_INLINE void set_limit(double squared, const Memory& memory) {
    const auto scaled = static_cast<float>(minimum(squared * memory.unit * memory.unit, 1e30));
    limit_ = std::fma(std::sqrt(scaled), 1 + box_slack, 0x1p-60f);
  }

  TRILUME_INLINE void begin_tree(Memory& memory) {
    memory.stack[depth_++] = Entry::of(no_node, 0);
    next_ = Entry::of(0, 0);
    items_.bits = 0;
  }

  /// Leaves the nearest child on top.
  TRILUME_INLINE void push(const WideNode& node, const SlotDistances& distances,
                           std::uint32_t children, Memory& memory) {
    std::uint32_t least = UINT32_MAX;
    TRILUME_UNROLL
    for (int slot = 0; slot < WideNode::slots; ++slot) {
      const std::uint32_t key = (bit_cast<std::uint32_t>(distances.squared[slot]) & ~7U) | slot;
      least = minimum(least, children >> slot & 1U ? key : UINT32_MAX);
    }
    const auto nearest = static_cast<int>(least & 7U);
    const std::uint32_t others = children ^ 1U << nearest;
    if (others != 0 && depth_ >= roomy_depth) {
      memory.stack[depth_++] = Entry::of(next_.node, bit_cast<float>(least), others);
    } else if (others != 0) {
      TRILUME_UNROLL
      for (int slot = 0; slot < WideNode::slots; ++slot) {
        if (others >> slot & 1U)
          memory.stack[depth_++] = Entry::of(node.child_in(slot), distances.squared[slot]);
      }
    }
    memory.stack[depth_++] = Entry::of(node.child_in(nearest), bit_cast<float>(least));
  }

  /// Once no item waits, finds the next node that is still near enough.
  TRILUME_INLINE void settle(const SceneView& scene, Memory& memory) {
    const std::uint32_t most = Entry::of(0, limit_ * limit_).key;
    while (items_.empty()) {
      do {
        next_ = memory.stack[--depth_];
      } while (next_.key > most);
      if constexpr (has_instances<SceneView>) {
        if (next_.node == no_node && instance_ >= 0) {
          probe_ = memory.outer;
          items_ = memory.upper_items;
          tree_.nodes = scene.nodes;
          instance_ = -1;
          stretched_ = false;
          continue;
        }
      }
      return;
    }
  }

  TRILUME_INLINE void enter_instance(const InstancesView& scene, std::uint32_t instance,
                                     Memory& memory) {
    const Placement& placement = scene.placements[instance];
    const Affine<float>& back = placement.to_mesh;
    const Vec3d exact_offset = memory.point - cast<double>(placement.to_scene.offset);
    const Vec3f offset = cast<float>(exact_offset);
    const Vec3f point = back.vector(offset);
    // `to_mesh` is the inverse of `to_scene` only to within the rounding of both.
    const Affine<float> spread{absolute(back.x), absolute(back.y), absolute(back.z)};
    const float distortion = placement.most_stretch / placement.least_stretch;
    const float error =
        max_component(spread.vector(absolute(offset))) * distortion * (box_slack / 2);
    const bool is_usable = is_within_reach(point) && error <= max_scene_coordinate;
    // With no scale, nothing is ruled out.
    probe_ = is_usable
                 ? Probe{point, minimum(memory.unit * placement.least_stretch, 0x1p100f), error}
                 : Probe{};
    stretched_ = is_usable && distortion > 1.01f;
    tree_ = placement.tree;
    instance_ = static_cast<std::int32_t>(instance);
    memory.upper_items = items_;
    begin_tree(memory);
  }

  Probe probe_{};
  /// In the search's unit: nothing farther can win.
  float limit_ = 0;
  Entry next_{no_node, 0};
  PendingItems items_{};
  int depth_ = 0;
  /// With instances: the one that the search is in, or -1 in the upper tree.
  std::int32_t instance_ = -1;
  bool stretched_ = false;
  MeshView tree_{};
};

/// For any module's kernel bodies. `point` is relative to the scene's origin, and within reach.
template <class SceneView>
TRILUME_INLINE Closest closest_point(const SceneView& scene, Vec3d point,
                                     double max_distance = INFINITY) {
  typename PointWalk<SceneView>::Memory memory;
  PointWalk<SceneView> walk;
  walk.start(scene, point, max_distance, memory);
  while (!walk.done()) {
    walk.visit_node(scene, memory);
    while (walk.at_item()) walk.visit_item(scene, memory);
  }
  return walk.result(scene, memory);
}

}  // namespace trilume
