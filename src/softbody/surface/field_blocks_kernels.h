#pragma once

#include "core/parallel/atomic.h"
#include "core/parallel/kernel.h"
#include "softbody/surface/field_blocks.h"

namespace trilume::softbody {

/// The blocks that a point claims: those round an outer point, or the one that holds an inner one.
struct ClaimedBlocks {
  static constexpr float margin = 1;

  Vec3i low{};
  Vec3i size{};

  TRILUME_INLINE ClaimedBlocks(const PointFieldView& field, Index i) {
    if (field.depths[i] == PointDepth::out_of_range) return;
    const auto block_at = [&](float shift) {
      const Vec3f p =
          (field.points[i].position + Vec3f{shift, shift, shift}) / (block_side * node_step);
      return cast<std::int32_t>(Vec3f{std::floor(p.x), std::floor(p.y), std::floor(p.z)});
    };
    // A node's cubes start up to a step below it.
    const bool is_outer = field.depths[i] == PointDepth::outer;
    low = block_at(is_outer ? -margin - node_step : 0);
    size = block_at(is_outer ? margin : 0) - low + Vec3i{1, 1, 1};
  }

  TRILUME_INLINE int count() const { return size.x * size.y * size.z; }
  TRILUME_INLINE Vec3i operator[](int k) const {
    return low + Vec3i{k % size.x, k / size.x % size.y, k / size.x / size.y};
  }
};

struct CountClaims {
  PointFieldView field;
  Span<std::uint32_t> counts;

  TRILUME_HD void operator()(Index i) const { counts[i] = ClaimedBlocks(field, i).count(); }
};

struct WriteClaims {
  PointFieldView field;
  Span<const std::uint32_t> starts;
  Span<BlockKey> claims;

  TRILUME_HD void operator()(Index i) const {
    const ClaimedBlocks blocks(field, i);
    for (int k = 0; k < blocks.count(); ++k)
      claims[Index{starts[i]} + k] = {blocks[k], field.sources[i].piece};
  }
};

/// A hash table whose slots hold the first claim on each block.
struct ClaimTable {
  Span<const BlockKey> claims;
  Span<std::uint32_t> slots;

  TRILUME_INLINE Index first_slot(const BlockKey& key) const {
    const Vec3<std::uint32_t> p = cast<std::uint32_t>(key.place);
    const std::uint64_t hash = mix_bits(mix_bits(std::uint64_t{p.x} << 32 | p.y) +
                                        (std::uint64_t{p.z} << 32) + std::uint32_t(key.piece));
    return static_cast<Index>((hash >> 32) * static_cast<std::uint64_t>(slots.size()) >> 32);
  }
  TRILUME_INLINE Index after(Index slot) const { return slot + 1 < slots.size() ? slot + 1 : 0; }
  TRILUME_INLINE bool is_on(std::uint32_t claim, const BlockKey& key) const {
    return claims[claim].place == key.place && claims[claim].piece == key.piece;
  }

  /// Returns its slot.
  TRILUME_INLINE Index insert(std::uint32_t claim) const {
    const BlockKey key = claims[claim];
    for (Index slot = first_slot(key);; slot = after(slot)) {
      std::uint32_t holder = atomic_read(slots[slot]);
      if (holder == no_block) holder = atomic_compare_swap(slots[slot], no_block, claim);
      if (holder == no_block) return slot;
      if (is_on(holder, key)) {
        atomic_min(slots[slot], claim);
        return slot;
      }
    }
  }

  /// The first claim, or `no_block`.
  TRILUME_INLINE std::uint32_t find(const BlockKey& key) const {
    Index slot = first_slot(key);
    while (slots[slot] != no_block && !is_on(slots[slot], key)) slot = after(slot);
    return slots[slot];
  }
};

struct InsertClaims {
  ClaimTable table;
  Span<std::uint32_t> claimed_slots;

  TRILUME_HD void operator()(Index i) const {
    claimed_slots[i] = static_cast<std::uint32_t>(table.insert(static_cast<std::uint32_t>(i)));
  }
};

/// For each point.
struct ListBlocks {
  PointFieldView field;
  Span<const std::uint32_t> starts;
  Span<const BlockKey> claims;
  Span<const std::uint32_t> first_claims;
  Span<const std::uint32_t> block_of_first_claim;
  Span<BlockKey> keys;
  /// Starts as zero.
  Span<std::uint32_t> has_outer_point;

