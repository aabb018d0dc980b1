#pragma once

// These kernels take welded triangles, in which (0, 0, 0) stands for one that is left out.

#include "core/parallel/atomic.h"
#include "core/parallel/kernel.h"
#include "spatial/sign/patches.h"

namespace trilume {

TRILUME_INLINE bool is_left_out(Vec3i triangle) { return triangle.x == triangle.y; }

/// Whether two triangles with the same three corners face the same way.
TRILUME_INLINE bool face_alike(Vec3i a, Vec3i b) {
  return a.y == (a.x == b.x ? b.y : a.x == b.y ? b.z : b.x);
}

/// What the later copies of a triangle add up to. It starts as zero.
struct FaceCopies {
  /// The copies that face as the first does, less the others, modulo 2^32.
  std::uint32_t balance;
  /// The last of the others.
  std::uint32_t reversed;
};

struct CountFaceCopies {
  Span<const Vec3i> triangles;
  Span<const std::uint32_t> firsts;
  Span<FaceCopies> copies;

  TRILUME_HD Index operator()(Index i) const {
    const std::uint32_t first = firsts[i];
    if (first == i || is_left_out(triangles[i])) return 0;
    const bool is_alike = face_alike(triangles[i], triangles[first]);
    atomic_add(copies[first].balance, is_alike ? 1U : UINT32_MAX);
    if (!is_alike) atomic_max(copies[first].reversed, static_cast<std::uint32_t>(i));
    return 1;
  }
};
TRILUME_REDUCTION(CountFaceCopies);

/// Keeps one copy of each triangle, which faces as most of them do.
struct DropFaceCopies {
  Span<const std::uint32_t> firsts;
  Span<const FaceCopies> copies;
  Span<Vec3i> triangles;
  Span<std::uint8_t> is_double_sided;

  TRILUME_HD void operator()(Index i) const {
    const FaceCopies all = copies[firsts[i]];
    const auto balance = static_cast<std::int32_t>(all.balance + 1);
    is_double_sided[i] = balance == 0 ? 1 : 0;
    if (i != (balance >= 0 ? firsts[i] : all.reversed)) triangles[i] = {};
  }
};
TRILUME_KERNEL(DropFaceCopies);

struct PatchEdges {
  Span<const Vec3i> triangles;
  Span<const std::uint32_t> first_sides;
  /// At each edge's first side, the number of later sides: in the low half those that run against
  /// it, and in the high half those that run with it.
  Span<std::uint32_t> later_sides;

  TRILUME_INLINE bool joins_triangles(Index side) const {
    return later_sides[first_sides[side]] == 1;
  }
  /// Whether three or more triangles meet at a side's edge.
  TRILUME_INLINE bool is_junction(Index side) const {
    const std::uint32_t later = later_sides[first_sides[side]];
    return (later & 0xFFFFU) + (later >> 16) > 1;
  }
  TRILUME_INLINE bool is_loose(Index side) const {
    const Vec2i ends = side_of(triangles, side);
    return ends.x != ends.y && !joins_triangles(side);
  }
};

struct CountLaterSides {
  PatchEdges edges;

  TRILUME_HD void operator()(Index i) const {
    const std::uint32_t first = edges.first_sides[i];
    const Vec2i ends = side_of(edges.triangles, i);
    if (first == i || ends.x == ends.y) return;
    atomic_add(edges.later_sides[first],
               ends.x == side_of(edges.triangles, first).x ? 0x10000U : 1U);
  }
};
TRILUME_KERNEL(CountLaterSides);

/// A lock-free union-find with path halving. A parent never has a higher index than its child, so
/// each set's root ends up as its lowest member, whatever the schedule.
struct ConcurrentSets {
  Span<std::uint32_t> parents;

  TRILUME_INLINE std::uint32_t root_of(std::uint32_t item) const {
    while (true) {
      const std::uint32_t parent = atomic_read(parents[item]);
      const std::uint32_t grandparent = atomic_read(parents[parent]);
      if (grandparent == parent) return parent;
      atomic_min(parents[item], grandparent);
      item = grandparent;
    }
  }

  TRILUME_INLINE void join(std::uint32_t a, std::uint32_t b) const {
    while (true) {
      a = root_of(a);
      b = root_of(b);
      const std::uint32_t high = maximum(a, b);
      if (a == b || atomic_compare_swap(parents[high], high, minimum(a, b)) == high) return;
    }
  }
};

/// Links each triangle to its lowest neighbour, which does most of the joining with no atomics.
struct StartPatches {
  PatchEdges edges;
  Span<std::uint32_t> parents;

  TRILUME_HD void operator()(Index i) const {
    auto lowest = static_cast<std::uint32_t>(i);
    for (Index side = 3 * i; side < 3 * i + 3; ++side) {
      if (edges.joins_triangles(side)) lowest = minimum(lowest, edges.first_sides[side] / 3);
    }
    parents[i] = lowest;
  }
};
TRILUME_KERNEL(StartPatches);

/// Joins each triangle to its neighbours.
struct GrowPatches {
  struct Value {
    Index loose_sides = 0;
    Index junction_sides = 0;
    /// The triangles whose only neighbour is their own reverse.
    Index twins = 0;

    TRILUME_HD Value operator+(Value other) const {
      return {loose_sides + other.loose_sides, junction_sides + other.junction_sides,
              twins + other.twins};
    }
  };
  PatchEdges edges;
  ConcurrentSets sets;

