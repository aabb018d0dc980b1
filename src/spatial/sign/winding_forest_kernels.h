#pragma once

#include "core/parallel/kernel.h"
#include "spatial/build/morton.h"
#include "spatial/sign/winding_forest.h"
#include "spatial/sign/winding_kernels.h"

namespace trilume {

/// Gives each triangle a key: its tree, and then the leading bits of its Morton code in that tree's
/// box. Triangles that are in no tree sort last.
struct CodeForestTriangles {
  Span<const Vec3f> positions;
  Span<const Vec3i> triangles;
  TrianglePlaces places;
  Span<const std::int32_t> trees;
  Span<const MortonGrid> grids;
  int code_bits;
  Span<std::uint64_t> keys;

  TRILUME_HD void operator()(Index i) const {
    const std::int32_t shell = places[i].shell;
    const std::int32_t tree = shell == no_shell ? no_tree : trees[shell];
    if (tree == no_tree) {
      keys[i] = static_cast<std::uint64_t>(grids.size()) << code_bits;
      return;
    }
    const Box3f box = box_of(corners_of<float>(positions, triangles[i]));
    const std::uint64_t code = grids[tree].code(maximum(box.center(), box.min));
    keys[i] =
        static_cast<std::uint64_t>(tree) << code_bits | code >> (MortonGrid::bits - code_bits);
  }
};
TRILUME_KERNEL(CodeForestTriangles);

struct GatherForestTriangles {
  Span<const Vec3f> positions;
  Span<const Vec3i> triangles;
  TrianglePlaces places;
  Span<const std::uint32_t> order;
  Span<Corners<float>> gathered;

  TRILUME_HD void operator()(Index i) const {
    const Vec3i t = triangles[order[i]];
    gathered[i] =
        corners_of<float>(positions, places[order[i]].sign > 0 ? t : Vec3i{t.x, t.z, t.y});
  }
};
TRILUME_KERNEL(GatherForestTriangles);

/// A run of the sorted triangles.
struct ForestRun {
  std::uint32_t begin;
  std::uint32_t end;

  TRILUME_INLINE bool is_leaf() const { return end - begin <= ForestLinks::largest_leaf; }

  /// Returns where the highest bit in which the run's keys differ turns to 1.
  TRILUME_INLINE std::uint32_t middle(Span<const std::uint64_t> keys) const {
    const std::uint64_t first = keys[begin];
    const std::uint64_t last = keys[end - 1];
    if (first == last) return begin + (end - begin) / 2;
    std::uint32_t low = begin;
    std::uint32_t high = end - 1;
    while (high - low > 1) {
      const std::uint32_t probe = low + (high - low) / 2;
      ((keys[probe] ^ first) < (keys[probe] ^ last) ? low : high) = probe;
    }
    return high;
  }

  /// Calls `visit(child)` with the runs that `splits` rounds of splitting make.
  template <int splits = ForestLinks::splits, class Visit>
  TRILUME_INLINE void split(Span<const std::uint64_t> keys, const Visit& visit) const {
    if constexpr (splits > 0) {
      if (!is_leaf()) {
        const std::uint32_t at = middle(keys);
        ForestRun{begin, at}.split<splits - 1>(keys, visit);
        ForestRun{at, end}.split<splits - 1>(keys, visit);
        return;
      }
    }
    visit(*this);
  }
};

struct CountForestChildren {
  static constexpr Index grain = 1024;
  Span<const std::uint64_t> keys;
  Span<const ForestRun> runs;
  Span<std::uint32_t> counts;

  TRILUME_HD void operator()(Index i) const {
    std::uint32_t count = 0;
    if (!runs[i].is_leaf()) runs[i].split(keys, [&](ForestRun /*child*/) { ++count; });
    counts[i] = count;
  }
};
TRILUME_KERNEL(CountForestChildren);

/// Links one level's nodes, and lists the runs of the next level.
struct LinkForestLevel {
  static constexpr Index grain = 1024;
  Span<const std::uint64_t> keys;
  Span<const ForestRun> runs;
  Span<const std::uint32_t> starts;
  /// The index of the next level's first node.
  std::uint32_t next_level;
  Span<ForestLinks> links;
  Span<ForestRun> children;

  TRILUME_HD void operator()(Index i) const {
    const ForestRun run = runs[i];
    if (run.is_leaf()) {
      links[i] = {run.begin, 0, static_cast<std::uint16_t>(run.end - run.begin)};
      return;
    }
    std::uint16_t count = 0;
    run.split(keys, [&](ForestRun child) { children[starts[i] + count++] = child; });
    links[i] = {next_level + starts[i], count, 0};
  }
};
TRILUME_KERNEL(LinkForestLevel);

/// Computes the boxes and moments of one level's nodes, from their triangles or their children.
struct SumForestMoments {
  static constexpr int block_size = 64;
  static constexpr Index grain = 512;
  Span<const ForestLinks> links;
  Span<const Corners<float>> triangles;
  Index first;
  Span<Box3f> boxes;
  Span<Moment> moments;

  TRILUME_HD void operator()(Index i) const {
    const ForestLinks node = links[first + i];
    Box3f box;
    for (std::uint32_t k = 0; k < node.children; ++k) box = merged(box, boxes[node.first + k]);
    for (std::uint32_t k = 0; k < node.triangles; ++k)
      box = merged(box, box_of(triangles[node.first + k]));
    MomentSum sum{cast<double>(box.center()), {}, {}};
    for (std::uint32_t k = 0; k < node.children; ++k)
      sum.add(MomentSum::of(moments[node.first + k]));
    for (std::uint32_t k = 0; k < node.triangles; ++k)
      sum.add(MomentSum::of(triangles[node.first + k]));
    boxes[first + i] = box;
    moments[first + i] = sum.narrowed(
        length(maximum(cast<double>(box.max) - sum.center, sum.center - cast<double>(box.min))));
  }
};
TRILUME_KERNEL(SumForestMoments);

}  // namespace trilume
