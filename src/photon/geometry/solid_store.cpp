// Turns solids into a scene, with a `Facet` for each triangle and a `PlacedSolid` for each
// placement.

#include <algorithm>
#include <cmath>

#include "trilume/mesh/measure.h"

#include "core/parallel/parallel.h"
#include "core/require.h"
#include "photon/geometry/detector_state.h"
#include "photon/geometry/solid_kernels.h"
#include "spatial/scene_state.h"

namespace trilume::photon {
namespace {

/// Solids that share a mesh.
struct Group {
  std::vector<std::int32_t> solids;
  Index positions = 0;
  Index triangles = 0;
  bool encloses = false;
};

/// The bounding box of the centres of the solids that are placed more than once.
Box3d bound_repeated(Context& context, const std::vector<Solid>& solids) {
  Box3d box;
  for (const Solid& solid : solids) {
    if (solid.placements.size() == 1) continue;
    const Vec3d middle = bounds(context, *solid.mesh).center();
    for (const Placement& placement : solid.placements)
      box = merged(box, transform_point(placement.transform, middle));
  }
  return box;
}

/// Whether a solid's bounding box contains the box. That is rough, but a wrong hint only costs
/// time.
bool encloses(Context& context, const Solid& solid, const Box3d& box) {
  if (solid.placements.size() > 1 || box.empty()) return false;
  const Box3d own = bounds(context, *solid.mesh);
  const Matrix4& pose = solid.placements[0].transform;
  const Vec3d middle = transform_point(pose, own.center());
  const Vec3d half = absolute(transform_vector(pose, {own.size().x / 2, 0, 0})) +
                     absolute(transform_vector(pose, {0, own.size().y / 2, 0})) +
                     absolute(transform_vector(pose, {0, 0, own.size().z / 2}));
  const Box3d placed{middle - half, middle + half};
  return merged(placed, box) == placed;
}

std::vector<Group> group_solids(Context& context, const std::vector<Solid>& solids) {
  const Box3d repeated = bound_repeated(context, solids);
  std::vector<Group> groups;
  std::map<std::vector<double>, std::size_t> by_placements;
  for (std::int32_t index = 0; index < std::ssize(solids); ++index) {
    const Mesh& mesh = *solids[index].mesh;
    const bool is_outer = encloses(context, solids[index], repeated);
    std::vector<double> key{mesh.origin.x, mesh.origin.y, mesh.origin.z, is_outer ? 1.0 : 0.0};
    for (const Placement& placement : solids[index].placements) {
      for (const auto& row : placement.transform.rows)
        key.insert(key.end(), row.begin(), row.end());
    }
    std::size_t& chosen = by_placements.try_emplace(std::move(key), groups.size()).first->second;
    if (chosen == groups.size() || groups[chosen].solids.size() == UINT16_MAX ||
        groups[chosen].positions + mesh.positions.size() > max_mesh_elements ||
        groups[chosen].triangles + mesh.triangles.size() > max_mesh_elements) {
      chosen = groups.size();
      groups.push_back({.encloses = is_outer});
    }
    groups[chosen].solids.push_back(index);
    groups[chosen].positions += mesh.positions.size();
    groups[chosen].triangles += mesh.triangles.size();
  }
  return groups;
}

/// Replaces each name of an assignment by its id. The result points into `storage`.
template <class Map>
Choice choice_of(Context& context, const Assignment& given, const Map& known,
                 Buffer<std::uint16_t>& storage) {
  std::vector<std::uint16_t> ids(given.names.size());
  std::ranges::transform(given.names, ids.begin(),
                         [&](const auto& name) { return id_of(name, known); });
  std::vector<std::uint16_t> each(given.per_triangle.size());
  std::ranges::transform(given.per_triangle, each.begin(), [&](auto k) { return ids[k]; });
  storage = to_device(context, each);
  return {ids[0], storage};
}

Mesh join_meshes(Context& context, const Geometry& geometry, const Group& group,
                 View<Facet> facets) {
  Mesh shared{.positions = {context, group.positions}, .triangles = {context, group.triangles}};
  shared.origin = geometry.solids[group.solids[0]].mesh->origin;
  Index positions = 0;
  Index triangles = 0;
  std::uint16_t member = 0;
  for (const std::int32_t index : group.solids) {
    const Solid& solid = geometry.solids[index];
    const Mesh& mesh = *solid.mesh;
    const Index count = mesh.triangles.size();
    copy(context, mesh.positions,
         shared.positions.view().subview(positions, mesh.positions.size()));
    Buffer<std::uint16_t> ids[3];
    for_each(context, count,
             MakeFacets{mesh.positions, mesh.triangles,
                        choice_of(context, solid.inside, geometry.materials, ids[0]),
                        choice_of(context, solid.outside, geometry.materials, ids[1]),
                        choice_of(context, solid.surface, geometry.surfaces, ids[2]), member++,
                        static_cast<std::int32_t>(positions),
                        shared.triangles.view().subview(triangles, count),
                        facets.subview(triangles, count)});
    positions += mesh.positions.size();
    triangles += count;
  }
  return shared;
}

/// Photons are followed in float32 about one origin, which cannot suit solids that lie far apart.
void warn_of_lost_detail(Context& context, const Scene& scene) {
  for (const InstanceFrame& frame : to_host(context, scene.state().frames)) {
    const double size = 2 * frame.sphere.radius;
    const double reach = max_component(absolute(frame.offset + frame.sphere.center));
    const double step = std::ldexp(1.0, std::ilogb(reach + frame.sphere.radius) - 23);
    if (!frame.is_far || step <= 1e-4 * size) continue;
    return context.warn(fmt::format(
        "a solid is {:.3g} across and lies {:.3g} from the detector's origin, where a photon's "
        "position has a step of {:.2g}; for its full detail, simulate it apart from what is far",
        size, reach, step));
  }
}

}  // namespace

GeometryView SolidStore::view() const {
  return {scene.state().placements.data(), starts.data(), facets.data(), placed_solids.data()};
}

SolidStore store_solids(Context& context, const Geometry& geometry, const ChannelStore& channels) {
  const std::vector<Group> groups = group_solids(context, geometry.solids);
  Index triangles = 0;
  for (const Group& group : groups) triangles += group.triangles;
  require(triangles <= UINT32_MAX, "detector: the solids have {} triangles, and the limit is {}",
          triangles, UINT32_MAX);

  Buffer<Facet> facets(context, triangles);
  std::vector<std::shared_ptr<const Mesh>> meshes;
  std::vector<Instance> instances;
  std::vector<InstanceStart> starts;
  std::vector<PlacedSolid> placed_solids;
  std::vector<SolidPlace> places(geometry.solids.size());
  Index first_facet = 0;
  Index enclosing_triangles = 0;
  std::optional<std::int32_t> enclosure;
  for (const Group& group : groups) {
    SolidPlace place{static_cast<std::int32_t>(meshes.size()),
                     static_cast<std::int32_t>(instances.size()), 0};
    for (const std::int32_t solid : group.solids) {
      places[solid] = place;
      place.first_triangle +=
          static_cast<std::int32_t>(geometry.solids[solid].mesh->triangles.size());
    }
    meshes.push_back(std::make_shared<const Mesh>(join_meshes(
        context, geometry, group, facets.view().subview(first_facet, group.triangles))));
    const std::vector<Placement>& placements = geometry.solids[group.solids[0]].placements;
    for (std::int32_t k = 0; k < std::ssize(placements); ++k) {
      instances.push_back({place.mesh, placements[k].transform});
      starts.push_back({static_cast<std::uint32_t>(first_facet),
                        static_cast<std::uint32_t>(placed_solids.size())});
      for (const std::int32_t solid : group.solids) {
        placed_solids.push_back(
            {channels.of_solids[solid][k],
             static_cast<float>(geometry.solids[solid].placements[k].efficiency), solid, k});
      }
    }
    first_facet += group.triangles;
    if (!group.encloses || group.triangles < enclosing_triangles) continue;
    enclosing_triangles = group.triangles;
    enclosure = place.first_instance;
  }
  Scene scene(context, std::move(meshes), std::move(instances));
  warn_of_lost_detail(context, scene);
  TraversalHints hints(context, scene, enclosure);
  return {std::move(scene),
          places,
          to_device(context, places),
          to_device(context, starts),
          std::move(facets),
          to_device(context, placed_solids),
          std::move(hints)};
}

}  // namespace trilume::photon
