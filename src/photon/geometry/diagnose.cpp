// Finds the faults of a geometry that let photons into the wrong material.

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "trilume/mesh/check.h"

#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "core/text.h"
#include "photon/geometry/detector_state.h"
#include "photon/geometry/solid_kernels.h"
#include "photon/optics/checks.h"
#include "photon/optics/thin_film.h"
#include "spatial/scene_state.h"

namespace trilume::photon {
namespace {

/// Gives one warning for each kind of fault, about the first solid that has it.
class SolidFaults {
 public:
  enum Kind : std::uint8_t { open, flipped, inverted, no_sensor, film, coincident, kinds };

  bool has(Kind kind) const { return counts_[kind] > 0; }
  void add(Kind kind, std::string message) {
    if (counts_[kind]++ == 0) messages_[kind] = std::move(message);
  }
  void warn(const Context& context) const {
    for (int kind = 0; kind < kinds; ++kind) {
      if (counts_[kind] == 0) continue;
      context.warn(messages_[kind] + (counts_[kind] == 1
                                          ? ""
                                          : fmt::format(" (the same goes for {})",
                                                        counted(counts_[kind] - 1, "more solid"))));
    }
  }

 private:
  std::array<Index, kinds> counts_{};
  std::array<std::string, kinds> messages_;
};

void check_shape(Context& context, const Solid& solid, Orientation orientation,
                 const std::string& name, SolidFaults& found) {
  if (orientation.is_inverted) {
    found.add(SolidFaults::inverted,
              name + " is inverted: its faces point inward, so `outside` names what it encloses");
  }
  if (orientation.is_clean) return;
  const MeshCheck faults = check(context, *solid.mesh);
  if (faults.open_edges > 0 && !solid.sheet) {
    found.add(SolidFaults::open, fmt::format("{} is open: {} edges have no neighbour, and photons "
                                             "can slip in and out there; if that "
                                             "is meant, mark it as a sheet",
                                             name, faults.open_edges));
  }
  if (faults.flipped_edges > 0) {
    found.add(SolidFaults::flipped,
              fmt::format("{} has faces that are inverted against their neighbours, along {} edges "
                          "where it does not tell which are right; each has `outside` on its own "
                          "counter-clockwise side",
                          name, faults.flipped_edges));
  }
}

/// Returns the first of a solid's probes that meets another face in the same place, or with
/// `only_probe`, the first placed solid that this one meets. Either may be `FindFirst::none`.
Index find_coincidence(Context& context, const detail::DetectorState& detector, Index index,
                       Index only_probe = FindFirst::none) {
  constexpr Index probes = 1 << 15;
  constexpr Index least_probes_each = 12;
  const Solid& solid = detector.geometry.solids[index];
  const SolidStore& store = detector.solids;
  const Index triangles = solid.mesh->triangles.size();
  const Index each =
      std::min(triangles, std::max(least_probes_each, probes / std::ssize(solid.placements)));
  const Index count = only_probe == FindFirst::none ? each * std::ssize(solid.placements) : 1;
  Index found = FindFirst::none;
  with_scene_view(store.scene, [&]<class View>(const View& view) {
    const SolidPlace& place = store.places[index];
    const FindCoincidence<View> body{
        {},        view, store.view(), place.first_instance, place.first_triangle,
        triangles, each, only_probe};
    found = reduce(context, count, body).item;
  });
  return found;
}

/// Returns the solid that the warning names beside this one, if this is the first with the fault.
std::optional<Index> check_coincidence(Context& context, const detail::DetectorState& detector,
                                       Index index, SolidFaults& found) {
  const Index probe = find_coincidence(context, detector, index);
  if (probe == FindFirst::none) return std::nullopt;
  if (found.has(SolidFaults::coincident)) {
    found.add(SolidFaults::coincident, {});
    return std::nullopt;
  }
  const Geometry& geometry = detector.geometry;
  const PlacedSolid other = read_element(context, detector.solids.placed_solids,
                                         find_coincidence(context, detector, index, probe));
  found.add(
      SolidFaults::coincident,
      fmt::format(
          "{} has faces that coincide with {}{}; a photon meets only one of the two, so give a "
          "shared face once, with a material on each side",
          describe_solid(geometry, index),
          other.solid == index ? "others of its own"
                               : "those of " + describe_solid(geometry, other.solid),
          geometry.solids[other.solid].placements.size() > 1
              ? fmt::format(" (placement {})", other.placement)
              : ""));
  return other.solid;
}

/// Describes a wavelength at which a film is asked to detect more of the light at normal incidence
/// than it absorbs.
std::optional<std::string> find_excess(const ThinFilm& film, const Table& inside,
                                       const Table& outside) {
  for (const Table* table : {&film.detect, &film.extinction, &inside}) {
    for (const double wavelength : table->x.size() > 1 ? table->x : std::vector{400.0}) {
      const auto at = [&](const Table& property) {
        return static_cast<float>(property(wavelength));
      };
      const auto absorbed = [&](const Table& near, const Table& far) {
        const auto [r, t] = airy_amplitudes({{}, 1, at(near), at(far)},
                                            {{at(film.refractive_index), at(film.extinction)},
                                             static_cast<float>(film.thickness_nm / wavelength)});
        return 1 - r.s * r.s - (film.opaque ? 0 : t.s * t.s);
      };
      const float most = std::max(absorbed(inside, outside), absorbed(outside, inside));
      if (at(film.detect) > most + 1e-3f)
        return fmt::format("is to detect {:.3g} of the light at {} nm, but absorbs only {:.3g}",
                           at(film.detect), wavelength, most);
    }
  }
  return std::nullopt;
}

void check_films(const Geometry& geometry, const Solid& solid, const std::string& name,
                 SolidFaults& found) {
  const auto name_at = [](const Assignment& role, Index triangle) -> const std::string& {
    return role.names[name_index(role, triangle)];
  };
  for (std::size_t k = 0; k < solid.surface.names.size(); ++k) {
    const std::string& surface = solid.surface.names[k];
    const auto* film =
        surface.empty() ? nullptr : std::get_if<ThinFilm>(&geometry.surfaces.at(surface));
    if (film == nullptr || film->detect_per != ThinFilm::DetectPer::incident) continue;
    const std::vector<std::int32_t>& chosen = solid.surface.per_triangle;
    const Index triangle = std::ranges::find(chosen, static_cast<std::int32_t>(k)) - chosen.begin();
    if (!chosen.empty() && triangle == std::ssize(chosen)) continue;
    if (const auto excess = find_excess(
            *film, geometry.materials.at(name_at(solid.inside, triangle)).refractive_index,
            geometry.materials.at(name_at(solid.outside, triangle)).refractive_index)) {
      return found.add(SolidFaults::film,
                       fmt::format("{}: the film {} {}, and detects no more than that", name,
                                   excerpt(surface), *excess));
    }
  }
}

}  // namespace

void diagnose(Context& context, const detail::DetectorState& detector,
              const std::vector<Orientation>& orientations) {
  const Geometry& geometry = detector.geometry;
  SolidFaults found;
  std::optional<Index> already_named;
  for (Index index = 0; index < std::ssize(geometry.solids); ++index) {
    const Solid& solid = geometry.solids[index];
    const std::string name = describe_solid(geometry, index);
    check_shape(context, solid, orientations[index], name, found);
    check_films(geometry, solid, name, found);
    if (!solid.sensor && std::isfinite(max_efficiency(solid.surface, geometry.surfaces))) {
      found.add(SolidFaults::no_sensor,
                name + " detects light but is not a sensor, so its hits have the channel -1");
    }
    if (index == already_named) continue;
    if (const auto other = check_coincidence(context, detector, index, found))
      already_named = other;
  }
  found.warn(context);
}

}  // namespace trilume::photon
