#pragma once

// A sparse regular grid, stored as blocks of 4 x 4 x 4 nodes that are found by spatial hashing
// (Niessner et al. 2013, "Real-time 3D Reconstruction at Scale using Voxel Hashing"). It holds only
// the blocks' places and links. The caller keeps the values, and chooses the distance between
// nodes.

#include <cstdint>

#include "trilume/core/buffer.h"
#include "trilume/core/vec.h"

#include "core/math/bits.h"

namespace trilume {

/// The number of nodes along each side of a block.
constexpr int block_side = 4;
constexpr std::uint32_t no_block = UINT32_MAX;

struct alignas(16) BlockKey {
  /// The block's coordinates, in blocks.
  Vec3i place;
  /// Blocks with different labels are never neighbours, so one grid can hold overlapping fields.
  std::int32_t label;

  /// Returns the grid coordinates of a node, given its coordinates within the block.
  TRILUME_INLINE Vec3i node(Vec3i local) const { return place * block_side + local; }
};

/// Returns the offset of a cube's corner, whose bits 0, 1 and 2 are x, y and z.
TRILUME_INLINE Vec3i corner_offset(int corner) {
  return {corner & 1, corner >> 1 & 1, corner >> 2};
}

/// Returns a node's bit in a 64-bit mask of its block. The coordinates wrap round.
TRILUME_INLINE int bit_of_node(Vec3i node) {
  return (node.x & 3) | (node.y & 3) << 2 | (node.z & 3) << 4;
}
TRILUME_INLINE Vec3i node_of_bit(int bit) { return {bit & 3, bit >> 2 & 3, bit >> 4}; }

/// A block owns the cubes and edges whose lowest corner is one of its nodes.
struct SparseGrid {
  /// The blocks, in the order in which they were first requested.
  Buffer<BlockKey> keys;
  /// The block that each request became.
  Buffer<std::uint32_t> block_of_request;
  /// For each block, the eight blocks at `corner_offset` from it, or `no_block`.
  Buffer<std::uint32_t> above;
  /// For each block, the mask of the nodes whose eight surrounding cubes all have an owner.
  Buffer<std::uint64_t> enclosed;

  Index size() const { return keys.size(); }
};

/// Makes one block for each distinct key. There must be fewer than 2^32 requests.
SparseGrid make_sparse_grid(Context& context, View<const BlockKey> requests);

}  // namespace trilume
