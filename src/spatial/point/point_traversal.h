#pragma once

// The closest-point query: a branch-and-bound traversal of the BVH, nearest child first, in the
// steps of "spatial/search.h".

#include <cfloat>

#include "core/math/rounding.h"
#include "spatial/point/point_box.h"
#include "spatial/point/point_triangle.h"

namespace trilume {

struct PlacedTriangle {
  /// The corners are relative to the scene's origin.
  Corners<double> corners;
  std::int32_t index;
};

TRILUME_INLINE PlacedTriangle placed_triangle(const MeshView& bvh, std::int32_t /*instance*/,
                                              std::uint32_t item) {
  const BvhTriangle triangle = bvh.triangle(item);
  return {triangle.corners.widened(), triangle.index};
}

TRILUME_INLINE PlacedTriangle placed_triangle(const InstancesView& scene, std::int32_t instance,
                                              std::uint32_t item) {
  const Placement& placement = scene.placements[instance];
  const auto [p, index] = placed_triangle(placement.bvh, 0, item);
  const Affine<double> m(matrix_cast<double>(placement.to_scene), scene.offset_of(instance));
  return {{m.point(p.a), m.point(p.b), m.point(p.c)}, index};
}

/// Returns the power of two that scales the distances from a point to everything in a BVH to about
/// 1 or less.
TRILUME_INLINE float unit_for(const WideNode& root, Vec3f point) {
  return unit_scale(max_component(absolute(root.corner - point)) + root.reach / 16);
}

struct Closest {
  /// Both are -1 when nothing is within reach.
  std::int32_t triangle = -1;
  std::int32_t instance = -1;
  TrianglePoint at{INFINITY, {}};
  /// The closest point, relative to the scene's origin.
  Vec3d point{NAN, NAN, NAN};
};

template <class SceneView>
class PointTraversal {
 public:
  /// A stack entry: some slots of a node, with a lower bound on their distance.
  struct alignas(8) Entry {
    std::uint32_t node;
    /// The squared distance's bits, with the low byte replaced by one bit for each slot.
    std::uint32_t key;

    TRILUME_INLINE static Entry of(std::uint32_t node, float squared, std::uint32_t slots = 0xFF) {
      return {node, (bit_cast<std::uint32_t>(squared) & ~0xFFU) | slots};
    }
    /// Returns an entry that is farther than any limit, and so is always culled.
    TRILUME_INLINE static Entry spent() { return {0, UINT32_MAX}; }
  };

  /// A triangle whose distance bounds are so tight that computing its exact distance can wait, and
  /// may never be needed.
  struct Candidate {
    std::uint32_t item;
    float least;
  };
  static constexpr int max_candidates = 16;

  struct Memory {
    Entry stack[(max_bvh_depth + 2) * (has_instances<SceneView> ? 2 : 1)];
    Candidate candidates[max_candidates];
    std::int32_t candidate_instances[has_instances<SceneView> ? max_candidates : 1];
    Vec3d point;
    /// These describe the best triangle so far. `rank` is its squared distance, as `rank_of` rounds
    /// it.
    std::uint64_t rank;
    std::int32_t triangle;
    std::int32_t instance;
    std::uint32_t item;
    /// Scales lengths in the scene to the search's own unit.
    float unit;
    // The state of the top-level traversal is saved here while the search is in an instance.
    Probe outer;
    PendingItems top_level_items;
  };

  /// `point` is relative to the scene's origin, and no coordinate of it exceeds 1e30.
  TRILUME_INLINE void start(const SceneView& scene, Vec3d point, double max_distance,
                            Memory& memory) {
    const Vec3f rounded = cast<float>(point);
    const auto error = static_cast<float>(max_component(absolute(rounding_error(point, rounded))));
    probe_ = {rounded, unit_for(scene.nodes[0], rounded), 2 * error, 1};
    memory.point = point;
    memory.unit = probe_.scale;
    memory.triangle = memory.instance = -1;
    memory.rank = rank_of(max_distance * max_distance);
    limit_ = limit_for(max_distance * max_distance, memory);
    depth_ = 0;
    candidates_ = 0;
    begin_bvh(memory);
    if constexpr (has_instances<SceneView>) {
      memory.outer = probe_;
      bvh_.nodes = scene.nodes;
      instance_ = -1;
    }
  }

  TRILUME_INLINE bool done() const { return next_.node == no_node && items_.empty(); }
  TRILUME_INLINE bool at_item() const { return !items_.empty(); }

