#include "trilume/spatial/distance.h"

#include <algorithm>

#include "trilume/spatial/options.h"

#include "core/parallel/primitives.h"
#include "core/require.h"
#include "spatial/point/distance_kernels.h"
#include "spatial/point/point_batch_kernels.h"
#include "spatial/scene_state.h"
#include "spatial/search_pool.h"
#include "spatial/sign/sign_rule.h"

namespace trilume {
namespace {

constexpr Index max_grid_points = Index{1} << 40;

SignRule resolved(Context& context, const Scene& scene, SignRule rule, std::string_view function) {
  require(rule <= SignRule::shells, "{}: {} is not a sign rule", function, static_cast<int>(rule));
  return rule == SignRule::automatic ? choose_sign_rule(context, scene) : rule;
}

/// Checks the options, and resolves the automatic sign rule.
DistanceOptions resolved(Context& context, const Scene& scene, DistanceOptions options) {
  require_scene_on_device(context, scene, "distance");
  require_in_range(options, "distance");
  options.is_signed = options.is_signed || options.sign != SignRule::automatic;
  if (options.is_signed) options.sign = resolved(context, scene, options.sign, "distance");
  return options;
}

/// Returns the permutation that sorts the points along a Morton curve, or an empty one where
/// sorting would not pay.
Buffer<std::uint32_t> order_points(Context& context, const PointArray& points, Index count) {
  const Index fewest = context.device().is_cuda() ? 1 << 16 : 1 << 12;
  if (count < fewest || count > INT32_MAX) return {};
  const MortonGrid grid(reduce(context, count, BoundQueryPoints{points}));
  Buffer<std::uint32_t> codes(context, count);
  Buffer<std::uint32_t> order(context, count);
  for_each(context, count, CodeQueryPoints{points, grid, codes, order});
  sort_pairs(context, codes, order, CodeQueryPoints::bits);
  return order;
}

/// A `PointBatch` that owns its Morton order.
struct SortedPoints {
  Buffer<std::uint32_t> order;
  PointBatch batch;

