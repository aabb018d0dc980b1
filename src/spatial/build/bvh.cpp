#include "spatial/build/bvh.h"

#include <array>
#include <numeric>

#include "trilume/spatial/scene.h"

#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "core/require.h"
#include "spatial/build/binary_bvh_kernels.h"
#include "spatial/build/collapse_kernels.h"
#include "spatial/build/crowded_cells.h"

namespace trilume {
namespace {

struct BinaryBvh {
  Buffer<BinaryNode> nodes;
  std::uint32_t root = 0;

  Index leaves() const { return nodes.size() / 2; }
};

BinaryBvh build_binary_bvh(Context& context, Buffer<Box3f> boxes, const Box3f& centers) {
  const Index count = boxes.size();
  Buffer<std::uint64_t> codes(context, count);
  Buffer<std::uint32_t> items(context, count);
  // Short codes sort faster, and tell the items of most large meshes apart.
  constexpr int short_bits = 40;
  const auto sort_by = [&](int bits) {
    for_each(context, count, FindMortonCodes{boxes, MortonGrid(centers), bits, codes, items});
    sort_pairs(context, codes, items, bits);
  };
  sort_by(short_bits);
  const auto is_crowded = [&] { return reduce(context, count, CountCrowded{codes}) > 0; };
  if (is_crowded()) {
    sort_by(MortonGrid::bits);
    if (is_crowded()) {
      Buffer<Vec3f> points(context, count);
      for_each(context, count, FindCenters{boxes, points});
      order_crowded_cells(context, points, codes, items);
    }
  }

  BinaryBvh bvh{Buffer<BinaryNode>(context, 2 * count)};
  for_each(context, count, MakeLeaves{boxes, items, bvh.nodes});
  boxes = {};
  items = {};
  if (count > 1) {
    bvh.root = dispatch(context, [&](auto on) { return merge_clusters(on, codes, bvh.nodes); });
  }
  return bvh;
}

/// Replaces the inner nodes by those of a balanced tree over the same leaves.
void balance(Context& context, BinaryBvh& bvh) {
  const Index leaves = bvh.leaves();
  Index width = 1;
  for (; width < leaves; width *= 2) {
    for_each(context, divide_up(leaves, 2 * width), JoinRuns{bvh.nodes, leaves, width});
  }
  bvh.root = JoinRuns::root_of(0, width, leaves);
}

void collapse_level(std::same_as<Cuda> auto on, Index most, const CollapseLevel& level) {
  for_each(on, most, level);
}

/// Threads would contend for the two atomic counters, so each reserves space for a run of nodes at
/// once.
void collapse_level(Cpu on, Index /*most*/, const CollapseLevel& level) {
  constexpr Index run = 64;
  const std::uint32_t first = level.level_start();
  const std::uint32_t size = level.level_size();
  const auto collapse_run = [&](Index begin, Index count) {
    std::array<CollapseLevel::Plan, run> plans;
    std::uint32_t children = 0;
    std::uint32_t items = 0;
    for (Index k = 0; k < count; ++k) {
      plans[k] = level.plan_node(begin + k);
      children += plans[k].children();
      items += plans[k].items();
    }
    std::uint32_t child = first + size + atomic_add(level.next_level_size(), children);
    std::uint32_t item = atomic_add(level.counts[0], items);
    for (Index k = 0; k < count; ++k) {
      level.write_node(begin + k, plans[k], child, item);
      child += plans[k].children();
      item += plans[k].items();
    }
  };
  parallel_for(on.context, size, 4 * run, [&](Index begin, Index end) {
    with_best_instructions([&] {
      for (Index i = begin; i < end; i += run) collapse_run(first + i, std::min(run, end - i));
    });
  });
}

/// Collapses the binary BVH to a wide one. Returns false when that would be deeper than the limit.
bool collapse(Context& context, const BinaryBvh& binary, const BvhOptions& options, Bvh& bvh) {
  // A node that is not full holds only items, and at least three of them, or two without pairs.
  const Index leaves = binary.leaves();
  const Index capacity = 1 + (options.pair_items ? leaves * 2 / 5 : leaves * 3 / 5);
  Buffer<WideNode> nodes(context, capacity);
  Buffer<std::uint32_t> sources(context, capacity);
  Buffer<std::uint32_t> counts(context, CollapseLevel::first_level_size + max_bvh_depth + 1);
  for_each(context, counts.size(), StartCollapse{binary.root, sources, counts});
  bvh.items = Buffer<std::uint32_t>(context, leaves);

  // Reading a level's size makes the host wait, so while levels must be small, it launches enough
  // threads for a full level instead.
  constexpr Index max_assumed_size = 1 << 15;
  std::vector<std::uint32_t> sizes;
  Index size = 1;
  for (int level = 0; size > 0; ++level) {
    const CollapseLevel body{binary.nodes,
                             static_cast<std::uint32_t>(leaves),
                             options.pair_items,
                             level,
                             sources,
                             counts,
                             nodes,
                             bvh.items};
    dispatch(context, [&](auto on) { collapse_level(on, size, body); });
    size *= WideNode::slots;
    if (size <= std::min(max_assumed_size, capacity) && level + 1 < options.depth_limit) continue;
    sizes = to_host(context, counts.view().subview(CollapseLevel::first_level_size, level + 2));
    size = sizes.back();
    if (size > 0 && level + 1 == options.depth_limit) return false;
  }
  std::erase(sizes, 0);
  std::partial_sum(sizes.begin(), sizes.end(), std::back_inserter(bvh.level_ends));
  bvh.nodes = to_device(context, nodes.view().subview(0, bvh.level_ends.back()));
  return true;
}

}  // namespace

void require_traceable(const Box3f& box, std::string_view name) {
  const float largest = max_component(maximum(absolute(box.min), absolute(box.max)));
  require(box.empty() || largest <= max_scene_coordinate,
          "{}: a triangle has the coordinate {}, and rays can be traced only up to {}", name,
          largest, max_scene_coordinate);
}

Bvh build_bvh(Context& context, Buffer<Box3f> boxes, const BvhOptions& options,
              const std::optional<ItemBounds>& known_bounds) {
  Bvh bvh;
  if (boxes.empty()) {
    const std::array<WideNode, 1> empty_root{};
    bvh.nodes = to_device(context, empty_root);
    bvh.level_ends = {1};
    return bvh;
  }
  const ItemBounds bounds =
      known_bounds ? *known_bounds : reduce(context, boxes.size(), BoundItems{{}, boxes});
  bvh.bounds = bounds.boxes;
  BinaryBvh binary = build_binary_bvh(context, std::move(boxes), bounds.centers);
  if (!collapse(context, binary, options, bvh)) {
    balance(context, binary);
    collapse(context, binary, {.pair_items = options.pair_items}, bvh);
  }
  return bvh;
}

}  // namespace trilume
