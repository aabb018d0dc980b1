#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "trilume/spatial/distance.h"

#include "harness.h"
#include "peers.h"
#include "workloads.h"

namespace trilume::bench {
namespace {

constexpr std::string_view columns =
    "Library | Closest M/s | Signed by crossings | by winding | by visibility | Mean distance | "
    "Inside";

struct Measured {
  double per_microsecond = 0;
  std::vector<float> distance;

  double mean() const {
    return std::accumulate(distance.begin(), distance.end(), 0.0) /
           static_cast<double>(distance.size());
  }
  double inside_percent() const {
    const auto inside = std::ranges::count_if(distance, [](float d) { return d < 0; });
    return 100.0 * static_cast<double>(inside) / static_cast<double>(distance.size());
  }
};

struct PointResult {
  Measured closest, crossings, winding, visibility;
};

double per_microsecond(const std::vector<Vec3f>& points, double ms) {
  return static_cast<double>(points.size()) / ms / 1e3;
}

PointResult measure_points(Context& context, const Workload& work, const std::vector<Vec3f>& host) {
  const Scene scene(context, {work.mesh.on(context)}, work.instances);
  const Buffer<Vec3f> points = to_device(context, host);
  Distances results = distance(context, scene, points);
  const auto measured = [&](const DistanceOptions& options) {
    const double ms =
        median_ms(context, [&] { distance(context, scene, points, options, results.view()); });
    return Measured{per_microsecond(host, ms), to_host(context, results.distance)};
  };
  PointResult result{measured({}), measured({true, SignRule::crossings}),
                     measured({true, SignRule::winding}), measured({true, SignRule::visibility})};
  print_row(fmt::format("Trilume, {} | {:.2f} | {:.2f} | {:.2f} | {:.2f} | {:.7f} | {:.4f}%",
                        context.device().name(), result.closest.per_microsecond,
                        result.crossings.per_microsecond, result.winding.per_microsecond,
                        result.visibility.per_microsecond, result.closest.mean(),
                        result.crossings.inside_percent()));
  return result;
}

PointResult run_point_workload(Setup& setup, const Workload& work, Index count) {
  print_table(fmt::format("Distances to {}", work.name), columns);
  const std::vector<Vec3f> points(work.incoherent.origins.begin(),
                                  work.incoherent.origins.begin() + count);
  PointResult result = measure_points(*setup.contexts()[0], work, points);
  if (setup.gpu) {
    const PointResult on_cpu = measure_points(setup.cpu, work, points);
    check(result.crossings.distance == on_cpu.crossings.distance &&
              result.visibility.distance == on_cpu.visibility.distance,
          "the devices' distances differ");
  }
  if (setup.with_peers && work.instances.size() == 1) {
    EmbreeScene scene(setup.cpu, work.mesh);
    scene.build();
    Measured peer;
    peer.per_microsecond = per_microsecond(
        points, median_ms(setup.cpu, [&] { scene.measure(points, peer.distance); }));
    print_row(fmt::format("{} | {:.2f} | | | | {:.7f} |", EmbreeScene::name(), peer.per_microsecond,
                          peer.mean()));
    check(std::fabs(peer.mean() - result.closest.mean()) < 1e-7, "Embree's distances differ");
  }
  return result;
}

}  // namespace

void run_points(Setup& setup) {
  const PointResult result = run_point_workload(setup, torus_workload(), 1 << 20);
  check(std::fabs(result.closest.mean() - 0.1333531) < 1e-7, "the mean distance");
  check(result.crossings.distance == result.winding.distance &&
            result.crossings.distance == result.visibility.distance,
        "the sign rules disagree");
  for (const Workload& work : uneven_workloads())
    run_point_workload(setup, work, std::ssize(work.incoherent.origins) / 16);
}

}  // namespace trilume::bench
