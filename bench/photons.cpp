#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "harness.h"
#include "support/tank.h"

namespace trilume::bench {
namespace {

double share_of(Index count, const photon::Summary& summary) {
  return static_cast<double>(count) / static_cast<double>(summary.photons);
}

void check_tank(const photon::Summary& summary) {
  using namespace tank_reference;
  const photon::Fates& fates = summary.fates;
  check(std::fabs(share_of(fates.detected, summary) - detected) < 1e-3 &&
            std::fabs(share_of(fates.surface_absorbed, summary) - at_sensors - at_wall) < 1e-3 &&
            std::fabs(share_of(fates.bulk_absorbed, summary) - in_water) < 1e-3,
        "the tank's fractions are off");
  check(fates.escaped == 0, "the tank leaks");
}

/// Returns the fraction of the photons that the wall, which is solid 0, absorbs.
double share_at_wall(Context& context, const photon::Photons& ends) {
  const std::vector<std::int32_t> solids = to_host(context, ends.solid);
  return static_cast<double>(std::ranges::count(solids, 0)) / static_cast<double>(ends.size());
}

}  // namespace

void run_photons(Setup& setup) {
  constexpr Index photons = 10'000'000;
  print_table(
      "Photons in the tank",
      "Device | Set-up, ms | Channels, M photons/s | With sorted hits, M photons/s | Detected | "
      "At sensors | At the wall | In the water | Mean time, ns | Leaked | Inconsistent");
  for (Context* context : setup.contexts()) {
    std::optional<photon::Detector> detector;
    const double set_up =
        median_ms(*context, [&] { detector.emplace(*context, make_tank(*context)); });
    if (!detector) continue;
    photon::Result result;
    photon::Options options{.max_steps = tank_max_steps, .hits = false};
    const auto run = [&] {
      result = propagate(*context, *detector, {tank_flash(photons)}, options);
    };
    const double channels = median_ms(*context, run);
    options.hits = true;
    const double hits = median_ms(*context, run);
    options.final_photons = true;
    run();
    const photon::Summary& summary = result.summary;
    check_tank(summary);
    const double at_wall = share_at_wall(*context, result.final_photons);
    check(std::fabs(at_wall - tank_reference::at_wall) < 1e-3, "the wall's fraction is off");
    print_row(fmt::format(
        "{} | {:.1f} | {:.4g} | {:.4g} | {:.4f} | {:.4f} | {:.4f} | {:.4f} | {:.2f} | {} | {}",
        context->device().name(), set_up, photons / channels / 1e3, photons / hits / 1e3,
        share_of(summary.fates.detected, summary),
        share_of(summary.fates.surface_absorbed, summary) - at_wall, at_wall,
        share_of(summary.fates.bulk_absorbed, summary), summary.mean_detection_time,
        summary.fates.escaped, summary.inconsistent));
  }
}

void run_many_photons(Setup& setup) {
  if (!setup.gpu) return;
  constexpr Index photons = 10'000'000'000;
  print_table("10^10 photons in the tank, channels only",
              "Time, s | M photons/s | Peak memory, GB | Leaked | Inconsistent");
  Context& context = *setup.gpu;
  context.reset_peak_memory();
  const photon::Detector detector(context, make_tank(context));
  photon::Result result;
  const double ms = elapsed_ms([&] {
    result = propagate(context, detector, {tank_flash(photons)},
                       {.max_steps = tank_max_steps, .hits = false});
  });
  const std::vector<std::int64_t> counts = to_host(context, result.channels.count);
  check(std::reduce(counts.begin(), counts.end()) == result.summary.fates.detected,
        "hits are missing from the channels");
  print_row(fmt::format("{:.1f} | {:.1f} | {:.2f} | {} | {}", ms / 1e3, photons / ms / 1e3,
                        static_cast<double>(context.memory_usage().peak_bytes) / 1e9,
                        result.summary.fates.escaped, result.summary.inconsistent));
  check_tank(result.summary);
}

}  // namespace trilume::bench
