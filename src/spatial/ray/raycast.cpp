#include "trilume/spatial/raycast.h"

#include <algorithm>

#include "core/parallel/primitives.h"
#include "core/require.h"
#include "spatial/cloud/cloud.h"
#include "spatial/ray/cast_rays.h"
#include "spatial/ray/raycast_kernels.h"
#include "spatial/scene_state.h"

namespace trilume {
namespace {

PlainRange plain_range(const Layout& layout) {
  const double radius = layout.sphere.radius;
  return {
      .center = cast<float>(layout.sphere.center),
      .max_offset = static_cast<float>(std::min(layout.plain_distance, 4 * max_scene_coordinate)),
      .shortest = static_cast<float>(std::max(0x1p-60 * radius, 0x1p-100)),
      .longest = static_cast<float>(std::min(0x1p60 * radius, 0x1p100))};
}

/// Returns how far the scene's box reaches from its centre, with ample room for rounding.
Vec3f surface_extent(const Layout& layout, double rounding) {
  if (layout.bounds.empty()) return {};
  const Vec3d center = layout.origin + layout.sphere.center;
  const double margin = 0x1p-7 * layout.near_reach + 16 * rounding * length(layout.origin);
  return cast<float>(maximum(layout.bounds.max - center, center - layout.bounds.min) +
                     Vec3d{margin, margin, margin});
}

template <class Real>
RayArrays arrays_of(const BasicRays<Real>& rays, const Layout& layout) {
  // Float32 rounds an origin once. A float64 one has seen a few operations, at no cost in detail.
  constexpr double rounding = std::is_same_v<Real, float> ? 0x1p-24 : 0x1p-50;
  const bool is_picture = rays.image_width >= PixelTiles::tile_width &&
                          rays.origins.size() / rays.image_width >= PixelTiles::tile_height;
  return {.origins = {rays.origins, layout.origin},
          .directions = rays.directions,
          .directions64 = rays.directions64,
          .direction_residuals = rays.direction_residuals,
          .count = rays.origins.size(),
          .t_min = rays.t_min,
          .t_max = rays.t_max,
          .intervals = rays.intervals,
          .skip_triangles = rays.skip_triangles,
          .skip_instances = rays.skip_instances,
          .width = is_picture ? static_cast<std::uint32_t>(rays.image_width) : 0,
          .tiles = PixelTiles(rays.image_width),
          .sphere = layout.sphere,
          .plain = plain_range(layout),
          .surface_extent = surface_extent(layout, rounding),
          .self_hit = {static_cast<float>(layout.near_reach),
                       cast<float>(absolute(layout.origin) * rounding)},
          .scene_origin = layout.origin,
          .origin_rounding = rounding};
}

/// Whether the rays must enter each instance in float64. Short of a far instance, only rays that
/// start far from a small one lose its detail, and those in float32 have little to lose.
template <class Real>
bool needs_exact_traversal(const Layout& layout) {
  return layout.has_far_instances ||
         layout.coarseness > (std::is_same_v<Real, float> ? 1e-2 : 1e-4);
}

/// Checks and holds the rays of one call. Its methods are the queries.
class RayQuery {
 public:
  template <class Real>
  RayQuery(Context& context, const Scene& scene, const BasicRays<Real>& rays,
           std::string_view function)
      : context_(context),
        scene_(with_discs(context, scene)),
        rows_{context, function, "origins", rays.origins.size()},
        rays_(arrays_of(rays, scene_.state())),
        is_exact_(needs_exact_traversal<Real>(scene_.state())) {
    require_scene_on_device(context, scene, function);
    rows_.require_all(rays.origins, "origins");
    if (rays.directions64.empty()) {
      rows_.require_all(rays.directions, "directions");
    } else {
      require(rays.directions.empty(), "{}: give either directions or directions64", function);
      rows_.require_all(rays.directions64, "directions64");
    }
    rows_.require_all_or_none(rays.direction_residuals, "direction_residuals");
    rows_.require_all_or_none(rays.intervals, "intervals");
    rows_.require_all_or_none(rays.skip_triangles, "skip_triangles");
    rows_.require_all_or_none(rays.skip_instances, "skip_instances");
    require(rays.skip_instances.empty() || !rays.skip_triangles.empty(),
            "{}: skip_instances needs skip_triangles", function);
    require(rays.skip_triangles.empty() || !rays.skip_instances.empty() ||
                scene.instances().size() <= 1,
            "{}: in a scene of several instances, skip_triangles needs skip_instances", function);
    require(rays.t_min >= 0 && rays.t_max >= rays.t_min,
            "{}: t_min and t_max must be in order from 0 up, not {} and {}", function, rays.t_min,
            rays.t_max);
    require(rays.image_width >= 0, "{}: image_width cannot be {}", function, rays.image_width);
  }

  void closest(const HitsView& hits) const {
    rows_.require_all_or_none(hits.t, "t");
    rows_.require_all_or_none(hits.triangle, "triangle");
    rows_.require_all_or_none(hits.instance, "instance");
    rows_.require_all_or_none(hits.uv, "uv");
    cast_into(HitArrays{hits.t, hits.triangle, hits.instance, hits.uv});
  }

