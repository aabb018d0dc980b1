#pragma once

#include "core/parallel/atomic.h"
#include "core/parallel/kernel.h"
#include "volume/sparse_grid.h"

namespace trilume {

/// A hash table with linear probing, whose slots hold the first request for each block.
struct BlockTable {
  Span<const BlockKey> requests;
  Span<std::uint32_t> slots;

  TRILUME_INLINE Index first_slot(const BlockKey& key) const {
    const Vec3<std::uint32_t> p = cast<std::uint32_t>(key.place);
    const std::uint64_t hash = mix_bits(mix_bits(std::uint64_t{p.x} << 32 | p.y) +
                                        (std::uint64_t{p.z} << 32) + std::uint32_t(key.label));
    return static_cast<Index>((hash >> 32) * static_cast<std::uint64_t>(slots.size()) >> 32);
  }
  TRILUME_INLINE Index after(Index slot) const { return slot + 1 < slots.size() ? slot + 1 : 0; }
  TRILUME_INLINE bool is_for(std::uint32_t request, const BlockKey& key) const {
    return requests[request].place == key.place && requests[request].label == key.label;
  }

  /// Adds a request, and returns the slot of its block.
  TRILUME_INLINE Index insert(std::uint32_t request) const {
    const BlockKey key = requests[request];
    for (Index slot = first_slot(key);; slot = after(slot)) {
      std::uint32_t holder = atomic_read(slots[slot]);
      if (holder == no_block) holder = atomic_compare_swap(slots[slot], no_block, request);
      if (holder == no_block) return slot;
      if (is_for(holder, key)) {
        atomic_min(slots[slot], request);
        return slot;
      }
    }
  }

  /// Returns the first request for a block, or `no_block`.
  TRILUME_INLINE std::uint32_t find(const BlockKey& key) const {
    Index slot = first_slot(key);
    while (slots[slot] != no_block && !is_for(slots[slot], key)) slot = after(slot);
    return slots[slot];
  }
};

struct InsertBlocks {
  BlockTable table;
  Span<std::uint32_t> request_slots;

  TRILUME_HD void operator()(Index i) const {
    request_slots[i] = static_cast<std::uint32_t>(table.insert(static_cast<std::uint32_t>(i)));
  }
};

/// Lists the distinct blocks. Each entry of `blocks` starts as the first request with the same key,
/// and becomes the number of that block.
struct NumberBlocks {
  Span<const BlockKey> requests;
  Span<const std::uint32_t> ranks;
  Span<std::uint32_t> blocks;
  Span<BlockKey> keys;

  TRILUME_HD void operator()(Index i) const {
    if (blocks[i] == i) keys[ranks[i]] = requests[i];
    blocks[i] = ranks[blocks[i]];
  }
};

/// Finds each block's neighbours, for `SparseGrid::above` and `SparseGrid::enclosed`.
struct LinkBlocks {
  static constexpr Index grain = 512;

  BlockTable table;
  Span<const std::uint32_t> block_of_request;
  Span<const BlockKey> keys;
  Span<std::uint32_t> above;
  Span<std::uint64_t> enclosed;

  TRILUME_HD void operator()(Index block) const {
    const BlockKey key = keys[block];
    std::uint64_t mask = ~0ULL;
    above[8 * block] = static_cast<std::uint32_t>(block);
    for (int corner = 1; corner < 8; ++corner) {
      const Vec3i offset = corner_offset(corner);
      const std::uint32_t request = table.find({key.place + offset, key.label});
      above[8 * block + corner] = request == no_block ? no_block : block_of_request[request];
      if (table.find({key.place - offset, key.label}) == no_block) mask &= ~nodes_toward(offset);
    }
    enclosed[block] = mask;
  }

  /// Returns the nodes that are corners of cubes in the block that lies at minus `offset`.
  TRILUME_INLINE static std::uint64_t nodes_toward(Vec3i offset) {
    return (offset.x != 0 ? 0x1111111111111111ULL : ~0ULL) &
           (offset.y != 0 ? 0x000F000F000F000FULL : ~0ULL) &
           (offset.z != 0 ? 0x000000000000FFFFULL : ~0ULL);
  }
};

TRILUME_KERNEL(InsertBlocks);
TRILUME_KERNEL(NumberBlocks);
TRILUME_KERNEL(LinkBlocks);

}  // namespace trilume
