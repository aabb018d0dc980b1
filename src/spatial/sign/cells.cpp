// Settles non-manifold edges, such as those round a face that two parts share. The triangles at an
// edge are sorted by their angle about it, and the two faces that look into one wedge bound the
// same cell of space (Weiler's radial edge). A shell is then the surface of a set of solid cells.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "spatial/sign/patch_groups.h"

namespace trilume {
namespace {

/// Each group has two faces. This numbers its front when `sign` is 1, and its back when it is -1.
std::uint32_t face_of(std::uint32_t group, int sign) { return 2 * group + (sign > 0 ? 1 : 0); }

/// A triangle as seen along an edge.
struct Spoke {
  double angle;
  std::uint32_t group;
  /// It is 1 if the group's front looks toward greater angles, and otherwise -1.
  int direction;
};

/// Returns the triangles at an edge in their order about it.
std::vector<Spoke> sort_radially(PatchGroups& groups, const std::vector<std::uint32_t>& sides) {
  const Corners<double> first = groups.side(sides[0]).corners.widened();
  const Vec3d axis = normalized(first.b - first.a) * (1.0 * groups.side(sides[0]).direction());
  const Vec3d u =
      normalized(cross(axis, std::fabs(axis.x) < 0.5 ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0}));
  const Vec3d v = cross(axis, u);
  std::vector<Spoke> spokes;
  spokes.reserve(sides.size());
  for (const std::uint32_t side : sides) {
    const Vec3d out = cast<double>(groups.side(side).corners.c) - first.a;
    spokes.push_back({std::atan2(dot(out, v), dot(out, u)), groups.group_of_side(side),
                      groups.direction_of_side(side)});
  }
  std::ranges::stable_sort(spokes, {}, &Spoke::angle);

  // Triangles that lie on each other must come in the same order at all of their edges. So each
  // counts as moved slightly backward, and the farther the lower its group's number.
  const auto apart = [](const Spoke& a, const Spoke& b) {
    return std::fabs(std::remainder(a.angle - b.angle, 2 * std::numbers::pi)) > 1e-3;
  };
  const auto gap = std::ranges::adjacent_find(spokes, apart);
  if (gap != spokes.end()) std::ranges::rotate(spokes, gap + 1);
  for (auto start = spokes.begin(); start != spokes.end();) {
    const auto last = std::adjacent_find(start, spokes.end(), apart);
    const auto end = last == spokes.end() ? last : last + 1;
    std::ranges::stable_sort(start, end, {}, [](const Spoke& spoke) {
      return spoke.direction * (Index{spoke.group} - UINT32_MAX);
    });
    start = end;
  }
  return spokes;
}

struct Cell {
  /// The cell's walls, oriented away from it.
  SurfaceSums walls;
  /// The area of the one-sided walls that it shares with other bounded cells.
  double shared_area = 0;

  /// Whether the walls enclose the cell, but for a small part. The space round a solid has a
  /// negative volume, and that between two walls that coincide has none.
  bool is_bounded() const {
    if (!(length(walls.area_vector) < walls.area / 4)) return false;
    const double volume =
        walls.volume - dot(walls.area_moment, walls.area_vector) / (3 * walls.area);
    return volume > 1e-6 * walls.area * std::sqrt(walls.area);
  }

