#pragma once

// Quantises boxes to the bytes of a `WideNode`, and decodes them again.

#include "trilume/core/box.h"

#include "spatial/wide_node.h"

namespace trilume {

/// A node's grid along one axis. Steps are powers of two, so only the subtraction rounds, and the
/// box test's padding covers that.
class GridAxis {
 public:
  TRILUME_INLINE GridAxis(float min, float max) : min_(min) {
    const auto min_step = bit_cast<std::uint32_t>((max - min) * (1.0f / 254.5f));
    exponent_ = maximum((min_step + 0x7FFFFFU) >> 23, 1U);
    per_step_ = bit_cast<float>((254 - exponent_) << 23);
  }

  TRILUME_INLINE std::uint32_t stored_exponent() const { return exponent_ + WideNode::step_shift; }
  TRILUME_INLINE float side() const { return bit_cast<float>((exponent_ + 8) << 23); }
  TRILUME_INLINE std::uint32_t below(float x) const {
    return static_cast<std::uint32_t>((x - min_) * per_step_);
  }
  TRILUME_INLINE std::uint32_t above(float x) const {
    return static_cast<std::uint32_t>(std::ceil((x - min_) * per_step_));
  }

 private:
  float min_;
  float per_step_;
  std::uint32_t exponent_;
};

/// Returns a node with the topology of `place` and newly quantised boxes. It calls `slot_box(slot)`
/// once for each slot, whose result must lie within `box`, even for an empty slot.
template <class SlotBox>
TRILUME_INLINE WideNode quantize(const WideNode& place, const Box3f& box, const SlotBox& slot_box) {
  const GridAxis grid[3] = {{box.min.x, box.max.x}, {box.min.y, box.max.y}, {box.min.z, box.max.z}};
  WideNode node{.corner = box.min,
                .first_child = place.first_child,
                .first_item = place.first_item,
                .contents = place.contents};
  TRILUME_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    node.exponents |= grid[axis].stored_exponent() << (8 * axis);
    node.reach = maximum(node.reach, 16 * grid[axis].side());
  }
  TRILUME_UNROLL
  for (int slot = 0; slot < WideNode::slots; ++slot) {
    const Box3f held = slot_box(slot);
    TRILUME_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      node.low[axis][slot / 4] |= grid[axis].below(held.min[axis]) << (8 * (slot % 4));
      node.high[axis][slot / 4] |= grid[axis].above(held.max[axis]) << (8 * (slot % 4));
    }
  }
  return node;
}

/// Decodes a slot's box, relative to the node's `corner`.
TRILUME_INLINE Box3f slot_offsets(const WideNode& node, int slot) {
  const ByteDecoder decode(node);
  Box3f box;
  TRILUME_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const float step = node.stored_step(axis);
    box.min.set(axis, std::fma(decode(node.low[axis][slot / 4], slot % 4), step, -step));
    box.max.set(axis, std::fma(decode(node.high[axis][slot / 4], slot % 4), step, -step));
  }
  return box;
}

}  // namespace trilume
