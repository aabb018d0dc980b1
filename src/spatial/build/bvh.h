#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "trilume/core/box.h"
#include "trilume/core/buffer.h"

#include "spatial/wide_node.h"

namespace trilume {

/// An 8-wide bounding volume hierarchy (BVH) over items (primitives) of any kind that have boxes.
/// Node 0 is the root, even with no items.
struct Bvh {
  Buffer<WideNode> nodes;
  /// For each item in the BVH's order, the index of its box in the input.
  Buffer<std::uint32_t> items;
  Box3f bounds;
  /// Nodes are stored level by level, and these are the levels' ends.
  std::vector<std::uint32_t> level_ends;
};

/// Calls `work(first, count)` with the nodes of each level, from the deepest to the root's.
template <class Work>
void for_each_level_upward(const Bvh& bvh, const Work& work) {
  for (std::size_t level = bvh.level_ends.size(); level-- > 0;) {
    const Index first = level == 0 ? 0 : bvh.level_ends[level - 1];
    work(first, bvh.level_ends[level] - first);
  }
}

/// Throws ArgumentError, starting with `name`, for a box beyond `max_scene_coordinate`.
void require_traceable(const Box3f& box, std::string_view name);

struct BvhOptions {
  /// Whether a slot may hold two items, which suits items that are cheap to test.
  bool pair_items = true;
  /// A BVH that would be deeper is rebuilt balanced, which never needs more than 30 levels.
  int depth_limit = max_bvh_depth;
};

struct ItemBounds {
  Box3f boxes;
  Box3f centers;
  /// Half the surface area of the largest box.
  float largest_area = 0;
};

/// Builds a BVH over boxes that pass `require_traceable`. It finds their bounds, unless the caller
/// knows them.
Bvh build_bvh(Context& context, Buffer<Box3f> boxes, const BvhOptions& options = {},
              const std::optional<ItemBounds>& known_bounds = {});

}  // namespace trilume
