// Warnings about sources that are allowed, but seldom meant.

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "trilume/spatial/distance.h"

#include "core/parallel/primitives.h"
#include "core/text.h"
#include "photon/source/source_checks.h"

namespace trilume::photon {

void warn_of_points_on_faces(Context& context, const Detector& detector, View<const Vec3d> points) {
  const Scene& scene = detector.scene();
  if (scene.bounds().empty()) return;
  const double rounding = 0x1p-23 * max_component(scene.bounds().size());
  const std::vector<float> distances =
      to_host(context, distance(context, scene, points, {.max_distance = rounding}).distance);
  const auto is_on_face = [](float each) { return each < INFINITY; };
  const auto first = std::ranges::find_if(distances, is_on_face);
  if (first == distances.end()) return;
  const Vec3d point = read_element(context, points, first - distances.begin());
  const auto others = std::count_if(first + 1, distances.end(), is_on_face);
  context.warn(
      fmt::format("the source at {},{},{}{} lies on a face, so its light may start on either side; "
                  "move it {:.1g} mm or more to the side that is meant",
                  point.x, point.y, point.z,
                  others > 0 ? fmt::format(", like {} more,", others) : "", 10 * rounding));
}

void warn_of_ended_photons(Context& context, const PhotonView& photons) {
  const auto has_ended = [](std::uint32_t flags) { return (flags & flag::terminal) != 0; };
  if (photons.flags.empty() || !has_ended(read_element(context, photons.flags, 0)) ||
      !std::ranges::all_of(to_host(context, photons.flags), has_ended))
    return;
  context.warn(
      "the given photons' flags say that all have ended, so none moves; leave the flags out to "
      "start them again");
}

void warn_of_steps(Context& context, const Geometry& geometry, const ParticleSteps& steps,
                   const std::vector<StepYield>& yields) {
  const auto count = [&](const auto& test) { return std::ranges::count_if(yields, test); };
  const auto outside = count([](const StepYield& yield) { return yield.medium == no_id; });
  if (outside > 0) {
    context.warn(
        fmt::format("{} of the {} particle steps lie outside every solid, and make no light",
                    outside, yields.size()));
  } else if (!yields.empty() && count([](const StepYield& yield) {
                                  return yield.cherenkov + yield.scintillation > 0;
                                }) == 0) {
    context.warn(
        "the particle steps make no light: that needs a beta above 1 / refractive_index, or an "
        "energy in a material with scintillation");
  }
  if (const auto unquenched =
          count([](const StepYield& yield) { return yield.is_unquenched != 0; }))
    context.warn(fmt::format(
        "{} of the {} particle steps have no length, so Birks's law does not quench their light",
        unquenched, yields.size()));

  std::set<std::uint16_t> radiating;
  for (const StepYield& yield : yields) {
    if (yield.cherenkov > 0) radiating.insert(yield.medium);
  }
  for (const std::uint16_t medium : radiating) {
    const auto& [name, material] = *std::next(geometry.materials.begin(), medium);
    const std::vector<double>& known = material.refractive_index.x;
    if (known.size() < 2 ||
        (known.front() <= steps.min_wavelength && known.back() >= steps.max_wavelength))
      continue;
    context.warn(fmt::format(
        "Cherenkov light is made from {} to {} nm, but the refractive index of {} is given from {} "
        "to {}; set min_wavelength and max_wavelength",
        steps.min_wavelength, steps.max_wavelength, excerpt(name), known.front(), known.back()));
  }
}

}  // namespace trilume::photon
