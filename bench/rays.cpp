#include <algorithm>

#include <fmt/format.h>

#include "trilume/spatial/raycast.h"

#include "harness.h"
#include "peers.h"
#include "workloads.h"

namespace trilume::bench {
namespace {

struct Traced {
  double mrays_per_second = 0;
  std::vector<float> t;
  std::vector<std::int32_t> triangle;

  double hit_percent() const {
    const auto hits = std::ranges::count_if(t, [](float x) { return x < INFINITY; });
    return 100.0 * static_cast<double>(hits) / static_cast<double>(t.size());
  }
  bool same_hits(const Traced& other) const { return t == other.t && triangle == other.triangle; }
};

struct Result {
  double build_ms;
  /// This is 0 when refitting was not measured.
  double refit_ms;
  Traced camera, incoherent, leaks;
  /// The share of incoherent rays that hit when those that start on the surface count too.
  double every_hit_percent = 0;
};

double mrays_per_second(const HostRays& rays, double ms) {
  return static_cast<double>(rays.origins.size()) / ms / 1e3;
}

Traced trace(Context& context, const Scene& scene, const HostRays& host) {
  const Buffer<Vec3f> origins = to_device(context, host.origins);
  const Buffer<Vec3f> directions = to_device(context, host.directions);
  const Rays rays{.origins = origins, .directions = directions, .image_width = host.width};
  Hits hits = raycast(context, scene, rays);
  const double ms = median_ms(context, [&] { raycast(context, scene, rays, hits.view()); });
  return {mrays_per_second(host, ms), to_host(context, hits.t), to_host(context, hits.triangle)};
}

double percent_of_every_hit(Context& context, const Scene& scene, const HostRays& host) {
  const Buffer<Vec3f> origins = to_device(context, host.origins);
  const Buffer<Vec3f> directions = to_device(context, host.directions);
  const Hits hits =
      raycast(context, scene, Rays{.origins = origins, .directions = directions, .t_min = 0});
  return Traced{.t = to_host(context, hits.t)}.hit_percent();
}

Index count_leaks(const Traced& traced) {
  return std::ranges::count_if(traced.t, [](float t) { return t > 1.01f; });
}

void print_result(const std::string& who, const Result& result, const std::string& megabytes) {
  print_row(fmt::format(
      "{} | {:.2f} | {} | {:.1f} | {:.1f} | {:.4f}%, {:.4f}% | {} | {}", who, result.build_ms,
      result.refit_ms > 0 ? fmt::format("{:.2f}", result.refit_ms) : "",
      result.camera.mrays_per_second, result.incoherent.mrays_per_second,
      result.camera.hit_percent(), result.incoherent.hit_percent(),
      result.leaks.t.empty() ? "" : std::to_string(count_leaks(result.leaks)), megabytes));
}

Result run_trilume(Context& context, const Workload& work) {
  const std::shared_ptr<const Mesh> mesh = work.mesh.on(context);
  const double build_ms = median_ms(context, [&] { Scene(context, {mesh}, work.instances); });
  Scene scene(context, {mesh}, work.instances);
  const double refit_ms = median_ms(context, [&] { scene.refit(context); });
  Result result{build_ms,
                refit_ms,
                trace(context, scene, work.camera),
                trace(context, scene, work.incoherent),
                trace(context, scene, work.leaks),
                percent_of_every_hit(context, scene, work.incoherent)};
  print_result("Trilume, " + context.device().name(), result,
               fmt::format("{:.0f}", static_cast<double>(scene.size_bytes()) / 1e6));
  return result;
}

Result run_embree(Context& cpu, const Workload& work) {
  EmbreeScene scene(cpu, work.mesh);
  const auto traced = [&](const HostRays& rays) {
    Traced result;
    result.mrays_per_second =
        mrays_per_second(rays, median_ms(cpu, [&] { scene.cast(rays, result.t); }));
    return result;
  };
  Result result{median_ms(cpu, [&] { scene.build(); }), 0, traced(work.camera),
                traced(work.incoherent), traced(work.leaks)};
  print_result(EmbreeScene::name(), result, "");
  return result;
}

Result run_workload(Setup& setup, const Workload& work) {
  print_table(work.name,
              "Tracer | Build ms | Refit ms | Camera Mrays/s | Incoherent Mrays/s | Rays that hit "
              "| Leaked | MB");
  Result result = run_trilume(*setup.contexts()[0], work);
  if (setup.gpu) {
    const Result on_cpu = run_trilume(setup.cpu, work);
    check(result.camera.same_hits(on_cpu.camera) &&
              result.incoherent.same_hits(on_cpu.incoherent) &&
              result.leaks.same_hits(on_cpu.leaks),
          "the devices' hits differ");
  }
  if (setup.with_peers && work.instances.size() == 1) {
    const Result peer = run_embree(setup.cpu, work);
    check(std::fabs(peer.incoherent.hit_percent() - result.incoherent.hit_percent()) < 0.01,
          "Embree's hits differ");
  }
  return result;
}

}  // namespace

void run_rays(Setup& setup) {
  const Result result = run_workload(setup, torus_workload());
  check(std::fabs(result.camera.hit_percent() - 61.7343) < 1e-4 &&
            std::fabs(result.every_hit_percent - 60.7552) < 1e-4 &&
            std::fabs(result.incoherent.hit_percent() - 60.7549) < 1e-4,
        "the share of rays that hit");
  check(count_leaks(result.leaks) == 0, "rays leaked");
}

void run_uneven_rays(Setup& setup) {
  for (const Workload& work : uneven_workloads()) run_workload(setup, work);
}

}  // namespace trilume::bench
