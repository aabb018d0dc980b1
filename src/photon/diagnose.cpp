// Finds the faults of a geometry that let photons into the wrong material.

#include <set>

#include <fmt/format.h>

#include "trilume/mesh/check.h"
#include "trilume/mesh/measure.h"

#include "core/parallel.h"
#include "core/primitives.h"
#include "photon/detector_state.h"
#include "photon/solid_kernels.h"
#include "spatial/scene_state.h"

namespace trilume::photon {
namespace {

bool is_inverted(Context& context, const Mesh& mesh) {
  const Box3f box = bounds(context, mesh.positions);
  const Vec3d size = maximum(cast<double>(box.size()), {1e-30, 1e-30, 1e-30});
  return reduce(context, mesh.triangles.size(),
                SignedVolume{mesh.positions,
                             mesh.triangles,
                             cast<double>(box.center()),
                             {1 / size.x, 1 / size.y, 1 / size.z}}) < 0;
}

void check_shape(Context& context, const Solid& solid, const std::string& name) {
  const MeshCheck faults = check(context, *solid.mesh);
  if (faults.open_edges > 0 && !solid.sheet) {
    context.warn(fmt::format(
        "{} is open: {} edges have no neighbour, and photons can slip in and out there; if that "
        "is meant, mark it as a sheet",
        name, faults.open_edges));
  }
  if (faults.flipped_edges > 0) {
    context.warn(fmt::format(
        "{} has faces that are inverted against their neighbours, along {} edges; inside and "
        "outside are swapped there",
        name, faults.flipped_edges));
  } else if (faults.open_edges == 0 && is_inverted(context, *solid.mesh)) {
    context.warn(name +
                 " is inverted: its faces point inward, so `outside` names what it encloses");
  }
}

/// A site with a face where the solid has one.
std::optional<Site> find_coincidence(Context& context, const detail::DetectorState& detector,
                                     Index index) {
  constexpr Index probes = 1 << 15;
  constexpr Index least_probes_each = 12;
  const Solid& solid = detector.geometry.solids[index];
  const SolidStore& store = detector.solids;
  const Index triangles = solid.mesh->triangles.size();
  const Index each =
      std::min(triangles, std::max(least_probes_each, probes / std::ssize(solid.placements)));
  Index site = FindFirst::none;
  with_scene_view(store.scene, [&]<class View>(const View& view) {
    const SolidPlace& place = store.places[index];
    site = reduce(context, each * std::ssize(solid.placements),
                  FindCoincidence<View>{{},
                                        view,
                                        store.view(),
                                        place.first_instance,
                                        place.first_triangle,
                                        triangles,
                                        each})
               .item;
  });
  if (site == FindFirst::none) return std::nullopt;
  return read_element(context, store.sites, site);
}

}  // namespace

void diagnose(Context& context, const detail::DetectorState& detector) {
  const Geometry& geometry = detector.geometry;
  std::set<std::pair<Index, Index>> coinciding;
  for (Index index = 0; index < std::ssize(geometry.solids); ++index) {
    const std::string name = describe_solid(geometry, index);
    check_shape(context, geometry.solids[index], name);
    const std::optional<Site> other = find_coincidence(context, detector, index);
    if (!other || !coinciding.insert(std::minmax<Index>({index, other->solid})).second) continue;
    context.warn(fmt::format(
        "{} has faces that coincide with {}{}; a photon meets only one of the two, so give a "
        "shared face once, with a material on each side",
        name,
        other->solid == index ? "others of its own"
                              : "those of " + describe_solid(geometry, other->solid),
        geometry.solids[other->solid].placements.size() > 1
            ? fmt::format(" (placement {})", other->placement)
            : ""));
  }
}

}  // namespace trilume::photon
