#include "photon/geometry/orientation.h"

#include <algorithm>
#include <set>
#include <utility>

#include "photon/geometry/detector_state.h"
#include "spatial/sign/mesh_shells.h"

namespace trilume::photon {
namespace {

using MaterialSet = std::set<std::uint16_t>;

/// A shell as a boundary between materials.
struct Boundary {
  /// The materials of those of its triangles that have a different one on each side.
  MaterialSet inside;
  MaterialSet outside;
  /// Whether its triangles stay as they are given.
  bool is_kept = false;
  bool faces_outward = true;

  const MaterialSet& enclosed() const { return faces_outward ? inside : outside; }
};

/// Notes the materials of each shell. `patches` has the patch of each triangle.
void gather_materials(const std::map<std::string, Material>& materials, const Solid& solid,
                      const Shells& found, const std::vector<std::uint32_t>& patches,
                      std::vector<Boundary>& boundaries) {
  const auto ids_in = [&](const Assignment& role) {
    std::vector<std::uint16_t> ids(role.names.size());
    std::ranges::transform(role.names, ids.begin(),
                           [&](const std::string& name) { return id_of(name, materials); });
    return ids;
  };
  const std::vector<std::uint16_t> insides = ids_in(solid.inside);
  const std::vector<std::uint16_t> outsides = ids_in(solid.outside);
  for (Index i = 0; i < solid.mesh->triangles.size(); ++i) {
    const std::int32_t shell = found.places[patches[i]].shell;
    const std::uint16_t inside = insides[name_index(solid.inside, i)];
    const std::uint16_t outside = outsides[name_index(solid.outside, i)];
    if (shell == no_shell || inside == outside) continue;
    boundaries[shell].inside.insert(inside);
    boundaries[shell].outside.insert(outside);
  }
}

/// Only its own triangles can tell the sides of a shell that encloses nothing. And where a material
/// is `inside` some triangles and `outside` others, they were labelled by the way that each faces.
bool must_keep(const Solid& solid, const Shell& shell, const Boundary& boundary) {
  const bool is_sheet = !shell.is_closed && (solid.sheet || shell.is_flat || shell.is_wide_open());
  return is_sheet || shell.is_double_sided ||
         std::ranges::any_of(boundary.inside,
                             [&](std::uint16_t id) { return boundary.outside.contains(id); });
}

/// A shell with its host's materials faces against it if it is a cavity, or an island in one. Any
/// other turns to its host the side that has the material in the host.
void face_host(Boundary& guest, const Boundary& host, bool has_same_role) {
  if (guest.inside == host.inside && guest.outside == host.outside) {
    guest.faces_outward = host.faces_outward == has_same_role;
  } else if (guest.outside == host.enclosed()) {
    guest.faces_outward = true;
  } else if (guest.inside == host.enclosed()) {
    guest.faces_outward = false;
  }
}

/// Decides which way each shell is to face, and returns whether the solid is inverted as a whole.
bool choose_facings(const ShellNesting& nesting, std::vector<Boundary>& boundaries) {
  // An outermost shell is inside out by mistake if another has the same `outside` round it.
  std::set<MaterialSet> surroundings;
  for (std::size_t i = 0; i < boundaries.size(); ++i) {
    if (nesting.hosts[i] == no_shell && !boundaries[i].is_kept && boundaries[i].faces_outward)
      surroundings.insert(boundaries[i].outside);
  }
  bool has_outermost = false;
  // A host is larger than its guests, so it is decided before them.
  for (std::size_t i = boundaries.size(); i-- > 0;) {
    Boundary& boundary = boundaries[i];
    if (boundary.is_kept) continue;
    if (const std::int32_t host = nesting.hosts[i]; host != no_shell) {
      face_host(boundary, boundaries[host], nesting.roles[i] == nesting.roles[host]);
    } else {
      boundary.faces_outward = surroundings.contains(boundary.outside);
      has_outermost = true;
    }
  }
  return has_outermost && surroundings.empty();
}

/// Gives the solid a mesh whose triangles face as their shells are to, unless they all do.
void reverse_triangles(Context& context, const Shells& found,
                       const std::vector<std::uint32_t>& patches,
                       const std::vector<Boundary>& boundaries, Solid& solid) {
  const auto is_reversed = [&](PatchPlace place) {
    return place.shell != no_shell && !boundaries[place.shell].is_kept &&
           (place.sign > 0) != boundaries[place.shell].faces_outward;
  };
  if (std::ranges::none_of(found.places, is_reversed)) return;
  std::vector<Vec3i> triangles = to_host(context, solid.mesh->triangles);
  for (std::size_t i = 0; i < triangles.size(); ++i) {
    if (is_reversed(found.places[patches[i]])) std::swap(triangles[i].y, triangles[i].z);
  }
  solid.mesh =
      std::make_shared<const Mesh>(Mesh{.positions = to_device(context, solid.mesh->positions),
                                        .origin = solid.mesh->origin,
                                        .triangles = to_device(context, triangles)});
}

}  // namespace

Orientation orient_solid(Context& context, const std::map<std::string, Material>& materials,
                         Solid& solid) {
  const Shells found = find_shells(context, *solid.mesh);
  if (found.is_clean || found.is_inverted_shell)
    return {.is_clean = true, .is_inverted = found.is_inverted_shell};

  const std::vector<std::uint32_t> patches = to_host(context, found.patches);
  std::vector<Boundary> boundaries(found.shells.size());
  gather_materials(materials, solid, found, patches, boundaries);
  for (std::size_t i = 0; i < boundaries.size(); ++i) {
    boundaries[i].is_kept = must_keep(solid, found.shells[i], boundaries[i]);
    boundaries[i].faces_outward = found.shells[i].facing != Facing::inward;
  }
  if (std::ranges::all_of(boundaries, &Boundary::is_kept)) return {};

  const ShellNesting nesting =
      boundaries.size() == 1 ? ShellNesting{.hosts = {no_shell}, .roles = {ShellRole::part}}
                             : nest_shells(context, *solid.mesh,
                                           build_mesh_bvh(context, *solid.mesh, "detector"), found);
  const bool is_inverted = choose_facings(nesting, boundaries);
  reverse_triangles(context, found, patches, boundaries, solid);
  return {.is_inverted = is_inverted};
}

}  // namespace trilume::photon
