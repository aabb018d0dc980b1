#include "trilume/spatial/batched.h"

#include <algorithm>
#include <chrono>

#include "core/require.h"

namespace trilume {
namespace {

/// Calls `work(part)` for each batch, where `part(array, name)` gives the batch's rows of an array
/// that may be empty. A batch is a multiple of `row_length` queries. Its size adapts to the elapsed
/// time, so results must not depend on it.
template <class Work>
void for_each_query_batch(Context& context, const RowCheck& rows, std::string_view stage,
                          Index row_length, const Work& work) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds short_batch{60};
  constexpr Index max_items = 1 << 25;
  Index wanted = context.device().is_cuda() ? max_items : Index{8192} * context.threads();
  for (Index first = 0; first < rows.count;) {
    const Clock::time_point start = Clock::now();
    const Index size =
        std::min(std::max<Index>(1, wanted / row_length) * row_length, rows.count - first);
    work([&](auto array, std::string_view name) {
      rows.require_all_or_none(array, name);
      return array.empty() ? array : array.subview(first, size);
    });
    if (size == rows.count) return;
    first += size;
    context.synchronize();
    context.report_progress(stage, static_cast<double>(first) / static_cast<double>(rows.count));
    if (Clock::now() - start < short_batch) wanted = std::min(4 * wanted, max_items);
  }
}

/// Calls `cast(batch_of_rays, part)` for each batch. A picture is cut only between rows of tiles.
template <class Cast>
void for_each_ray_batch(Context& context, const AnyRays& given, std::string_view function,
                        const Cast& cast) {
  constexpr Index tile_rows = 8;
  const auto cast_all = [&](const auto& rays) {
    const RowCheck rows{context, function, "origins", rays.origins.size()};
    const Index row_length = std::max<Index>(tile_rows * rays.image_width, 1);
    for_each_query_batch(context, rows, "casting", row_length, [&](const auto& part) {
      auto batch = rays;
      batch.origins = part(rays.origins, "origins");
      batch.directions = part(rays.directions, "directions");
      batch.directions64 = part(rays.directions64, "directions64");
      batch.direction_residuals = part(rays.direction_residuals, "direction_residuals");
      batch.intervals = part(rays.intervals, "intervals");
      batch.skip_triangles = part(rays.skip_triangles, "skip_triangles");
      batch.skip_instances = part(rays.skip_instances, "skip_instances");
      cast(batch, part);
    });
  };
  std::visit(cast_all, given);
}

}  // namespace

void raycast_batched(Context& context, const Scene& scene, const AnyRays& rays,
                     const HitsView& hits) {
  for_each_ray_batch(context, rays, "raycast", [&](const auto& batch, const auto& part) {
    raycast(context, scene, batch,
            {part(hits.t, "t"), part(hits.triangle, "triangle"), part(hits.instance, "instance"),
             part(hits.uv, "uv")});
  });
}

void raycast_any_batched(Context& context, const Scene& scene, const AnyRays& rays,
                         View<std::uint8_t> hit) {
  for_each_ray_batch(context, rays, "raycast_any", [&](const auto& batch, const auto& part) {
    raycast_any(context, scene, batch, part(hit, "hit"));
  });
}

void raycast_count_batched(Context& context, const Scene& scene, const AnyRays& rays,
                           View<std::int32_t> crossings) {
  for_each_ray_batch(context, rays, "raycast_count", [&](const auto& batch, const auto& part) {
    raycast_count(context, scene, batch, part(crossings, "crossings"));
  });
}

template <class Real>
void distance_batched(Context& context, const Scene& scene, View<const Vec3<Real>> points,
                      DistanceOptions options, const BasicDistancesView<Real>& results) {
  // The rule is chosen once, so that its warnings are not repeated for each batch.
  if (options.is_signed && options.sign == SignRule::automatic)
    options.sign = choose_sign_rule(context, scene);
  const RowCheck rows{context, "distance", "points", points.size()};
  for_each_query_batch(context, rows, "measuring", 1, [&](const auto& part) {
    distance(
        context, scene, part(points, "points"), options,
        {part(results.distance, "distance"), part(results.triangle, "triangle"),
         part(results.instance, "instance"), part(results.point, "point"), part(results.uv, "uv")});
  });
}

template <class Real>
void contains_batched(Context& context, const Scene& scene, View<const Vec3<Real>> points,
                      SignRule sign, View<std::uint8_t> inside) {
  if (sign == SignRule::automatic) sign = choose_sign_rule(context, scene);
  const RowCheck rows{context, "contains", "points", points.size()};
  for_each_query_batch(context, rows, "measuring", 1, [&](const auto& part) {
    contains(context, scene, part(points, "points"), sign, part(inside, "inside"));
  });
}

template void distance_batched(Context&, const Scene&, View<const Vec3f>, DistanceOptions,
                               const DistancesView&);
template void distance_batched(Context&, const Scene&, View<const Vec3d>, DistanceOptions,
                               const DistancesView64&);
template void contains_batched(Context&, const Scene&, View<const Vec3f>, SignRule,
                               View<std::uint8_t>);
template void contains_batched(Context&, const Scene&, View<const Vec3d>, SignRule,
                               View<std::uint8_t>);

}  // namespace trilume
