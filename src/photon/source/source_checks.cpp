#include "photon/source/source_checks.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "trilume/spatial/distance.h"

#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "core/require.h"
#include "core/text.h"
#include "core/warning_list.h"
#include "photon/source/source_kernels.h"

namespace trilume::photon {
namespace {

/// The message for each `RowFault`, in its order.
constexpr const char* row_causes[] = {
    "",
    "position is not finite",
    "direction is zero or not finite",
    "wavelength must be in nm, from 10 to 1e7",
    "polarization must be finite, and have a part across the direction",
    "time must be within 1e15 ns of zero",
    "weight must be from 0 to 1",
    "flags has a bit that is no history flag",
    "event cannot be negative",
    "photon cannot be negative",
    "step must be from 0 to 1e9",
    "start is not finite",
    "end is not finite",
    "beta must be from 0 to 1",
    "energy must be finite and not negative",
    "charge must be from -1000 to 1000",
};

using Fault = std::optional<TableFault>;

Fault whole(std::string cause) { return TableFault{-1, std::move(cause)}; }

template <class Arrays>
Fault find_bad_row(Context& context, const Arrays& arrays, Index count) {
  const Index found = reduce(context, count, FindBadRow<Arrays>{{}, arrays}).item;
  if (found == FindFirst::none) return std::nullopt;
  return TableFault{found / 256, row_causes[found % 256]};
}

/// Checks the device and the length of each of a source's arrays.
template <class Arrays>
void require_arrays(const RowCheck& rows, const Arrays& source) {
  for_each_option(source, OptionUse::all, [&]<class T>(const T& member, const Option& option) {
    if constexpr (trilume::detail::is_instance<T, View>) {
      if (option.is_required || !member.empty()) rows.require_all(member, option.name);
    }
  });
}

template <class Point>
Fault common_fault(const Point& source, Index events) {
  if (std::string fault = trilume::range_fault(source); !fault.empty()) return whole(fault);
  const Index event = source.event;
  if (event < 0 || event + events - 1 > INT32_MAX)
    return whole(
        fmt::format("event must be from 0 to {}, not {}", INT32_MAX - events + 1, source.event));
  return std::nullopt;
}

Fault fault_of(Context& /*context*/, const Isotropic& source) {
  if (source.positions.empty()) return whole("positions is empty");
  const auto bad = std::ranges::find_if_not(source.positions, is_within_reach<double>);
  if (bad != source.positions.end())
    return TableFault{bad - source.positions.begin(), "position is not finite"};
  return common_fault(source, std::ssize(source.positions));
}

Fault fault_of(Context& /*context*/, const Beam& beam) {
  const Vec3d direction = normalized(beam.direction);
  if (!is_within_reach(beam.position)) return whole("position is not finite");
  if (!(length(direction) > 0.5)) return whole("direction is zero or not finite");
  if (beam.polarization && !(length(cross(direction, normalized(*beam.polarization))) > 1e-5))
    return whole(row_causes[static_cast<int>(RowFault::polarization)]);
  return common_fault(beam, 1);
}

Fault fault_of(Context& context, const GivenPhotons& source) {
  const PhotonView& given = source.photons;
  const RowCheck rows{context, "photons", "position", given.position.size()};
  require_arrays(rows, source);
  if (rows.count > UINT32_MAX) return whole("position has more than 2^32 rows");
  if (source.copies < 1 || source.copies > max_photons / std::max<Index>(rows.count, 1))
    return whole(
        fmt::format("copies must be 1 or more, for up to 1e15 photons, not {}", source.copies));
  if (source.copies > 1 && !given.photon.empty())
    return whole("copies cannot be made of photons that have their numbers; leave out `photon`");
  return find_bad_row(context, arrays_of(given), rows.count);
}

Fault fault_of(Context& context, const ParticleSteps& steps) {
  const RowCheck rows{context, "steps", "start", steps.start.size()};
  require_arrays(rows, steps);
  if (rows.count > 0 && steps.beta.empty() && steps.energy.empty())
    return whole("beta or energy is needed: one for Cherenkov light, the other for scintillation");
  if (!quantity::wavelength.contains(steps.min_wavelength) ||
      !quantity::wavelength.contains(steps.max_wavelength) ||
      steps.min_wavelength >= steps.max_wavelength) {
    return whole(fmt::format("min_wavelength and max_wavelength are {} and {}, but must rise, {}",
                             steps.min_wavelength, steps.max_wavelength,
                             quantity::wavelength.wanted));
  }
  return find_bad_row(context, arrays_of(steps), rows.count);
}

}  // namespace

GivenArrays arrays_of(const PhotonView& photons) {
  return {photons.position, photons.direction, photons.wavelength, photons.polarization,
          photons.time,     photons.weight,    photons.flags,      photons.event,
          photons.photon,   photons.step};
}

StepArrays arrays_of(const ParticleSteps& steps) {
  return {steps.start,
          steps.end,
          steps.beta,
          steps.energy,
          steps.time,
          steps.charge,
          steps.event,
          static_cast<float>(1 / steps.max_wavelength),
          static_cast<float>(1 / steps.min_wavelength)};
}

std::optional<TableFault> find_fault(Context& context, const Source& source) {
  return std::visit([&](const auto& kind) { return fault_of(context, kind); }, source);
}

void set_photon_count(std::vector<Source>& sources, Index photons) {
  require(photons >= 0 && photons <= max_photons, "photons must be from 0 to 1e15, not {}",
          photons);
  std::vector<Index*> counts;
  for (Source& source : sources) {
    if (auto* isotropic = std::get_if<Isotropic>(&source)) counts.push_back(&isotropic->photons);
    if (auto* beam = std::get_if<Beam>(&source)) counts.push_back(&beam->photons);
  }
  require(!counts.empty(),
          "a number of photons needs an isotropic source or a beam, and there is none");
  const bool are_unset =
      std::ranges::all_of(counts, [](const Index* count) { return *count <= 0; });
  const auto share = [&](const Index* count) { return are_unset ? 1 : std::max<Index>(*count, 0); };
  __int128 total = 0;
  for (const Index* count : counts) total += share(count);
  __int128 so_far = 0;
  Index given = 0;
  for (Index* count : counts) {
    so_far += share(count);
    *count = static_cast<Index>(so_far * photons / total) - given;
    given += *count;
  }
}

namespace {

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

}  // namespace

void SourceWarnings::add(const std::vector<Vec3d>& points) {
  points_.insert(points_.end(), points.begin(), points.end());
}

void SourceWarnings::add(Context& context, const PhotonView& photons) {
  const auto has_ended = [](std::uint32_t flags) { return (flags & flag::terminal) != 0; };
  if (!photons.flags.empty() && has_ended(read_element(context, photons.flags, 0)) &&
      std::ranges::all_of(to_host(context, photons.flags), has_ended))
    has_ended_photons_ = true;
}

void SourceWarnings::add(const Geometry& geometry, const ParticleSteps& steps,
                         const std::vector<StepYield>& yields) {
  const auto count = [&](const auto& test) { return std::ranges::count_if(yields, test); };
  const auto outside = count([](const StepYield& yield) { return yield.medium == no_id; });
  const auto shines = [](const StepYield& yield) {
    return yield.cherenkov + yield.scintillation > 0;
  };
  steps_ += std::ssize(yields);
  steps_outside_ += outside;
  steps_unquenched_ += count([](const StepYield& yield) { return yield.is_unquenched != 0; });
  if (outside == 0 && !yields.empty() && count(shines) == 0) has_dark_steps_ = true;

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
    short_indices_.try_emplace(medium, fmt::format("Cherenkov light is made from {} to {} nm, but "
                                                   "the refractive index of {} is given from {} "
                                                   "to {}; set min_wavelength and max_wavelength",
                                                   steps.min_wavelength, steps.max_wavelength,
                                                   excerpt(name), known.front(), known.back()));
  }
}

void SourceWarnings::warn(Context& context, const Detector& detector) const {
  if (!points_.empty()) warn_of_points_on_faces(context, detector, to_device(context, points_));
  if (has_ended_photons_) {
    context.warn(
        "the given photons' flags say that all have ended, so none moves; leave the flags out to "
        "start them again");
  }
  if (steps_outside_ > 0) {
    context.warn(
        fmt::format("{} of the {} particle steps lie outside every solid, and make no light",
                    steps_outside_, steps_));
  }
  if (has_dark_steps_) {
    context.warn(
        "the particle steps make no light: that needs a beta above 1 / refractive_index, or an "
        "energy in a material with scintillation");
  }
  if (steps_unquenched_ > 0) {
    context.warn(fmt::format(
        "{} of the {} particle steps have no length, so Birks's law does not quench their light",
        steps_unquenched_, steps_));
  }
  WarningList media;
  for (const auto& [medium, warning] : short_indices_) media.add(warning);
  media.give(context);
}

}  // namespace trilume::photon