  Hits closest() const {
    Hits hits = make_hits(rows_.count);
    closest(hits.view());
    return hits;
  }

  void any(View<std::uint8_t> hit) const {
    rows_.require_all(hit, "hit");
    cast_into(HitFlags{hit});
  }

  Buffer<std::uint8_t> any() const {
    Buffer<std::uint8_t> hit(context_, rows_.count);
    any(hit);
    return hit;
  }

  void count(View<std::int32_t> crossings) const {
    rows_.require_all(crossings, "crossings");
    cast_into(CrossingCounts{crossings});
  }

  Buffer<std::int32_t> count() const {
    Buffer<std::int32_t> crossings(context_, rows_.count);
    count(crossings);
    return crossings;
  }

  AllHits all() const {
    Buffer<std::uint32_t> starts(context_, rows_.count + 1);
    fill_words(context_, starts.view().subview(rows_.count, 1), 0);
    count({reinterpret_cast<std::int32_t*>(starts.data()), rows_.count, starts.device()});
    const Index total = sum_counts(context_, starts);
    require(total < INT32_MAX,
            "raycast_all: the rays have {} hits, and the limit is {}; cast fewer at a time", total,
            INT32_MAX - 1);
    exclusive_sum(context_, starts);

    AllHits result{{context_, starts.size()}, make_hits(total)};
    const HitArrays hits{result.hits.t, result.hits.triangle, result.hits.instance, result.hits.uv};
    Buffer<double> exact_t(context_, is_exact_ ? total : 0);
    with_view([&]<class SceneView>(const SceneView& view) {
      for_each(context_, starts.size(),
               ListCrossings<SceneView>{view, rays_, starts, result.offsets, hits, exact_t});
    });
    return result;
  }

 private:
  Hits make_hits(Index size) const {
    return {{context_, size}, {context_, size}, {context_, size}, {context_, size}};
  }

  template <class Work>
  void with_view(const Work& work) const {
    if (is_exact_) {
      work(ExactView{scene_.state().instances_view()});
    } else {
      with_scene_view(scene_, work);
    }
  }

  template <class Output>
  void cast_into(const Output& output) const {
    const bool is_picture = rays_.width > 0;
    const Index count =
        is_picture ? rays_.tiles.count(divide_up(rows_.count, rays_.width)) : rows_.count;
    with_view([&]<class SceneView>(const SceneView& view) {
      if constexpr (std::is_same_v<SceneView, ExactView>) {
        for_each(context_, count, CastExactly<Output>{view, rays_, output});
      } else {
        const RayBatch<SceneView, RayArrays, Output> batch{view, rays_, output};
        is_picture ? cast_picture(context_, count, batch) : cast_rays(context_, count, batch);
      }
    });
  }

  Context& context_;
  const Scene& scene_;
  RowCheck rows_;
  RayArrays rays_;
  bool is_exact_;
};

}  // namespace

Hits raycast(Context& context, const Scene& scene, const Rays& rays) {
  return RayQuery(context, scene, rays, "raycast").closest();
}

Hits raycast(Context& context, const Scene& scene, const Rays64& rays) {
  return RayQuery(context, scene, rays, "raycast").closest();
}

void raycast(Context& context, const Scene& scene, const Rays& rays, const HitsView& hits) {
  RayQuery(context, scene, rays, "raycast").closest(hits);
}

void raycast(Context& context, const Scene& scene, const Rays64& rays, const HitsView& hits) {
  RayQuery(context, scene, rays, "raycast").closest(hits);
}

Buffer<std::uint8_t> raycast_any(Context& context, const Scene& scene, const Rays& rays) {
  return RayQuery(context, scene, rays, "raycast_any").any();
}

Buffer<std::uint8_t> raycast_any(Context& context, const Scene& scene, const Rays64& rays) {
  return RayQuery(context, scene, rays, "raycast_any").any();
}

void raycast_any(Context& context, const Scene& scene, const Rays& rays, View<std::uint8_t> hit) {
  RayQuery(context, scene, rays, "raycast_any").any(hit);
}

void raycast_any(Context& context, const Scene& scene, const Rays64& rays, View<std::uint8_t> hit) {
  RayQuery(context, scene, rays, "raycast_any").any(hit);
}

Buffer<std::int32_t> raycast_count(Context& context, const Scene& scene, const Rays& rays) {
  return RayQuery(context, scene, rays, "raycast_count").count();
}

Buffer<std::int32_t> raycast_count(Context& context, const Scene& scene, const Rays64& rays) {
  return RayQuery(context, scene, rays, "raycast_count").count();
}

void raycast_count(Context& context, const Scene& scene, const Rays& rays,
                   View<std::int32_t> crossings) {
  RayQuery(context, scene, rays, "raycast_count").count(crossings);
}

void raycast_count(Context& context, const Scene& scene, const Rays64& rays,
                   View<std::int32_t> crossings) {
  RayQuery(context, scene, rays, "raycast_count").count(crossings);
}

AllHits raycast_all(Context& context, const Scene& scene, const Rays& rays) {
  return RayQuery(context, scene, rays, "raycast_all").all();
}

AllHits raycast_all(Context& context, const Scene& scene, const Rays64& rays) {
  return RayQuery(context, scene, rays, "raycast_all").all();
}

}  // namespace trilume
