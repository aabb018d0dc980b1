#pragma once

#include "spatial/point/point_batch.h"
#include "spatial/ray/ray_tiles.h"

namespace trilume {

/// The caller's `BasicRays`, as kernels see them.
struct RayArrays {
  PointArray origins;
  Span<const Vec3f> directions;
  float t_min;
  float t_max;
  Span<const Vec2f> intervals;
  Span<const std::int32_t> skip_triangles;
  Span<const std::int32_t> skip_instances;
  /// The picture's width, or 0 when the rays are not a picture.
  std::uint32_t width;
  PixelTiles tiles;

  TRILUME_INLINE Index place(Index i) const {
    if (width == 0) return i;
    const Vec2<std::uint32_t> pixel = tiles.pixel(i);
    i = Index{pixel.y} * width + pixel.x;
    return pixel.x < width && i < directions.size() ? i : -1;
  }

  TRILUME_INLINE Ray ray(Index i) const {
    Ray ray{origins.rounded(i), directions[i], t_min, t_max};
    if (!intervals.empty()) {
      // These comparisons keep a NaN, which makes the ray miss.
      const Vec2f own = intervals[i];
      ray.t_min = own.x < t_min ? t_min : own.x;
      ray.t_max = own.y > t_max ? t_max : own.y;
    }
    if (!skip_triangles.empty()) ray.skip_triangle = skip_triangles[i];
    if (!skip_instances.empty()) ray.skip_instance = skip_instances[i];
    return ray;
  }
};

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

#define TRILUME_RAY_QUERY(Output)                            \
  TRILUME_TILES(RayBatch<MeshView, RayArrays, Output>);      \
  TRILUME_TILES(RayBatch<InstancesView, RayArrays, Output>); \
  TRILUME_SEARCH(RayBatch<MeshView, RayArrays, Output>);     \
  TRILUME_SEARCH(RayBatch<InstancesView, RayArrays, Output>)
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

  TRILUME_INLINE void operator()(Index i) const {
    const Index first = offsets[i] = starts[i];
    if (i + 1 == starts.size() || starts[i + 1] == first) return;
    const Ray ray = rays.ray(i);
    Index count = 0;
    visit_crossings(scene, ray, minimum(ray.t_max, FLT_MAX), [&](const Hit& hit) {
      hits.store(first + count++, hit);
      return false;
    });
    for (Index root = count / 2; root-- > 0;)
      sift_down(first, count, root, hits.load(first + root));
    while (--count > 0) {
      const Hit last = hits.load(first + count);
      hits.store(first + count, hits.load(first));
      sift_down(first, count, 0, last);
    }
  }

  /// Sifts `hit` down from the vacant `place` in the heap of `count` hits that starts at `first`.
  TRILUME_INLINE void sift_down(Index first, Index count, Index place, const Hit& hit) const {
    for (Index child = 2 * place + 1; child < count; place = child, child = 2 * place + 1) {
      if (child + 1 < count && comes_before(hits.load(first + child), hits.load(first + child + 1)))
        ++child;
      const Hit later = hits.load(first + child);
      if (!comes_before(hit, later)) break;
      hits.store(first + place, later);
    }
    hits.store(first + place, hit);
  }
};
TRILUME_KERNEL(ListCrossings<MeshView>);
TRILUME_KERNEL(ListCrossings<InstancesView>);

}  // namespace trilume
