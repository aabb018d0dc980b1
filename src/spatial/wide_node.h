#pragma once

// The node of a compressed wide BVH (Ylitie, Karras and Laine 2017, "Efficient Incoherent Ray
// Traversal on GPUs Through Compressed Wide BVHs"), which both levels of a scene use. It has eight
// boxes, quantised outward to a grid of 256 steps along each axis:
//
//     plane = corner + byte * step,  where step is a power of two.
//
// An "item" is a primitive: a triangle, a piece of one, or an instance.

#include <cstdint>

#include "trilume/core/vec.h"

#include "core/math/bits.h"

namespace trilume {

/// No BVH is deeper, so traversal stacks of this size cannot overflow.
constexpr int max_bvh_depth = 48;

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

  /// The lowest corner of the quantisation grid.
  Vec3f corner;
  /// One byte for each axis: the float32 exponent field of the stored step. The last is zero.
  std::uint32_t exponents;
  /// Children are consecutive, and so are items, in the order of their bits in `contents`.
  std::uint32_t first_child;
  std::uint32_t first_item;
  std::uint32_t contents;
  /// Sixteen times the grid's longest side, which bounds the rounding errors of decoding.
  float reach;
  /// The boxes' quantised planes: for each axis, one byte for each slot.
  std::uint32_t low[3][2];
  std::uint32_t high[3][2];

  TRILUME_INLINE float stored_step(int axis) const {
    return bit_cast<float>((exponents >> (8 * axis) & 0xFFU) << 23);
  }
  TRILUME_INLINE std::uint32_t child_slots() const { return contents >> child_shift; }
  TRILUME_INLINE std::uint32_t child_in(int slot) const {
    return first_child + count_bits(child_slots() & ((1U << slot) - 1));
  }
  /// Returns the index of an item. `bit` is one of the item bits of `contents`.
  TRILUME_INLINE std::uint32_t item_at(int bit) const {
    return first_item + count_bits(contents & ((1U << bit) - 1));
  }
};
static_assert(sizeof(WideNode) == 80);

/// Boxes are padded by this fraction of their distance. It is 32 rounding errors, where at most 12
/// can add up.
constexpr float box_slack = 0x1p-19f;

constexpr std::uint32_t no_node = UINT32_MAX;

/// Turns a byte of a node into the float 1 + byte * 2^-15, which on the GPU is much faster than a
/// conversion.
class ByteDecoder {
 public:
  /// The node serves only to hide the constant from the compiler, so that the GPU keeps the
  /// constant, and not each byte's selector, in a register.
  TRILUME_INLINE explicit ByteDecoder(const WideNode& node)
      : one_(0x3F800000U + (node.exponents >> 24)) {}

  TRILUME_INLINE float operator()(std::uint32_t word, int byte) const {
#ifdef __CUDA_ARCH__
    return __uint_as_float(__byte_perm(word, one_, 0x7604U | byte << 4));
#else
    return bit_cast<float>(one_ | (word >> (8 * byte) & 0xFFU) << 8);
#endif
  }

 private:
  std::uint32_t one_;
};

/// Shifts `bits` up, and sets the lowest when `value` has its sign bit set.
TRILUME_INLINE std::uint32_t append_sign(std::uint32_t bits, float value) {
#ifdef __CUDA_ARCH__
  return __funnelshift_l(__float_as_uint(value), bits, 1);
#else
  return bits << 1 | bit_cast<std::uint32_t>(value) >> 31;
#endif
}

/// The type in which a traversal holds the node that it tests. The GPU copies it, in five wide
/// loads.
#ifdef __CUDA_ARCH__
using LoadedNode = const WideNode;
#else
using LoadedNode = const WideNode&;
#endif

/// The items of one node that a traversal has yet to test.
struct PendingItems {
  std::uint32_t bits;
  std::uint32_t contents;
  std::uint32_t first;

  TRILUME_INLINE static PendingItems of(const WideNode& node, std::uint32_t wanted) {
    return {wanted & WideNode::item_bits, node.contents, node.first_item};
  }
  TRILUME_INLINE bool empty() const { return bits == 0; }
  TRILUME_INLINE std::uint32_t peek() const {
    return first + count_bits(contents & ~bits & (bits - 1));
  }
  TRILUME_INLINE std::uint32_t take() {
    const std::uint32_t item = peek();
    bits &= bits - 1;
    return item;
  }
};

}  // namespace trilume
