#pragma once

#include <cstdint>

#include "trilume/core/box.h"
#include "trilume/core/buffer.h"

#include "spatial/wide_node.h"

namespace trilume {

/// A wide tree over any items that have boxes. Node 0 is the root, even with no items.
struct Tree {
  Buffer<WideNode> nodes;
  /// Which box each of the tree's items is.
  Buffer<std::uint32_t> items;
  Box3f bounds;
};

struct TreeOptions {
  /// Whether a slot may hold two items, which suits items that are cheap to test.
  bool pair_items = true;
  /// A tree that would be deeper is rebuilt balanced, which never needs more than 30 levels.
  int depth_limit = max_tree_depth;
};

/// Throws ArgumentError for a box beyond `max_scene_coordinate`.
Tree build_tree(Context& context, Buffer<Box3f> boxes, const TreeOptions& options = {});

}  // namespace trilume
