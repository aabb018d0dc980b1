#include "spatial/sign/winding_forest.h"

#include <bit>

#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "spatial/sign/winding_forest_kernels.h"

namespace trilume {
namespace {

/// Splits the roots' runs from the top down, and returns the links of each level.
std::vector<Buffer<ForestLinks>> link_levels(Context& context, View<const std::uint64_t> keys,
                                             Buffer<ForestRun> runs) {
  std::vector<Buffer<ForestLinks>> levels;
  for (std::uint32_t nodes = 0; !runs.empty();) {
    nodes += static_cast<std::uint32_t>(runs.size());
    Buffer<std::uint32_t> starts(context, runs.size());
    for_each(context, runs.size(), CountForestChildren{keys, runs, starts});
    Buffer<ForestRun> children(context, exclusive_sum(context, starts));
    levels.emplace_back(context, runs.size());
    for_each(context, runs.size(),
             LinkForestLevel{keys, runs, starts, nodes, levels.back(), children});
    runs = std::move(children);
  }
  return levels;
}

}  // namespace

WindingForest build_winding_forest(Context& context, const Mesh& mesh, const TrianglePlaces& places,
                                   const std::vector<Shell>& shells,
                                   const std::vector<std::int32_t>& trees) {
  std::vector<MortonGrid> grids;
  std::vector<ForestRun> roots;
  std::uint32_t count = 0;
  for (std::size_t i = 0; i < shells.size(); ++i) {
    if (trees[i] == no_tree) continue;
    grids.emplace_back(shells[i].box);
    roots.push_back({count, count + static_cast<std::uint32_t>(shells[i].triangles)});
    count = roots.back().end;
  }
  if (roots.empty()) return {};

  const auto tree_bits = static_cast<int>(std::bit_width(roots.size()));
  const int code_bits = minimum(64 - tree_bits, 47);
  Buffer<std::uint64_t> keys(context, mesh.triangles.size());
  Buffer<std::uint32_t> order(context, keys.size());
  for_each(context, keys.size(),
           CodeForestTriangles{mesh.positions, mesh.triangles, places, to_device(context, trees),
                               to_device(context, grids), code_bits, keys});
  fill_sequence(context, order);
  sort_pairs(context, keys, order, tree_bits + code_bits);
  WindingForest forest{.triangles = {context, count}};
  for_each(context, count,
           GatherForestTriangles{mesh.positions, mesh.triangles, places, order, forest.triangles});

  const auto levels = link_levels(context, keys, to_device(context, roots));
  Index first = 0;
  for (const Buffer<ForestLinks>& level : levels) first += level.size();
  forest.links = {context, first};
  forest.moments = {context, first};
  Buffer<Box3f> boxes(context, first);
  for (std::size_t level = levels.size(); level-- > 0;) {
    const Index size = levels[level].size();
    first -= size;
    copy(context, levels[level], forest.links.view().subview(first, size));
    for_each(context, size,
             SumForestMoments{forest.links, forest.triangles, first, boxes, forest.moments});
  }
  return forest;
}

}  // namespace trilume
