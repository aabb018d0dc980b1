#pragma once

// The binary BVH that is later collapsed to a wide one. It is built by H-PLOC (Benthin et al. 2024,
// "H-PLOC: Hierarchical Parallel Locally-Ordered Clustering for Bounding Volume Hierarchy
// Construction"). Items are sorted along a Morton curve, and wherever two ranges of the curve join,
// the clusters in them merge with their nearest neighbours until few are left.
//
// The distance between two clusters is the surface area of the box round both, so each merge is the
// locally cheapest by the surface area heuristic (SAH).

#include <cstdint>

#include "trilume/core/box.h"

#include "core/backend.h"
#include "core/math/bits.h"
#include "core/span.h"

namespace trilume {

/// With n items, nodes 0 to n - 1 are the leaves, in Morton order, and nodes n + 1 to 2n - 1 are
/// the inner nodes.
struct alignas(32) BinaryNode {
  Vec3f min;
  /// The left child; in a leaf, the index of its item.
  std::uint32_t left;
  Vec3f max;
  std::uint32_t right;

  TRILUME_INLINE Box3f box() const { return {min, max}; }
};

/// Half a box's surface area, xy + yz + zx. The SAH takes the chance that a ray hits a box to be
/// proportional to it.
TRILUME_INLINE float half_area(const Box3f& box) {
  const Vec3f size = box.size();
  return std::fma(size.x, size.y, (size.x + size.y) * size.z);
}

/// A subtree that has no parent yet.
struct alignas(32) Cluster {
  Vec3f min;
  std::uint32_t node;
  Vec3f max;
  /// A node that is still unused. Leaf i starts with node n + i, and a merge uses one of its two
  /// clusters' spares, so nothing is allocated.
  std::uint32_t spare;

  TRILUME_INLINE Box3f box() const { return {min, max}; }
};

/// Writes the node that joins two clusters.
TRILUME_INLINE Cluster join(const Cluster& a, const Cluster& b, BinaryNode* nodes) {
  const Box3f box = merged(a.box(), b.box());
  nodes[b.spare] = {box.min, a.node, box.max, b.node};
  return {box.min, b.spare, box.max, a.spare};
}

/// A range keeps at most this many clusters, so that two ranges fit a warp.
constexpr int kept_clusters = 16;
/// How far along the list a cluster looks for its nearest neighbour; at most 8.
constexpr int search_radius = 2;

/// Ranks the pair at `place` and `place + gap` of a list: lower is better. No two pairs of a list
/// tie, so the best pair always chooses each other; and among equal areas even places go first, so
/// that a regular grid halves in each round.
TRILUME_INLINE std::uint32_t pair_rank(const Box3f& a, const Box3f& b, std::uint32_t place,
                                       std::uint32_t gap) {
  const std::uint32_t area = bit_cast<std::uint32_t>(half_area(merged(a, b))) << 1;
  return (area & ~0xFFU) | (gap - 1) << 5 | (place & 1U) << 4 | place >> 1;
}

/// Decodes from a pair's rank the position of the cluster that is paired with `place`.
TRILUME_INLINE std::uint32_t partner_in(std::uint32_t rank, std::uint32_t place) {
  const std::uint32_t first = (rank & 0xFU) << 1 | (rank >> 4 & 1U);
  return place == first ? first + (rank >> 5 & 7U) + 1 : first;
}

/// Builds the inner nodes over the leaves in `nodes`, of which there are at least two, with sorted
/// Morton `codes`. Returns the root.
std::uint32_t merge_clusters(Cpu on, Span<const std::uint64_t> codes, Span<BinaryNode> nodes);
std::uint32_t merge_clusters(Cuda on, Span<const std::uint64_t> codes, Span<BinaryNode> nodes);

}  // namespace trilume
