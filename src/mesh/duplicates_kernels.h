#pragma once

#include <cstddef>

#include "trilume/mesh/vertex_buffer.h"

#include "core/parallel/atomic.h"
#include "core/parallel/kernel.h"
#include "mesh/corners.h"

namespace trilume {

using DuplicateKey = Vec3<std::uint32_t>;
constexpr std::uint32_t free_slot = UINT32_MAX;

/// Maps a hash to a number below `range`, by its high bits.
TRILUME_INLINE std::uint32_t scale_hash(std::uint32_t hash, Index range) {
  return static_cast<std::uint32_t>(hash * static_cast<std::uint64_t>(range) >> 32);
}

struct PointKeys {
  static constexpr int nearby_probes = 0;
  Span<const Vec3f> points;

  TRILUME_INLINE DuplicateKey operator[](Index i) const { return point_key(points[i]); }
};

/// The base of keys that start with a position's index. Their first probes go to that position's
/// own range of the table. Files keep neighbours together, so most probes then stay in the cache.
struct LocalProbing {
  static constexpr int nearby_probes = 8;
  /// This is a fixed-point number, with 16 fractional bits.
  std::uint64_t slots_per_position;

  TRILUME_INLINE Index nearby_slot(DuplicateKey key) const {
    const std::uint32_t hash = key.y * 0x85EBCA6BU + key.z * 0x9E3779B1U;
    return static_cast<Index>(key.x * slots_per_position >> 16) +
           scale_hash(hash, static_cast<Index>(slots_per_position >> 16));
  }
};

struct CornerKeys : LocalProbing {
  Span<const std::int32_t> positions;
  Span<const std::int32_t> uvs;
  Span<const std::int32_t> normals;

  TRILUME_INLINE DuplicateKey operator[](Index i) const {
    return cast<std::uint32_t>(
        Vec3i{positions[i], uvs.empty() ? -1 : uvs[i], normals.empty() ? -1 : normals[i]});
  }
};

struct SideKeys : LocalProbing {
  Span<const Vec3i> triangles;

  TRILUME_INLINE DuplicateKey operator[](Index i) const {
    const Vec2i ends = side_of(triangles, i);
    return cast<std::uint32_t>(Vec3i{minimum(ends.x, ends.y), maximum(ends.x, ends.y), 0});
  }
};

struct FaceKeys : LocalProbing {
  Span<const Vec3i> triangles;

  TRILUME_INLINE DuplicateKey operator[](Index i) const {
    const DuplicateKey t = cast<std::uint32_t>(triangles[i]);
    const std::uint32_t low = minimum(t.x, minimum(t.y, t.z));
    const std::uint32_t high = max_component(t);
    return {low, t.x ^ t.y ^ t.z ^ low ^ high, high};
  }
};

/// Each key claims one slot, which ends up holding the first item with that key.
template <class Keys>
struct ClaimSlots {
  Keys keys;
  Span<std::uint32_t> table;
  Span<std::uint32_t> slots;

  TRILUME_HD void operator()(Index i) const {
    const DuplicateKey key = keys[i];
    if constexpr (Keys::nearby_probes > 0) {
      const Index start = keys.nearby_slot(key);
      for (Index slot = start; slot < minimum(start + Keys::nearby_probes, table.size()); ++slot) {
        if (try_slot(i, key, slot)) return;
      }
    }
    // Later probes rehash. Linear probing would be slow, because the nearby probes can fill long
    // runs of slots.
    std::uint64_t hash = hash_key(key);
    for (std::uint64_t jump = 1;; ++jump) {
      if (try_slot(i, key, scale_hash(static_cast<std::uint32_t>(hash >> 32), table.size())))
        return;
      hash = mix_bits(hash + jump);
    }
  }

  TRILUME_INLINE bool try_slot(Index i, DuplicateKey key, Index slot) const {
    const auto item = static_cast<std::uint32_t>(i);
    std::uint32_t holder = atomic_read(table[slot]);
    if (holder == free_slot) holder = atomic_compare_swap(table[slot], free_slot, item);
    if (holder != free_slot) {
      if (!(keys[holder] == key)) return false;
      if (item < holder) atomic_min(table[slot], item);
    }
    slots[i] = static_cast<std::uint32_t>(slot);
    return true;
  }
};
TRILUME_KERNEL(ClaimSlots<PointKeys>);
TRILUME_KERNEL(ClaimSlots<CornerKeys>);
TRILUME_KERNEL(ClaimSlots<SideKeys>);
TRILUME_KERNEL(ClaimSlots<FaceKeys>);

/// Does the work of `ClaimSlots` for corners that have only a position, whose index can serve as
/// the slot.
struct ClaimPositions {
  Span<const std::int32_t> positions;
  Span<std::uint32_t> table;
  Span<std::uint32_t> slots;

  TRILUME_HD void operator()(Index i) const {
    slots[i] = static_cast<std::uint32_t>(positions[i]);
    atomic_min(table[positions[i]], static_cast<std::uint32_t>(i));
  }
};
TRILUME_KERNEL(ClaimPositions);

struct FlagFirsts {
  Span<const std::uint32_t> firsts;
  Span<std::uint32_t> flags;

  TRILUME_HD void operator()(Index i) const { flags[i] = firsts[i] == i ? 1 : 0; }
};
TRILUME_KERNEL(FlagFirsts);

struct CountFirsts {
  Span<const std::uint32_t> firsts;

  TRILUME_HD Index operator()(Index i) const { return firsts[i] == i ? 1 : 0; }
};
TRILUME_REDUCTION(CountFirsts);

/// Compacts values of any type, keeping those of the positions that are the first of their value.
struct KeepFirsts {
  Span<const std::uint32_t> firsts;
  Span<const std::uint32_t> ranks;
  const std::byte* values;
  std::byte* kept;
  Index value_bytes;

  TRILUME_HD void operator()(Index i) const {
    if (firsts[i] == i)
      memcpy(kept + ranks[i] * value_bytes, values + i * value_bytes, value_bytes);
  }
};
TRILUME_KERNEL(KeepFirsts);

struct RenumberPositions {
  Span<const std::uint32_t> firsts;
  Span<const std::uint32_t> ranks;
  Span<std::int32_t> indices;

  TRILUME_HD void operator()(Index i) const {
    indices[i] = static_cast<std::int32_t>(ranks[firsts[indices[i]]]);
  }
};
TRILUME_KERNEL(RenumberPositions);

/// An attribute of a mesh, with its index at each corner.
template <class T>
struct CornerAttribute {
  Span<const T> values;
  Span<const std::int32_t> indices;

  TRILUME_INLINE T at(Index corner) const {
    return indices.empty() || indices[corner] < 0 ? T{} : values[indices[corner]];
  }
};

struct GatherVertices {
  CornerAttribute<Vec3f> positions;
  CornerAttribute<Vec3f> normals;
  CornerAttribute<Vec2f> uvs;
  Span<const Vec3f> position_colors;
  Span<const std::uint32_t> ranks;
  /// On entry this holds each corner's first equal corner, and on return its vertex.
  Span<std::uint32_t> indices;
  Span<Vertex> vertices;
  Span<Vec3f> colors;

  TRILUME_HD void operator()(Index corner) const {
    const std::uint32_t first = indices[corner];
    const std::uint32_t vertex = ranks[first];
    indices[corner] = vertex;
    if (first != corner) return;
    vertices[vertex] = {positions.at(corner), normals.at(corner), uvs.at(corner)};
    if (!colors.empty()) colors[vertex] = position_colors[positions.indices[corner]];
  }
};
TRILUME_KERNEL(GatherVertices);

}  // namespace trilume