  TRILUME_HD Value operator()(Index i) const {
    if (is_left_out(edges.triangles[i])) return {};
    const auto neighbour = [&](int k) { return edges.first_sides[3 * i + k] / 3; };
    Value found{0, 0, neighbour(0) != i && neighbour(0) == neighbour(1) ? 1 : 0};
    for (int k = 0; k < 3; ++k) {
      if (!edges.joins_triangles(3 * i + k)) {
        ++found.loose_sides;
        found.junction_sides += edges.is_junction(3 * i + k) ? 1 : 0;
      } else if (neighbour(k) != i) {
        sets.join(static_cast<std::uint32_t>(i), neighbour(k));
      }
    }
    return found;
  }
};
TRILUME_REDUCTION(GrowPatches);

struct FlagPatchRoots {
  Span<const Vec3i> triangles;
  Span<const std::uint32_t> parents;
  Span<std::uint32_t> flags;

  TRILUME_HD void operator()(Index i) const {
    flags[i] = parents[i] == i && !is_left_out(triangles[i]) ? 1 : 0;
  }
};
TRILUME_KERNEL(FlagPatchRoots);

struct NumberPatches {
  Span<const Vec3i> triangles;
  ConcurrentSets sets;
  Span<const std::uint32_t> ranks;
  std::uint32_t count;
  Span<std::uint32_t> patches;

  TRILUME_HD void operator()(Index i) const {
    patches[i] =
        is_left_out(triangles[i]) ? count : ranks[sets.root_of(static_cast<std::uint32_t>(i))];
  }
};
TRILUME_KERNEL(NumberPatches);

/// Finds where each key starts in a sorted array.
struct FindKeyStarts {
  Span<const std::uint32_t> keys;
  Span<std::uint32_t> starts;

  TRILUME_HD void operator()(Index i) const {
    if (i == 0 || keys[i - 1] != keys[i]) starts[keys[i]] = static_cast<std::uint32_t>(i);
  }
};
TRILUME_KERNEL(FindKeyStarts);

/// Sums fixed runs of a patch's triangles, so that the rounding never depends on the schedule.
struct SumPatchRuns {
  static constexpr std::uint32_t longest_run = 256;
  static constexpr int block_size = 64;
  static constexpr Index grain = 32;
  Span<const Vec3f> positions;
  Span<const Vec3i> triangles;
  /// The mesh's own triangles. Any beyond them are fillings, which count only toward the integrals.
  Span<const Vec3i> originals;
  /// Whether cracks have been welded, so that the corners of `triangles` may have moved.
  bool is_welded;
  /// Each of these two may be empty: for no double-sided triangles, and for the mesh's own order.
  Span<const std::uint8_t> is_double_sided;
  Span<const std::uint32_t> order;
  Span<const std::uint32_t> run_starts;
  Span<SurfaceSums> sums;

  TRILUME_HD void operator()(Index i) const {
    SurfaceSums sum;
    for (std::uint32_t k = run_starts[i]; k < run_starts[i + 1]; ++k) {
      const std::uint32_t t = order.empty() ? k : order[k];
      if (is_left_out(triangles[t])) continue;
      const Corners<float> corners = corners_of<float>(positions, triangles[t]);
      const Corners<double> p = corners.widened();
      const Vec3d area_vector = p.area_vector() * 0.5;
      const double area = length(area_vector);
      const Index real = t < originals.size() ? 1 : 0;
      const Index both = is_double_sided.empty() ? 0 : is_double_sided[t];
      const Corners<float> own =
          is_welded && real != 0 ? corners_of<float>(positions, originals[t]) : corners;
      const bool has_gap =
          real == 0 || !(own.a == corners.a && own.b == corners.b && own.c == corners.c);
      sum.add({box_of(own), area, area_vector, (p.a + p.b + p.c) * (area * (1.0 / 3)),
               dot(p.a, area_vector) * (1.0 / 3), real, both, real - both, both, has_gap});
    }
    sums[i] = sum;
  }
};
TRILUME_KERNEL(SumPatchRuns);

struct FlagLooseSides {
  PatchEdges edges;
  Span<std::uint32_t> flags;

  TRILUME_HD void operator()(Index i) const { flags[i] = edges.is_loose(i) ? 1 : 0; }
};
TRILUME_KERNEL(FlagLooseSides);

struct ListLooseSides {
  PatchEdges edges;
  Span<const std::uint32_t> ranks;
  Span<std::uint32_t> sides;
  Span<std::uint32_t> first_sides;

  TRILUME_HD void operator()(Index i) const {
    if (!edges.is_loose(i)) return;
    sides[ranks[i]] = static_cast<std::uint32_t>(i);
    first_sides[ranks[i]] = edges.first_sides[i];
  }
};
TRILUME_KERNEL(ListLooseSides);

struct DescribeLooseSides {
  Span<const Vec3f> positions;
  Span<const Vec3i> triangles;
  Span<const std::uint32_t> patches;
  Span<const std::uint32_t> sides;
  Span<LooseSide> described;

  TRILUME_HD void operator()(Index i) const {
    const std::uint32_t triangle = sides[i] / 3;
    const Vec3i t = triangles[triangle];
    const Vec2i ends = side_of(triangles, sides[i]);
    const std::int32_t third = t.x ^ t.y ^ t.z ^ ends.x ^ ends.y;
    described[i] = {corners_of<float>(positions, {ends.x, ends.y, third}), ends, third, triangle,
                    patches[triangle]};
  }
};
TRILUME_KERNEL(DescribeLooseSides);

}  // namespace trilume