  template <class Real>
  SortedPoints(Context& context, const Scene& scene, View<const Vec3<Real>> points)
      : order(order_points(context, {points, scene.origin()}, points.size())),
        batch{{points, scene.origin()}, points.size(), order} {}
};

template <class Real>
void measure(Context& context, const Scene& scene, View<const Vec3<Real>> points,
             const DistanceOptions& options, const BasicDistancesView<Real>& results) {
  const RowCheck rows{context, "distance", "points", points.size()};
  rows.require_all(points, "points");
  rows.require_all_or_none(results.distance, "distance");
  rows.require_all_or_none(results.triangle, "triangle");
  rows.require_all_or_none(results.instance, "instance");
  rows.require_all_or_none(results.point, "point");
  rows.require_all_or_none(results.uv, "uv");

  const SortedPoints sorted(context, scene, points);
  Buffer<std::uint8_t> inside;
  if (options.is_signed && !results.distance.empty()) {
    inside = {context, points.size()};
    find_inside(context, scene, sorted.batch, options.sign, inside);
  }
  DistanceArrays arrays{.distance = results.distance,
                        .triangle = results.triangle,
                        .instance = results.instance,
                        .uv = results.uv,
                        .scene_origin = scene.origin(),
                        .inside = inside};
  if constexpr (std::is_same_v<Real, float>) {
    arrays.point32 = results.point;
  } else {
    arrays.point64 = results.point;
  }
  const Box3d box = scene.bounds();
  const Horizon horizon({box.min - scene.origin(), box.max - scene.origin()}, scene.state().sphere);
  with_scene_view(scene, [&]<class SceneView>(const SceneView& view) {
    search_each(context, points.size(),
                FindClosest<SceneView>{view, sorted.batch, options.max_distance, arrays, horizon});
  });
}

template <class Real>
BasicDistances<Real> measure_into_new(Context& context, const Scene& scene,
                                      View<const Vec3<Real>> points,
                                      const DistanceOptions& options) {
  const Index count = points.size();
  BasicDistances<Real> results{
      {context, count}, {context, count}, {context, count}, {context, count}, {context, count}};
  distance(context, scene, points, options, results.view());
  return results;
}

template <class Real>
void test_points(Context& context, const Scene& scene, View<const Vec3<Real>> points, SignRule sign,
                 View<std::uint8_t> inside) {
  require_scene_on_device(context, scene, "contains");
  const RowCheck rows{context, "contains", "points", points.size()};
  rows.require_all(points, "points");
  rows.require_all(inside, "inside");
  const SignRule rule = resolved(context, scene, sign, "contains");
  find_inside(context, scene, SortedPoints(context, scene, points).batch, rule, inside);
}

template <class Real>
Buffer<std::uint8_t> test_into_new(Context& context, const Scene& scene,
                                   View<const Vec3<Real>> points, SignRule sign) {
  Buffer<std::uint8_t> inside(context, points.size());
  test_points(context, scene, points, sign, inside.view());
  return inside;
}

Index count_points(const Grid& grid, std::string_view function) {
  const auto [x, y, z] = grid.size;
  require(x >= 0 && y >= 0 && z >= 0 && 1.0 * x * y * z <= max_grid_points,
          "{}: the grid's size cannot be {}x{}x{}", function, x, y, z);
  const Index count = Index{x} * y * z;
  const Vec3d sides = grid.box.size();
  require(count == 0 || (is_finite(sides) && absolute(sides) == sides),
          "{}: the grid's box must be finite, with min no more than max", function);
  return count;
}

/// Calls `work(points, results)` on parts of a grid, which bound the memory and the time between
/// reports of progress.
template <class Result, class Work>
Buffer<Result> over_grid(Context& context, const Grid& grid, Index count, const Work& work) {
  Buffer<Result> results(context, count);
  Buffer<Vec3d> points(context,
                       std::min<Index>(count, context.device().is_cuda() ? 1 << 23 : 1 << 18));
  for (Index first = 0; first < count; first += points.size()) {
    if (first > 0) context.synchronize();
    context.report_progress("measuring", static_cast<double>(first) / static_cast<double>(count));
    const View<Vec3d> part = points.view().subview(0, std::min(points.size(), count - first));
    for_each(context, part.size(), MakeGridPoints{grid.box, grid.size, first, part});
    work(View<const Vec3d>(part), results.view().subview(first, part.size()));
  }
  context.report_progress("measuring", 1);
  return results;
}

}  // namespace

Distances distance(Context& context, const Scene& scene, View<const Vec3f> points,
                   const DistanceOptions& options) {
  return measure_into_new(context, scene, points, options);
}

Distances64 distance(Context& context, const Scene& scene, View<const Vec3d> points,
                     const DistanceOptions& options) {
  return measure_into_new(context, scene, points, options);
}

void distance(Context& context, const Scene& scene, View<const Vec3f> points,
              const DistanceOptions& options, const DistancesView& results) {
  measure(context, scene, points, resolved(context, scene, options), results);
}

void distance(Context& context, const Scene& scene, View<const Vec3d> points,
              const DistanceOptions& options, const DistancesView64& results) {
  measure(context, scene, points, resolved(context, scene, options), results);
}

Buffer<std::uint8_t> contains(Context& context, const Scene& scene, View<const Vec3f> points,
                              SignRule sign) {
  return test_into_new(context, scene, points, sign);
}

Buffer<std::uint8_t> contains(Context& context, const Scene& scene, View<const Vec3d> points,
                              SignRule sign) {
  return test_into_new(context, scene, points, sign);
}

void contains(Context& context, const Scene& scene, View<const Vec3f> points, SignRule sign,
              View<std::uint8_t> inside) {
  test_points(context, scene, points, sign, inside);
}

void contains(Context& context, const Scene& scene, View<const Vec3d> points, SignRule sign,
              View<std::uint8_t> inside) {
  test_points(context, scene, points, sign, inside);
}

Buffer<float> distance(Context& context, const Scene& scene, const Grid& grid,
                       const DistanceOptions& options) {
  const Index count = count_points(grid, "distance");
  const DistanceOptions chosen = resolved(context, scene, options);
  return over_grid<float>(context, grid, count, [&](View<const Vec3d> points, View<float> part) {
    measure(context, scene, points, chosen, {.distance = part});
  });
}

Buffer<std::uint8_t> contains(Context& context, const Scene& scene, const Grid& grid,
                              SignRule sign) {
  const Index count = count_points(grid, "contains");
  require_scene_on_device(context, scene, "contains");
  const SignRule rule = resolved(context, scene, sign, "contains");
  return over_grid<std::uint8_t>(context, grid, count,
                                 [&](View<const Vec3d> points, View<std::uint8_t> part) {
                                   test_points(context, scene, points, rule, part);
                                 });
}

}  // namespace trilume
