#pragma once

// Packet traversal on the CPU: takes sixteen rays of a `RayBatch` through the scene as one
// `RayBeam`.

#include <algorithm>
#include <array>

#include "spatial/ray/ray_batch.h"
#include "spatial/ray/ray_beam.h"
#include "spatial/search_pool.h"

#if TRILUME_HAS_AVX2_PATH

namespace trilume {

template <class Batch>
class RayPacket {
 public:
  explicit RayPacket(const Batch& batch) : batch_(batch) {}

  /// Casts the rays from number `first`. Returns false, having stored nothing, when they turn out
  /// to be too incoherent.
  TRILUME_AVX2 bool cast(Index first) {
    RayBeam beam;
    if (!beam.gather([&](int k) { return load(first, k); }) || !traverse(batch_.scene, beam))
      return false;
    for (int k = 0; k < size; ++k)
      batch_.store(lanes_[k].place, lanes_[k].collector, lanes_[k].caller_t);
    return true;
  }

 private:
  using HitCollector = typename Batch::HitCollector;
  static constexpr int size = RayBeam::size;
  /// The packet's budget: about as many nodes and triangles as the rays would visit in all, if
  /// traced singly.
  static constexpr int max_steps = has_instances<typename Batch::SceneView> ? 640 : 320;

  struct Lane {
    Index place;
    Ray ray;
    HitCollector collector;
    CallerT caller_t;
  };

  /// Loads ray k of the packet. It returns a ray with no direction when there is none to cast.
  Ray load(Index first, int k) {
    const Index place = batch_.source.place(first + k);
    if (place < 0) return {};
    Lane& lane = lanes_[k];
    lane.place = place;
    const Ray ray = lane.ray = batch_.load(place, lane.caller_t);
    lane.collector = collector_for<HitCollector>(ray);
    t_max_[k] = std::fabs(lanes_[k].collector.t_max());
    return ray.t_min <= ray.t_max && ray.t_max >= 0 ? ray : Ray{};
  }

  TRILUME_AVX2 bool traverse(const InstancesView& scene, const RayBeam& beam) {
    return traverse_bvh({scene.nodes, nullptr}, beam, scene.slack,
                        [&](std::uint32_t item) TRILUME_AVX2 {
                          const std::uint32_t instance = scene.instances[item];
                          const Placement& placement = scene.placements[instance];
                          RayBeam inner;
                          return inner.gather([&](int k) {
                            return Ray{placement.point_to_mesh(lanes_[k].ray.origin),
                                       placement.to_mesh.vector(lanes_[k].ray.direction)};
                          }) && traverse(placement.bvh, inner, static_cast<std::int32_t>(instance));
                        });
  }

  TRILUME_AVX2 bool traverse(const MeshView& bvh, const RayBeam& beam, std::int32_t instance = 0) {
    return traverse_bvh(bvh, beam, box_slack, [&](std::uint32_t item) TRILUME_AVX2 {
      beam.intersect(bvh.triangle(item), [&](int k, TriangleHit& hit) {
        auto& [place, ray, collector, caller_t] = lanes_[k];
        hit.instance = instance;
        hit.item = item;
        if (hit.t < ray.t_min || !(hit.t <= t_max_[k]) ||
            (hit.triangle == ray.skip_triangle && instance == ray.skip_instance) ||
            !batch_.counts(ray.t_min, hit))
          return;
        t_max_[k] = collector.add(hit) ? -1 : collector.t_max();
      });
      return true;
    });
  }

  /// Gives up, and returns false, when `visit(item)` does or the steps run out.
  template <class Visit>
  TRILUME_AVX2 bool traverse_bvh(const MeshView& bvh, const RayBeam& beam, float slack,
                                 const Visit& visit) {
    std::array<Siblings, TraversalCursor::stack_size> stack;
    TraversalCursor place{};
    place.begin(stack.data());
    for (float t_max = farthest(); place.node != no_node && t_max >= 0;) {
      if (++steps_ > max_steps) return false;
      const WideNode& node = bvh.nodes[place.node];
      place.advance(node, beam.intersect_slots(node, t_max, slack), beam.octant(), stack.data());
      if (place.items.empty()) continue;
      prefetch_lines(next_read_in(bvh, place.node, {}));
      for (; !place.items.empty(); ++steps_) {
        if (!visit(place.items.take())) return false;
      }
      t_max = farthest();
    }
    return true;
  }

  /// Returns the largest `t_max` of the rays, which is negative once none needs more hits.
  TRILUME_AVX2 float farthest() const {
    const __m256 eight = _mm256_max_ps(_mm256_load_ps(t_max_), _mm256_load_ps(t_max_ + size / 2));
    const __m128 four = _mm_max_ps(_mm256_castps256_ps128(eight), _mm256_extractf128_ps(eight, 1));
    const __m128 two = _mm_max_ps(four, _mm_movehl_ps(four, four));
    return std::max(two[0], two[1]);
  }

  const Batch& batch_;
  int steps_ = 0;
  alignas(32) float t_max_[size];
  std::array<Lane, size> lanes_;
};

}  // namespace trilume

#endif
