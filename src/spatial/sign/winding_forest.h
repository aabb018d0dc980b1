#pragma once

// The winding numbers of open shells, each apart from the others. A scene's BVH cannot give them,
// because it mixes the shells and differs between devices. So each open shell has a radix tree over
// its triangles' Morton codes, which is the same on both.

#include <vector>

#include "trilume/mesh/mesh.h"

#include "spatial/sign/shells.h"
#include "spatial/sign/winding.h"

namespace trilume {

/// A node's children or, for a leaf, its triangles. Both are consecutive.
struct ForestLinks {
  static constexpr std::uint32_t largest_leaf = 4;
  static constexpr int splits = 2;
  /// Each split takes a bit of the code or, among equal codes, halves the triangles.
  static constexpr int most_levels = (63 + 32) / splits + 2;

  std::uint32_t first;
  std::uint16_t children;
  std::uint16_t triangles;
};

struct ForestView {
  const ForestLinks* links;
  const Moment* moments;
  /// They are oriented out of their shells.
  const Corners<float>* triangles;

  /// Returns a tree's winding number, finely enough to compare its magnitude with a half.
  TRILUME_INLINE float winding_number(std::uint32_t tree, Vec3f point) const {
    return settled_winding_number(
        [&](float far_radii) { return sum_angles(tree, point, far_radii) / whole_solid_angle; });
  }

 private:
  TRILUME_INLINE float sum_angles(std::uint32_t root, Vec3f point, float far_radii) const {
    struct ChildRange {
      std::uint32_t next;
      std::uint32_t end;
    };
    const detail::IdentityMap shape;
    ChildRange stack[ForestLinks::most_levels];
    int depth = 0;
    ChildRange range{root, root + 1};
    float sum = 0;
    while (true) {
      while (range.next < range.end &&
             detail::add_if_far(moments[range.next], point, far_radii, shape, sum))
        ++range.next;
      if (range.next == range.end) {
        if (depth == 0) return sum;
        range = stack[--depth];
        continue;
      }
      const ForestLinks node = links[range.next++];
      for (std::uint32_t k = 0; k < node.triangles; ++k)
        sum += detail::solid_angle(triangles[node.first + k], point, shape);
      if (node.children == 0) continue;
      if (range.next < range.end) stack[depth++] = range;
      range = {node.first, node.first + node.children};
    }
  }
};

constexpr std::int32_t no_tree = -1;

struct WindingForest {
  /// Nodes are stored level by level, so node k is the root of tree k.
  Buffer<ForestLinks> links;
  Buffer<Moment> moments;
  Buffer<Corners<float>> triangles;

  ForestView view() const { return {links.data(), moments.data(), triangles.data()}; }
};

/// `trees` has the tree of each shell, or `no_tree`. The trees are numbered in the shells' order.
WindingForest build_winding_forest(Context& context, const Mesh& mesh, const TrianglePlaces& places,
                                   const std::vector<Shell>& shells,
                                   const std::vector<std::int32_t>& trees);

}  // namespace trilume
