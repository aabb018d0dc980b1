#pragma once

// A sparse grid of the field's signs. It has blocks of 4 x 4 x 4 nodes wherever there are points,
// and each piece has blocks of its own.

#include <cstdint>

#include "softbody/surface/point_field.h"

namespace trilume::softbody {

/// The step between nodes, in spacings.
constexpr float node_step = 0.5f;
constexpr int block_side = 4;
constexpr std::uint32_t no_block = UINT32_MAX;

struct alignas(16) BlockKey {
  /// In blocks.
  Vec3i place;
  std::int32_t piece;

  TRILUME_INLINE Vec3f position_of(Vec3i node) const {
    return cast<float>(place * block_side + node) * node_step;
  }
};

/// Bits 0, 1 and 2 as x, y and z.
TRILUME_INLINE Vec3i corner_offset(int corner) {
  return {corner & 1, corner >> 1 & 1, corner >> 2};
}

/// A node's bit in a mask of its block. The coordinates wrap round.
TRILUME_INLINE int bit_of_node(Vec3i node) {
  return (node.x & 3) | (node.y & 3) << 2 | (node.z & 3) << 4;
}
TRILUME_INLINE Vec3i node_of_bit(int bit) { return {bit & 3, bit >> 2 & 3, bit >> 4}; }

/// A block owns the cubes and edges whose lowest corner is one of its nodes. Every cube that has a
/// corner inside has an owner, so the surface is closed.
struct FieldBlocks {
  /// In an order that depends only on the points.
  Buffer<BlockKey> keys;
  /// For each block, the eight at `corner_offset` from it, or `no_block`.
  Buffer<std::uint32_t> above;
  /// For each block, the mask of the nodes that are inside.
  Buffer<std::uint64_t> inside;
};

FieldBlocks sample_in_blocks(Context& context, const PointFieldView& field);

}  // namespace trilume::softbody
