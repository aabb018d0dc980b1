#pragma once

// The first step of the `shells` rule, and the only one that the device takes for every triangle of
// a clean mesh. A patch is a connected component of triangles, across edges at which just two meet
// and agree in orientation. Later steps work on patches, and on the sides that are left loose.

#include <cstdint>
#include <vector>

#include "trilume/core/box.h"
#include "trilume/mesh/mesh.h"

#include "mesh/corners.h"

namespace trilume {

/// Integrals over an oriented surface.
struct SurfaceSums {
  Box3f box;
  double area = 0;
  /// The sum of area times normal, which is zero for a closed surface.
  Vec3d area_vector{};
  /// The sum of area times centroid.
  Vec3d area_moment{};
  /// The signed volume of the cone from the origin to the surface.
  double volume = 0;
  Index triangles = 0;
  /// The number of triangles that the mesh gives as often in one orientation as in the other.
  Index double_sided = 0;
  /// Of the other triangles, those that face as they do in the mesh, less those that are reversed.
  Index agreement = 0;
  /// The same for the double-sided triangles, by the first copy of each.
  Index first_copy_agreement = 0;
  /// Whether a corner was welded or a hole was filled, so that the real surface has a gap there.
  bool has_gap = false;

  /// Adds a surface, which is reversed if `sign` is -1.
  TRILUME_INLINE void add(const SurfaceSums& other, int sign = 1) {
    box = merged(box, other.box);
    area += other.area;
    area_vector += other.area_vector * static_cast<double>(sign);
    area_moment += other.area_moment;
    volume += other.volume * sign;
    triangles += other.triangles;
    double_sided += other.double_sided;
    agreement += other.agreement * sign;
    first_copy_agreement += other.first_copy_agreement * sign;
    has_gap = has_gap || other.has_gap;
  }
};

/// A triangle's side (a half-edge) whose edge does not join two triangles of a patch.
struct LooseSide {
  /// The side runs from `a` to `b`, and `c` is the triangle's third corner.
  Corners<float> corners;
  /// The indices of `a` and `b`, and that of `c`. Equal positions have one index.
  Vec2i ends;
  std::int32_t third;
  std::uint32_t triangle;
  std::uint32_t patch;

  /// Returns 1 if the side runs from its edge's lower index to the higher, and otherwise -1.
  int direction() const { return ends.x < ends.y ? 1 : -1; }
  bool shares_edge_with(const LooseSide& other) const {
    return ends == other.ends || ends == Vec2i{other.ends.y, other.ends.x};
  }
};

/// Calls `visit(begin, end)` with the range of sides of each edge at which an odd number of
/// triangles meet. The sides of one edge must be consecutive.
template <class Visit>
void for_each_odd_edge(const std::vector<LooseSide>& sides, const Visit& visit) {
  for (std::size_t begin = 0, end = 0; begin < sides.size(); begin = end) {
    while (end < sides.size() && sides[end].shares_edge_with(sides[begin])) ++end;
    if ((end - begin) % 2 != 0) visit(begin, end);
  }
}

struct Patches {
  std::vector<SurfaceSums> sums;
  /// The sides of one edge are consecutive.
  std::vector<LooseSide> loose_sides;
  /// Each triangle's patch, and then those of any fillings. Duplicates, strays, and triangles that
  /// repeat a corner get `sums.size()`.
  Buffer<std::uint32_t> of_triangles;
  bool has_duplicates = false;
};

/// The mesh must pass `require_geometry`. `welds` may be empty, or else has for each position the
/// one to take in its place, after equal positions have been replaced by the first.
Patches find_patches(Context& context, const Mesh& mesh,
                     const std::vector<std::uint32_t>& welds = {});

}  // namespace trilume
