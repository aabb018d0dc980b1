#pragma once

#include "spatial/ray/ray_arrays.h"
#include "spatial/ray/ray_tiles.h"

namespace trilume {

/// The caller's `HitsView`, as kernels see it. An array that is not wanted is empty.
struct HitArrays {
  using HitCollector = ClosestHitCollector;
  Span<float> t;
  Span<std::int32_t> triangle;
  Span<std::int32_t> instance;
  Span<Vec2f> uv;

  TRILUME_INLINE Hit load(Index i) const { return {t[i], triangle[i], instance[i], uv[i]}; }
  TRILUME_INLINE void store(Index i, const Hit& hit) const {
    if (!t.empty()) t[i] = hit.t;
    if (!triangle.empty()) triangle[i] = hit.triangle;
    if (!instance.empty()) instance[i] = hit.instance;
    if (!uv.empty()) uv[i] = hit.uv;
  }
};

struct HitFlags {
  using HitCollector = AnyHitCollector;
  Span<std::uint8_t> flags;

  TRILUME_INLINE void store(Index i, bool hit) const { flags[i] = hit ? 1 : 0; }
};

struct CrossingCounts {
  using HitCollector = CrossingCollector;
  Span<std::int32_t> counts;

  TRILUME_INLINE void store(Index i, std::uint32_t count) const {
    counts[i] = static_cast<std::int32_t>(minimum(count, std::uint32_t{INT32_MAX}));
  }
};

/// Does the work of a `RayBatch` in a scene that needs "spatial/ray/exact_traversal.h".
template <class Output>
struct CastExactly {
  using HitCollector = typename Output::HitCollector;
  static constexpr int block_size = PixelTiles::tile_pixels;
  static constexpr Index grain = 256;
  ExactView scene;
  RayArrays rays;
  Output output;

  TRILUME_INLINE void operator()(Index i) const {
    const Index place = rays.place(i);
    if (place < 0) return;
    auto collector = HitCollector::up_to(INFINITY);
    double t_limit = 0;
    rays.visit_exactly(scene, place, t_limit, [&](const Hit& hit, [[maybe_unused]] double t) {
      if constexpr (std::is_same_v<HitCollector, ClosestHitCollector>) {
        // The collector knows only the rounded t, so it is left to settle true ties.
        if (t < t_limit) collector = HitCollector::up_to(INFINITY);
        t_limit = t;
      }
      return collector.add(hit);
    });
    output.store(place, collector.result());
  }
};

#define TRILUME_RAY_QUERY(Output)                             \
  TRILUME_TILES(RayBatch<MeshView, RayArrays, Output>);       \
  TRILUME_TILES(RayBatch<InstancesView, RayArrays, Output>);  \
  TRILUME_SEARCH(RayBatch<MeshView, RayArrays, Output>);      \
  TRILUME_SEARCH(RayBatch<InstancesView, RayArrays, Output>); \
  TRILUME_KERNEL(CastExactly<Output>)
TRILUME_RAY_QUERY(HitArrays);
TRILUME_RAY_QUERY(HitFlags);
TRILUME_RAY_QUERY(CrossingCounts);

/// Writes each ray's crossings where its count has made room, and heap-sorts them there.
template <class SceneView>
struct ListCrossings {
  static constexpr int block_size = 128;
  static constexpr Index grain = 256;
  SceneView scene;
  RayArrays rays;
  Span<const std::uint32_t> starts;
  Span<Index> offsets;
  HitArrays hits;
  /// For an `ExactView`, this has room for the t that orders each hit.
  Span<double> exact_t;

  static constexpr bool is_exact = std::is_same_v<SceneView, ExactView>;

  struct Crossing {
    Hit hit;
    double t;

    TRILUME_INLINE bool precedes(const Crossing& other) const {
      return t != other.t ? t < other.t : comes_before(hit, other.hit);
    }
  };

  TRILUME_INLINE void operator()(Index i) const {
    const Index first = offsets[i] = starts[i];
    if (i + 1 == starts.size() || starts[i + 1] == first) return;
    Index count = 0;
    const auto add = [&](const Hit& hit, double t) {
      if (hit.crossing != 0) store(first + count++, {hit, t});
      return false;
    };
    if constexpr (is_exact) {
      double t_limit = 0;
      rays.visit_exactly(scene, i, t_limit, add);
      sort(first, count);
    } else {
      CallerT caller_t{};
      const Ray ray = rays.ray(i, caller_t);
      visit_hits(scene, ray, minimum(ray.t_max, FLT_MAX), [&](const TriangleHit& hit) {
        return !rays.is_self_hit(scene, ray.t_min, hit) && add(hit, hit.t);
      });
      sort(first, count);
      for (Index k = first; k < first + count; ++k) hits.t[k] = caller_t(hits.t[k]);
    }
  }

  TRILUME_INLINE Crossing load(Index k) const {
    return {hits.load(k), is_exact ? exact_t[k] : hits.t[k]};
  }
  TRILUME_INLINE void store(Index k, const Crossing& crossing) const {
    hits.store(k, crossing.hit);
    if constexpr (is_exact) exact_t[k] = crossing.t;
  }

  TRILUME_INLINE void sort(Index first, Index count) const {
    for (Index root = count / 2; root-- > 0;) sift_down(first, count, root, load(first + root));
    while (--count > 0) {
      const Crossing last = load(first + count);
      store(first + count, load(first));
      sift_down(first, count, 0, last);
    }
  }

  /// Sifts `crossing` down from the vacant `place` in the heap of `count` that starts at `first`.
  TRILUME_INLINE void sift_down(Index first, Index count, Index place,
                                const Crossing& crossing) const {
    for (Index child = 2 * place + 1; child < count; place = child, child = 2 * place + 1) {
      if (child + 1 < count && load(first + child).precedes(load(first + child + 1))) ++child;
      const Crossing later = load(first + child);
      if (!crossing.precedes(later)) break;
      store(first + place, later);
    }
    store(first + place, crossing);
  }
};
TRILUME_KERNEL(ListCrossings<MeshView>);
TRILUME_KERNEL(ListCrossings<InstancesView>);
TRILUME_KERNEL(ListCrossings<ExactView>);

}  // namespace trilume