  TRILUME_HD void operator()(Index i) const {
    const Index end = i + 1 < starts.size() ? starts[i + 1] : claims.size();
    for (Index claim = starts[i]; claim < end; ++claim) {
      const std::uint32_t block = block_of_first_claim[first_claims[claim]];
      if (first_claims[claim] == claim) keys[block] = claims[claim];
      if (field.depths[i] == PointDepth::outer) atomic_or(has_outer_point[block], 1);
    }
  }
};

/// For each octant of each block: the signs of 2 x 2 x 2 nodes, from one search.
struct SampleOctants {
  static constexpr Index grain = 256;

  PointFieldView field;
  Span<const BlockKey> keys;
  Span<const std::uint32_t> has_outer_point;
  Span<std::uint8_t> octants;

  TRILUME_HD void operator()(Index i) const {
    if (has_outer_point[i / 8] == 0) {
      octants[i] = 0xFF;
      return;
    }
    constexpr float half = node_step / 2;
    const BlockKey key = keys[i / 8];
    const Vec3f middle =
        key.position_of(corner_offset(static_cast<int>(i % 8)) * 2) + Vec3f{half, half, half};
    const float xs[8] = {-half, half, -half, half, -half, half, -half, half};
    const float ys[8] = {-half, -half, half, half, -half, -half, half, half};
    const float zs[8] = {-half, -half, -half, -half, half, half, half, half};
    float sums[8] = {};
    const float radius = PointFieldView::reach + 1.74f * half;
    field.grid.visit_within(middle, radius, [&](const GridPoint& point, float) {
      const Vec3f offset = point.position - middle;
      const float height = field.height(point, key.piece);
      TRILUME_UNROLL
      for (int k = 0; k < 8; ++k) {
        const Vec3f apart = offset - Vec3f{xs[k], ys[k], zs[k]};
        const float q = PointFieldView::falloff(dot(apart, apart));
        sums[k] += height * q * q * q;
      }
    });
    int signs = 0;
    TRILUME_UNROLL
    for (int k = 0; k < 8; ++k) signs |= sums[k] > PointFieldView::level ? 1 << k : 0;
    octants[i] = static_cast<std::uint8_t>(signs);
  }
};

struct LinkBlocks {
  static constexpr Index grain = 512;

  ClaimTable table;
  Span<const std::uint32_t> block_of_first_claim;
  Span<const BlockKey> keys;
  Span<const std::uint8_t> octants;
  Span<std::uint32_t> above;
  Span<std::uint64_t> inside;

  TRILUME_HD void operator()(Index block) const {
    const BlockKey key = keys[block];
    std::uint64_t mask = 0;
    for (int octant = 0; octant < 8; ++octant) {
      const std::uint64_t signs = octants[8 * block + octant];
      const std::uint64_t spread =
          (signs & 0x03) | (signs & 0x0C) << 2 | (signs & 0x30) << 12 | (signs & 0xC0) << 14;
      mask |= spread << bit_of_node(corner_offset(octant) * 2);
    }
    above[8 * block] = static_cast<std::uint32_t>(block);
    for (int corner = 1; corner < 8; ++corner) {
      const Vec3i offset = corner_offset(corner);
      const std::uint32_t claim = table.find({key.place + offset, key.piece});
      above[8 * block + corner] = claim == no_block ? no_block : block_of_first_claim[claim];
      const std::uint64_t shared = mask & nodes_toward(offset);
      if (shared != 0 && table.find({key.place - offset, key.piece}) == no_block) mask &= ~shared;
    }
    inside[block] = mask;
  }

  /// The nodes that are corners of cubes in the block that lies at minus `offset`.
  TRILUME_INLINE static std::uint64_t nodes_toward(Vec3i offset) {
    return (offset.x != 0 ? 0x1111111111111111ULL : ~0ULL) &
           (offset.y != 0 ? 0x000F000F000F000FULL : ~0ULL) &
           (offset.z != 0 ? 0x000000000000FFFFULL : ~0ULL);
  }
};

}  // namespace trilume::softbody

namespace trilume {
TRILUME_KERNEL(softbody::CountClaims);
TRILUME_KERNEL(softbody::WriteClaims);
TRILUME_KERNEL(softbody::InsertClaims);
TRILUME_KERNEL(softbody::ListBlocks);
TRILUME_KERNEL(softbody::SampleOctants);
TRILUME_KERNEL(softbody::LinkBlocks);
}  // namespace trilume
