#include "spatial/sign/mesh_shells.h"

#include <algorithm>

#include "core/parallel/parallel.h"
#include "mesh/arrays.h"
#include "spatial/sign/mesh_shells_kernels.h"
#include "spatial/sign/nesting.h"
#include "spatial/sign/rooms.h"

namespace trilume {
namespace {

/// Numbers the open shells that can enclose something.
std::vector<std::int32_t> number_trees(const std::vector<Shell>& shells) {
  std::vector<std::int32_t> trees;
  trees.reserve(shells.size());
  std::int32_t count = 0;
  for (const Shell& shell : shells)
    trees.push_back(shell.is_closed || shell.is_flat ? no_tree : count++);
  return trees;
}

/// Whether a shell that lies wholly within a part is a cavity in it. It is, unless it clearly faces
/// as the part does, or is a scrap of surface that is far more open.
bool is_cavity_in(const Shell& guest, const Shell& host) {
  const Facing solid = host.facing == Facing::inward ? Facing::inward : Facing::outward;
  return guest.facing != solid && guest.opening <= std::max(0.25, 1.5 * host.opening);
}

std::vector<ShellRole> assign_roles(const std::vector<Shell>& shells,
                                    const std::vector<std::int32_t>& hosts,
                                    const std::vector<bool>& is_room) {
  std::vector<ShellRole> roles(shells.size(), ShellRole::none);
  // A host is larger than its guests, so its role is known before theirs.
  for (std::size_t i = shells.size(); i-- > 0;) {
    if (shells[i].is_flat) continue;
    const std::int32_t host = hosts[i];
    if (host != no_shell && roles[host] == ShellRole::part &&
        is_cavity_in(shells[i], shells[host])) {
      roles[i] = ShellRole::cavity;
    } else if (!is_room[i]) {
      roles[i] = ShellRole::part;
    }
  }
  return roles;
}

Buffer<std::int8_t> weigh_triangles(Context& context, const Shells& found,
                                    const std::vector<ShellRole>& roles) {
  std::vector<std::int8_t> of_patches;
  of_patches.reserve(found.places.size());
  for (const auto [shell, sign] : found.places) {
    const bool counts = shell != no_shell && found.shells[shell].is_closed;
    of_patches.push_back(
        static_cast<std::int8_t>(counts ? sign * static_cast<int>(roles[shell]) : 0));
  }
  Buffer<std::int8_t> weights(context, found.patches.size());
  for_each(context, weights.size(),
           SpreadPatchWeights{found.patches, to_device(context, of_patches), weights});
  return weights;
}

/// Lists the open shells in the order of their trees, and builds the BVH over them.
void place_open_shells(Context& context, const std::vector<Shell>& shells,
                       const std::vector<std::int32_t>& trees, const std::vector<ShellRole>& roles,
                       MeshShells& result) {
  std::vector<OpenShell> open;
  std::vector<Box3f> boxes;
  for (std::size_t i = 0; i < shells.size(); ++i) {
    if (trees[i] == no_tree) continue;
    open.push_back({shells[i].box, roles[i], shells[i].is_wide_open()});
    boxes.push_back(shells[i].box);
  }
  if (open.empty()) return;
  result.open_shells = to_device(context, open);
  result.open_bvh = build_bvh(context, to_device(context, boxes));
}

/// Makes parts of the shells that look like rooms, but are inverted limbs or pegs: those whose rim
/// is sunk in the solid, and those that are smaller than the mesh's excess of inverted parts.
/// Returns whether there were any.
bool find_inverted_limbs(Context& context, const ShellsView& solid,
                         const std::vector<Shell>& shells, std::vector<ShellRole>& roles) {
  double inverted_area = 0;
  std::vector<std::size_t> rooms;
  std::vector<Vec3f> rims;
  for (std::size_t i = 0; i < shells.size(); ++i) {
    const Shell& shell = shells[i];
    if (roles[i] == ShellRole::part && !shell.is_wide_open()) {
      if (shell.facing == Facing::inward) inverted_area += shell.area;
      if (shell.facing == Facing::outward) inverted_area -= shell.area;
    }
    if (roles[i] != ShellRole::none || shell.is_flat) continue;
    rooms.push_back(i);
    rims.insert(rims.end(), shell.rim.begin(), shell.rim.end());
  }
  if (rooms.empty()) return false;
  Buffer<std::uint8_t> tested(context, std::ssize(rims));
  for_each(context, tested.size(), TestRimPoints{solid, to_device(context, rims), tested});
  const std::vector<std::uint8_t> is_sunk = to_host(context, tested);
  bool has_limbs = false;
  auto rim = is_sunk.begin();
  for (const std::size_t room : rooms) {
    const Index points = std::ssize(shells[room].rim);
    if (4 * std::count(rim, rim + points, 1) > 3 * points || shells[room].area < inverted_area) {
      roles[room] = ShellRole::part;
      has_limbs = true;
    }
    rim += points;
  }
  return has_limbs;
}

}  // namespace

ShellNesting nest_shells(Context& context, const Mesh& mesh, const MeshBvh& bvh,
                         const Shells& found) {
  const Buffer<PatchPlace> places_of_patches = to_device(context, found.places);
  const TrianglePlaces places{found.patches, places_of_patches};
  ShellNesting nesting{.trees = number_trees(found.shells)};
  nesting.forest = build_winding_forest(context, mesh, places, found.shells, nesting.trees);
  const ShellGeometry geometry{mesh.positions, mesh.triangles, bvh.view(), places,
                               nesting.forest.view()};
  nesting.hosts = find_hosts(context, geometry, found.shells, nesting.trees);
  nesting.roles =
      assign_roles(found.shells, nesting.hosts, find_rooms(context, mesh, found, nesting.hosts));
  return nesting;
}

MeshShells prepare_mesh_shells(Context& context, const Mesh& mesh, const MeshBvh& bvh) {
  require_geometry(context, mesh, "sign");
  const Shells found = find_shells(context, mesh);
  const std::vector<Shell>& shells = found.shells;
  MeshShells result{.is_clean = found.is_clean,
                    .is_inverted_shell = found.is_inverted_shell,
                    .has_closed_shells = std::ranges::any_of(shells, &Shell::is_closed)};
  if (found.is_clean) return result;

  auto [hosts, roles, trees, forest] = nest_shells(context, mesh, bvh, found);
  result.forest = std::move(forest);
  if (result.has_closed_shells) result.weights = weigh_triangles(context, found, roles);
  place_open_shells(context, shells, trees, roles, result);
  if (find_inverted_limbs(context, result.view(bvh), shells, roles))
    place_open_shells(context, shells, trees, roles, result);

  double open_excess = 0;
  for (std::size_t i = 0; i < shells.size(); ++i) {
    const Shell& shell = shells[i];
    result.has_inverted_part |= roles[i] == ShellRole::part && shell.facing == Facing::inward;
    const bool is_open = shell.is_wide_open() || shell.is_flat;
    result.is_partly_open |= is_open;
    open_excess += is_open ? shell.area : -shell.area;
  }
  result.is_mostly_open = open_excess > 0;
  context.synchronize();
  return result;
}

}  // namespace trilume