  TRILUME_INLINE void visit_node(const SceneView& scene, Memory& memory) {
    LoadedNode node = bvh(scene).nodes[next_.node];
    SlotDistances distances = measure_slots(node, probe_);
    if constexpr (has_instances<SceneView>) {
      if (probe_.distortion > 1.01f && probe_.scale > 0)
        measure_stretched_slots(node, probe_, scene.placements[instance_].to_scene, memory.unit,
                                distances);
    }
    const std::uint32_t near = distances.within(limit_ * limit_) & next_.key;
    items_ = PendingItems::of(node, near * WideNode::every_byte & node.contents);
    const std::uint32_t children = near & node.child_slots();
    next_ = children == 0 ? Entry::spent() : take_nearest(node, distances, children, memory);
    pop_next(scene, memory);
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
    const DistanceBounds bounds = bound_distance(bvh(scene).triangle(item).corners, probe_);
    if (!(bounds.least > limit_)) {
      if (bounds.most < limit_) limit_ = bounds.most;
      if (limit_ < nearest_candidate_) candidates_ = 0;
      if (bounds.most < bounds.least * (1 + 1.0f / 32) && candidates_ < max_candidates) {
        nearest_candidate_ =
            candidates_ == 0 ? bounds.least : minimum(nearest_candidate_, bounds.least);
        if constexpr (has_instances<SceneView>) memory.candidate_instances[candidates_] = instance;
        memory.candidates[candidates_++] = {item, bounds.least};
      } else {
        limit_ = minimum(limit_, limit_for(measure(scene, instance, item, memory), memory));
      }
    }
    pop_next(scene, memory);
  }

  TRILUME_INLINE std::uintptr_t next_read(const SceneView& scene) const {
    if constexpr (has_instances<SceneView>) {
      if (instance_ < 0) return next_read_in(bvh_, next_.node, {});
    }
    return next_read_in(bvh(scene), next_.node, items_);
  }

  /// Call this once the traversal is done. It measures the candidates that remain.
  TRILUME_INLINE Closest result(const SceneView& scene, Memory& memory) const {
    for (int k = 0;; ++k) {
      while (k < candidates_ && memory.candidates[k].least > limit_) ++k;
      if (k >= candidates_) break;
      measure(scene, has_instances<SceneView> ? memory.candidate_instances[k] : 0,
              memory.candidates[k].item, memory);
    }
    if (memory.triangle < 0) return {};
    const Corners<double> p = placed_triangle(scene, memory.instance, memory.item).corners;
    const TrianglePoint at = closest_on_triangle(memory.point, p);
    return {memory.triangle, memory.instance, at,
            p.a + (p.b - p.a) * at.weights.x + (p.c - p.a) * at.weights.y};
  }

 private:
  /// Rounds a squared distance, so that two that differ only by rounding errors tie.
  TRILUME_INLINE static std::uint64_t rank_of(double squared) {
    return (bit_cast<std::uint64_t>(squared) + 0x800) >> 12;
  }

  TRILUME_INLINE MeshView bvh(const SceneView& scene) const {
    if constexpr (has_instances<SceneView>) {
      return bvh_;
    } else {
      return scene;
    }
  }

  /// Converts a squared distance to a culling limit, with a margin for the rounding and underflow
  /// of the bounds that it is compared with.
  TRILUME_INLINE static float limit_for(double squared, const Memory& memory) {
    const auto scaled = static_cast<float>(minimum(squared * memory.unit * memory.unit, 1e30));
    return std::fma(rough_sqrt(scaled), 1 + box_slack, 0x1p-58f);
  }

  /// Keeps the triangle if it is the best so far, and returns its squared distance.
  TRILUME_INLINE static double measure(const SceneView& scene, std::int32_t instance,
                                       std::uint32_t item, Memory& memory) {
    const auto [corners, triangle] = placed_triangle(scene, instance, item);
    const double squared = closest_on_triangle(memory.point, corners).squared_distance;
    const std::uint64_t rank = rank_of(squared);
    const bool wins_tie =
        memory.instance < 0 ||
        (instance != memory.instance ? instance < memory.instance : triangle < memory.triangle);
    if (rank < memory.rank || (rank == memory.rank && wins_tie)) {
      memory.rank = rank;
      memory.triangle = triangle;
      memory.instance = instance;
      memory.item = item;
    }
    return squared;
  }

