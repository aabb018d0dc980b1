#pragma once

// The binary tree that a wide one is made from, built by H-PLOC (Benthin et al. 2024): items are
// sorted along a Morton curve, and wherever two ranges of the curve join, the clusters in them
// merge with their best neighbours until few are left.

#include <cstdint>

#include "trilume/core/box.h"

#include "core/backend.h"
#include "core/math/bits.h"
#include "core/span.h"

namespace trilume {

/// Of n items, nodes 0 to n - 1 are the leaves, in Morton order. Nodes n + 1 to 2n - 1 join them.
struct alignas(32) BinaryNode {
  Vec3f min;
  /// In a leaf, its item.
  std::uint32_t left;
  Vec3f max;
  std::uint32_t right;

  TRILUME_INLINE Box3f box() const { return {min, max}; }
};

TRILUME_INLINE float half_area(const Box3f& box) {
  const Vec3f size = box.size();
  return std::fma(size.x, size.y, (size.x + size.y) * size.z);
}

/// A subtree that has no parent yet.
struct alignas(32) Cluster {
  Vec3f min;
  std::uint32_t node;
  Vec3f max;
  /// An unused node. Leaf i starts with n + i, and each merge uses one of the two.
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
/// How far along the list a cluster looks for its best neighbour; at most 8.
constexpr int search_radius = 2;

/// Ranks the pair at `place` and `place + gap` of a list: lower is better. No two pairs of a list
/// tie, so the best pair always chooses each other; and among equal areas even places go first, so
/// that a regular grid halves in each round.
TRILUME_INLINE std::uint32_t pair_rank(const Box3f& a, const Box3f& b, std::uint32_t place,
                                       std::uint32_t gap) {
  const std::uint32_t area = bit_cast<std::uint32_t>(half_area(merged(a, b))) << 1;
  return (area & ~0xFFU) | (gap - 1) << 5 | (place & 1U) << 4 | place >> 1;
}

/// The other place of a ranked pair.
TRILUME_INLINE std::uint32_t partner_in(std::uint32_t rank, std::uint32_t place) {
  const std::uint32_t first = (rank & 0xFU) << 1 | (rank >> 4 & 1U);
  return place == first ? first + (rank >> 5 & 7U) + 1 : first;
}

/// Joins the leaves in `nodes`, of which there are at least two, with sorted Morton `codes`.
/// Returns the root.
std::uint32_t merge_clusters(Cpu on, Span<const std::uint64_t> codes, Span<BinaryNode> nodes);
std::uint32_t merge_clusters(Cuda on, Span<const std::uint64_t> codes, Span<BinaryNode> nodes);

}  // namespace trilume
