#include "spatial/sign/shells.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "spatial/sign/cracks.h"
#include "spatial/sign/patch_groups.h"

namespace trilume {
namespace {

/// Pairs the sides of each edge where there is no choice. Two that run against each other in one
/// group are a pair, and if just two are then left, their groups are joined. That mends flipped
/// triangles, and sheds fins and parts that touch along an edge. Returns whether it joined any.
bool pair_sides(PatchGroups& groups) {
  bool has_joined = false;
  groups.for_each_unpaired_edge([&](std::vector<std::uint32_t>& sides) {
    std::ranges::sort(sides, {},
                      [&](std::uint32_t i) { return std::pair(groups.group_of_side(i), i); });
    // The sides that are left form a stack at the front.
    std::size_t left = 0;
    for (const std::uint32_t side : sides) {
      const std::uint32_t top = sides[left == 0 ? 0 : left - 1];
      if (left > 0 && groups.group_of_side(top) == groups.group_of_side(side) &&
          groups.direction_of_side(top) != groups.direction_of_side(side)) {
        groups.is_paired[top] = groups.is_paired[side] = true;
        --left;
      } else {
        sides[left++] = side;
      }
    }
    if (left != 2) return;
    const LooseSide& a = groups.side(sides[0]);
    const LooseSide& b = groups.side(sides[1]);
    groups.sets.join(a.patch, b.patch, -a.direction() * b.direction());
    groups.is_paired[sides[0]] = groups.is_paired[sides[1]] = has_joined = true;
  });
  return has_joined;
}

/// Each pass can free more pairs. What a few passes leave, the cells settle.
void pair_all_sides(PatchGroups& groups) {
  for (int pass = 0; pass < 8 && pair_sides(groups);) ++pass;
}

/// Returns the sides that no other side of their group cancels, which are the groups' boundaries.
std::vector<std::uint32_t> find_boundary(PatchGroups& groups) {
  std::vector<std::uint32_t> boundary;
  std::vector<int> balance(groups.patches.sums.size());
  groups.for_each_edge(
      [&](std::uint32_t i) { return !groups.is_buried[groups.side(i).patch]; },
      [&](const std::vector<std::uint32_t>& sides) {
        for (const std::uint32_t i : sides)
          balance[groups.group_of_side(i)] += groups.direction_of_side(i);
        for (const std::uint32_t i : sides) {
          int& excess = balance[groups.group_of_side(i)];
          if (excess * groups.direction_of_side(i) <= 0) continue;
          excess -= groups.direction_of_side(i);
          boundary.push_back(i);
          // A border that runs along another part's surface is no open rim.
          if (!groups.is_paired[i] &&
              std::ranges::any_of(sides, [&](std::uint32_t k) { return groups.is_paired[k]; }))
            groups.across_crack[i] = i;
        }
      });
  return boundary;
}

/// Sorts the boundary's sides into holes: sets that are connected by vertices or across cracks.
/// Each entry is the number of a hole, and then a side.
std::vector<std::pair<std::uint32_t, std::uint32_t>> find_holes(PatchGroups& groups) {
  const std::vector<std::uint32_t> boundary = find_boundary(groups);
  SignedSets holes(groups.patches.loose_sides.size());
  std::vector<std::pair<std::uint64_t, std::uint32_t>> ends;
  ends.reserve(2 * boundary.size());
  for (const std::uint32_t i : boundary) {
    const std::uint64_t group = groups.group_of_side(i);
    for (const std::int32_t end : {groups.side(i).ends.x, groups.side(i).ends.y})
      ends.emplace_back(group << 32 | static_cast<std::uint32_t>(end), i);
    std::uint32_t& mate = groups.across_crack[i];
    if (mate != no_side && groups.group_of_side(mate) != group) mate = no_side;
    if (mate != no_side) holes.join(i, mate);
  }
  std::ranges::sort(ends);
  for (std::size_t k = 1; k < ends.size(); ++k) {
    if (ends[k].first == ends[k - 1].first) holes.join(ends[k].second, ends[k - 1].second);
  }
  std::vector<std::pair<std::uint32_t, std::uint32_t>> sorted;
  sorted.reserve(boundary.size());
  for (const std::uint32_t i : boundary) sorted.emplace_back(holes.root(i), i);
  std::ranges::sort(sorted);
  return sorted;
}

/// Caps one hole of a shell with a cone from the centre of its rim, which is the part of its
/// boundary that is not a crack.
void cap_hole(PatchGroups& groups, const std::vector<std::uint32_t>& sides, Shell& shell) {
  const Vec3d start = cast<double>(groups.side(sides[0]).corners.a);
  Vec3d area_vector{};
  Vec3d sum{};
  std::vector<Vec3f> rim;
  for (const std::uint32_t i : sides) {
    const Corners<double> p = groups.side(i).corners.widened();
    area_vector +=
        cross(p.a - start, p.b - start) * (0.5 * groups.sets.find(groups.side(i).patch).sign);
    if (groups.across_crack[i] != no_side) continue;
    sum += (p.a + p.b) * 0.5;
    rim.push_back(cast<float>((p.a + p.b) * 0.5));
  }
  const Vec3d center = rim.empty() ? start : sum / static_cast<double>(rim.size());
  shell.is_closed = false;
  shell.volume -= dot(center, area_vector) / 3;
  if (rim.size() <= 3 || !(length(area_vector) > shell.opening * shell.area)) return;
  shell.opening = length(area_vector) / shell.area;
  if (!shell.is_wide_open()) return;
  shell.rim.resize(std::min<std::size_t>(rim.size(), 16));
  for (std::size_t k = 0; k < shell.rim.size(); ++k)
    shell.rim[k] = rim[k * rim.size() / shell.rim.size()];
}

/// Takes a vote among a shell's triangles. It is clear if at most one dissents, or else if at most
/// a third do and faces that were flipped at random would rarely agree so well.
Facing facing_of(Index votes, Index outward_lead) {
  const Index lead = std::abs(outward_lead);
  const bool is_clear =
      lead > 0 && (votes - lead <= 2 || (3 * lead >= votes && lead * lead > 6 * votes));
  if (!is_clear) return Facing::mixed;
  return outward_lead > 0 ? Facing::outward : Facing::inward;
}

/// Returns a shell for each group, at its root's index. Its volume is signed, by the group's
/// orientation.
std::vector<Shell> measure_groups(PatchGroups& groups) {
  const std::vector<SurfaceSums> sums = groups.sum_groups();
  std::vector<Shell> shells(sums.size());
  for (std::size_t i = 0; i < sums.size(); ++i)
    shells[i] = {sums[i].box,       sums[i].area,    sums[i].volume,
                 sums[i].triangles, Facing::outward, !sums[i].has_gap};
  const auto holes = find_holes(groups);
  std::vector<std::uint32_t> sides;
  for (std::size_t k = 0; k < holes.size(); ++k) {
    sides.push_back(holes[k].second);
    if (k + 1 < holes.size() && holes[k + 1].first == holes[k].first) continue;
    cap_hole(groups, sides, shells[groups.group_of_side(sides[0])]);
    sides.clear();
  }
  for (std::size_t i = 0; i < sums.size(); ++i) {
    Shell& shell = shells[i];
    const int outward = shell.volume < 0 ? -1 : 1;
    shell.is_double_sided = 2 * sums[i].double_sided > shell.triangles;
    shell.facing =
        shell.is_double_sided
            ? facing_of(sums[i].double_sided, outward * sums[i].first_copy_agreement)
            : facing_of(shell.triangles - sums[i].double_sided, outward * sums[i].agreement);
    shell.is_flat = !shell.is_closed &&
                    (shell.triangles == 0 || length(sums[i].area_vector) >= 0.9999 * shell.area);
  }
  return shells;
}

/// Makes a shell of each group.
Shells list_shells(PatchGroups& groups) {
  const Patches& patches = groups.patches;
  std::vector<Shell> measured = measure_groups(groups);

  const std::size_t count = patches.sums.size();
  std::vector<std::uint32_t> roots;
  for (std::uint32_t patch = 0; patch < count; ++patch) {
    if (groups.sets.root(patch) == patch && !groups.is_buried[patch]) roots.push_back(patch);
  }
  std::ranges::stable_sort(roots, {},
                           [&](std::uint32_t root) { return std::fabs(measured[root].volume); });
  Shells result{.places = std::vector<PatchPlace>(count + 1)};
  result.shells.reserve(roots.size());
  for (const std::uint32_t root : roots) {
    Shell& shell = measured[root];
    result.places[root] = {static_cast<std::int32_t>(result.shells.size()),
                           shell.volume < 0 ? -1 : 1};
    shell.volume = std::fabs(shell.volume);
    result.shells.push_back(std::move(shell));
  }
  Index sum_of_signs = 0;
  for (std::uint32_t patch = 0; patch < count; ++patch) {
    const auto [root, sign] = groups.sets.find(patch);
    result.places[patch] = {result.places[root].shell, result.places[root].sign * sign};
    sum_of_signs += result.places[patch].sign;
  }
  const bool is_sound =
      !patches.has_duplicates && std::ranges::all_of(result.shells, &Shell::is_closed);
  result.is_clean = is_sound && sum_of_signs == std::ssize(patches.sums);
  result.is_inverted_shell =
      is_sound && roots.size() == 1 && sum_of_signs == -std::ssize(patches.sums);
  return result;
}

/// `welds` is as for `find_patches`. If it is empty but the mesh needs some, this only fills it in.
Shells find_welded_shells(Context& context, const Mesh& mesh, std::vector<std::uint32_t>& welds) {
  Patches patches = find_patches(context, mesh, welds);
  PatchGroups groups(patches);
  pair_all_sides(groups);
  Cracks cracks(context, groups);
  if (welds.empty()) {
    welds = cracks.find_welds(mesh.positions.size());
    if (!welds.empty()) return {};
  }
  cracks.join();
  pair_all_sides(groups);
  join_cells(groups);
  Shells shells = list_shells(groups);
  shells.patches = std::move(patches.of_triangles);
  return shells;
}

}  // namespace

Shells find_shells(Context& context, const Mesh& mesh) {
  std::vector<std::uint32_t> welds;
  Shells shells = find_welded_shells(context, mesh, welds);
  if (!welds.empty()) shells = find_welded_shells(context, mesh, welds);
  return shells;
}

}  // namespace trilume