  TRILUME_INLINE void begin_bvh(Memory& memory) {
    memory.stack[depth_++] = Entry::of(no_node, 0);
    next_ = Entry::of(0, 0);
    items_.bits = 0;
  }

  /// Returns the nearest child, and pushes the others as one entry, so their node is measured again
  /// later. That costs less than the memory traffic of an entry for each.
  TRILUME_INLINE Entry take_nearest(const WideNode& node, const SlotDistances& distances,
                                    std::uint32_t children, Memory& memory) {
    std::uint32_t least = UINT32_MAX;
    std::uint32_t second = UINT32_MAX;
    TRILUME_UNROLL
    for (int slot = 0; slot < WideNode::slots; ++slot) {
      const std::uint32_t key = (bit_cast<std::uint32_t>(distances.squared[slot]) & ~7U) | slot |
                                (~children >> slot << 31);
      second = minimum(second, maximum(least, key));
      least = minimum(least, key);
    }
    const auto nearest = static_cast<int>(least & 7U);
    const std::uint32_t others = children ^ 1U << nearest;
    if (others != 0) {
      const bool alone = (others & (others - 1)) == 0;
      memory.stack[depth_++] =
          Entry::of(alone ? node.child_in(static_cast<int>(second & 7U)) : next_.node,
                    bit_cast<float>(second), alone ? 0xFF : others);
    }
    return Entry::of(node.child_in(nearest), bit_cast<float>(least));
  }

  /// Once no item is pending, pops the stack until it finds a node that is still near enough.
  TRILUME_INLINE void pop_next(const SceneView& scene, Memory& memory) {
    const std::uint32_t most = Entry::of(0, limit_ * limit_).key;
    while (items_.empty()) {
      while (next_.key > most) next_ = memory.stack[--depth_];
      if constexpr (has_instances<SceneView>) {
        if (next_.node == no_node && instance_ >= 0) {
          probe_ = memory.outer;
          items_ = memory.top_level_items;
          bvh_.nodes = scene.nodes;
          instance_ = -1;
          next_ = Entry::spent();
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
    const Vec3d exact_offset = memory.point - scene.offset_of(static_cast<std::int32_t>(instance));
    const Vec3f offset = cast<float>(exact_offset);
    const Vec3f point = back.vector(offset);
    // `to_mesh` is the inverse of `to_scene` only to within the rounding of both.
    const Affine<float> magnitudes{absolute(back.x), absolute(back.y), absolute(back.z)};
    const float distortion = placement.most_stretch / placement.least_stretch;
    const float error =
        max_component(magnitudes.vector(absolute(offset))) * distortion * (box_slack / 2);
    const bool is_usable = is_within_reach(point) && error <= max_scene_coordinate;
    const float scale = memory.unit * placement.least_stretch;
    // A probe whose scale is zero culls nothing.
    probe_ = is_usable && scale >= FLT_MIN && scale <= 0x1p100f
                 ? Probe{point, scale, error, distortion * (1 + box_slack)}
                 : Probe{.distortion = INFINITY};
    bvh_ = placement.bvh;
    instance_ = static_cast<std::int32_t>(instance);
    memory.top_level_items = items_;
    memory.stack[depth_++] = next_;
    begin_bvh(memory);
  }

  Probe probe_{};
  /// The culling distance, in the search's unit: nothing farther can be the closest.
  float limit_ = 0;
  Entry next_{no_node, 0};
  PendingItems items_{};
  int depth_ = 0;
  int candidates_ = 0;
  /// The smallest of the candidates' lower bounds.
  float nearest_candidate_ = 0;
  /// The instance that the search is in, or -1 in the top-level BVH.
  std::int32_t instance_ = -1;
  MeshView bvh_{};
};

/// Runs a whole closest-point query, from any module's kernel body. `point` is relative to the
/// scene's origin, and within reach.
template <class SceneView>
TRILUME_INLINE Closest closest_point(const SceneView& scene, Vec3d point,
                                     double max_distance = INFINITY) {
  typename PointTraversal<SceneView>::Memory memory;
  PointTraversal<SceneView> traversal;
  traversal.start(scene, point, max_distance, memory);
  while (!traversal.done()) {
    traversal.visit_node(scene, memory);
    while (traversal.at_item()) traversal.visit_item(scene, memory);
  }
  return traversal.result(scene, memory);
}

}  // namespace trilume
