#pragma once

// The node of both levels of the hierarchy: eight boxes, quantised outward to a grid of 256 steps
// along each axis (Ylitie, Karras and Laine 2017).

#include <cstdint>

#include "trilume/core/vec.h"

#include "core/bits.h"

namespace trilume {

/// No tree is deeper, so traversal stacks of this size cannot overflow.
constexpr int max_tree_depth = 48;

/// A slot holds a child node, one or two items, or nothing. Bit k of a child's slot number is set
/// when it lies toward the high side of axis k, which lets a ray order the children by its signs.
struct alignas(16) WideNode {
  static constexpr int slots = 8;
  /// `contents` has three bytes with one bit for each slot: first items, second items, children.
  static constexpr std::uint32_t item_bits = 0xFFFF;
  static constexpr int child_shift = 16;
  static constexpr std::uint32_t every_byte = 0x010101;
  /// Bytes are decoded as the float 1 + byte * 2^-15, so steps are stored times 2^15.
  static constexpr int step_shift = 15;

  /// Of the grid.
  Vec3f corner;
  /// One byte for each axis: the float32 exponent field of the stored step.
  std::uint32_t exponents;
  /// Children are consecutive, and so are items, in the order of their bits in `contents`.
  std::uint32_t first_child;
  std::uint32_t first_item;
  std::uint32_t contents;
  /// Sixteen times the grid's longest side, which bounds the rounding errors of decoding.
  float reach;
  /// For each axis, one byte for each slot.
  std::uint32_t low[3][2];
  std::uint32_t high[3][2];

  TRILUME_INLINE float stored_step(int axis) const {
    return bit_cast<float>((exponents >> (8 * axis) & 0xFFU) << 23);
  }
};
static_assert(sizeof(WideNode) == 80);

}  // namespace trilume