  /// A bounded cell is empty only if it lies mostly within others, and its walls face into it as a
  /// cavity's do. `outward` is -1 for a mesh that is inside out.
  bool is_solid(int outward) const {
    const bool faces_in =
        -5 * walls.agreement * outward > 4 * (walls.triangles - walls.double_sided);
    return is_bounded() && !(faces_in && shared_area > walls.area / 2);
  }
};

/// A group that meets others at a non-manifold edge, and the cells on its two sides.
struct Wall {
  std::uint32_t group;
  std::uint32_t behind;
  std::uint32_t in_front;
};

/// Returns the walls, with their cells numbered from 0 to below twice their count.
std::vector<Wall> find_walls(PatchGroups& groups) {
  constexpr std::uint32_t no_wall = UINT32_MAX;
  std::vector<Wall> walls;
  std::vector<std::uint32_t> wall_of(groups.patches.sums.size(), no_wall);
  const auto for_each_junction = [&](const auto& visit) {
    groups.for_each_unpaired_edge([&](const std::vector<std::uint32_t>& sides) {
      if (sides.size() > 2) visit(sides);
    });
  };
  for_each_junction([&](const std::vector<std::uint32_t>& sides) {
    for (const std::uint32_t side : sides) {
      const std::uint32_t group = groups.group_of_side(side);
      if (wall_of[group] != no_wall) continue;
      wall_of[group] = static_cast<std::uint32_t>(walls.size());
      walls.push_back({.group = group});
    }
  });
  SignedSets faces(2 * walls.size());
  for_each_junction([&](const std::vector<std::uint32_t>& sides) {
    const std::vector<Spoke> spokes = sort_radially(groups, sides);
    for (std::size_t k = 0; k < spokes.size(); ++k) {
      const Spoke& next = spokes[(k + 1) % spokes.size()];
      faces.join(face_of(wall_of[spokes[k].group], spokes[k].direction),
                 face_of(wall_of[next.group], -next.direction));
    }
  });
  for (std::uint32_t i = 0; i < walls.size(); ++i) {
    walls[i].behind = faces.root(face_of(i, -1));
    walls[i].in_front = faces.root(face_of(i, 1));
  }
  return walls;
}

std::vector<bool> find_solid_cells(PatchGroups& groups, const std::vector<Wall>& walls) {
  const std::vector<SurfaceSums> sums = groups.sum_groups();
  std::vector<Cell> cells(2 * walls.size());
  for (const auto& [group, behind, in_front] : walls) {
    if (behind == in_front) continue;
    cells[behind].walls.add(sums[group]);
    cells[in_front].walls.add(sums[group], -1);
  }
  for (const auto& [group, behind, in_front] : walls) {
    if (behind == in_front || sums[group].agreement == 0) continue;
    if (cells[behind].is_bounded()) cells[in_front].shared_area += sums[group].area;
    if (cells[in_front].is_bounded()) cells[behind].shared_area += sums[group].area;
  }
  // The walls of the space round the solids tell which way the mesh faces.
  Index outside_agreement = 0;
  for (const Cell& cell : cells) outside_agreement += cell.is_bounded() ? 0 : cell.walls.agreement;
  std::vector<bool> is_solid(cells.size());
  for (std::size_t i = 0; i < cells.size(); ++i)
    is_solid[i] = cells[i].is_solid(outside_agreement > 0 ? -1 : 1);
  return is_solid;
}

}  // namespace

void join_cells(PatchGroups& groups) {
  const std::vector<Wall> walls = find_walls(groups);
  if (walls.empty()) return;
  const std::vector<bool> is_solid = find_solid_cells(groups, walls);

  enum class Use : std::uint8_t { none, surface, buried };
  const std::size_t patches = groups.patches.sums.size();
  std::vector<Use> uses(patches, Use::none);
  SignedSets solids(is_solid.size());
  for (const auto& [group, behind, in_front] : walls) {
    if (is_solid[behind] != is_solid[in_front]) uses[group] = Use::surface;
    if (!is_solid[behind] || !is_solid[in_front]) continue;
    uses[group] = Use::buried;
    solids.join(behind, in_front);
  }
  for (std::uint32_t patch = 0; patch < patches; ++patch) {
    uses[patch] = uses[groups.sets.root(patch)];
    groups.is_buried[patch] = uses[patch] == Use::buried;
  }

  std::vector<const Wall*> first_walls(is_solid.size());
  for (const Wall& wall : walls) {
    if (uses[wall.group] != Use::surface) continue;
    const bool faces_out = is_solid[wall.behind];
    const Wall*& first = first_walls[solids.root(faces_out ? wall.behind : wall.in_front)];
    if (first == nullptr) first = &wall;
    groups.sets.join(wall.group, first->group, faces_out == is_solid[first->behind] ? 1 : -1);
  }
  // The groups that bound no solid cell are sheets, or pass through each other. Those that meet are
  // joined as the mesh orients them.
  for (std::uint32_t i = 0; i < groups.is_paired.size(); ++i) {
    if (uses[groups.side(i).patch] != Use::none) groups.is_paired[i] = true;
  }
  groups.for_each_unpaired_edge([&](const std::vector<std::uint32_t>& sides) {
    for (const std::uint32_t i : sides)
      groups.sets.join(groups.side(sides[0]).patch, groups.side(i).patch);
  });
}

}  // namespace trilume
