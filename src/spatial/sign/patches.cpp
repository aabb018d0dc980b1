#include "spatial/sign/patches.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "mesh/check_kernels.h"
#include "mesh/duplicates.h"
#include "spatial/sign/patches_kernels.h"
#include "spatial/sign/strays.h"

namespace trilume {
namespace {

/// Leaves out the duplicates among welded triangles. It returns whether each triangle is
/// double-sided, or an empty array if there were no duplicates.
Buffer<std::uint8_t> drop_duplicates(Context& context, View<Vec3i> triangles, Index positions) {
  const Buffer<std::uint32_t> firsts = first_equal_faces(context, triangles, positions);
  Buffer<FaceCopies> copies(context, triangles.size());
  fill_fields(context, copies.view(), 0);
  if (reduce(context, triangles.size(), CountFaceCopies{triangles, firsts, copies}) == 0) return {};
  Buffer<std::uint8_t> is_double_sided(context, triangles.size());
  for_each(context, triangles.size(), DropFaceCopies{firsts, copies, triangles, is_double_sided});
  return is_double_sided;
}

/// Returns the missing triangles: three edges in a ring, at each of which an odd number of
/// triangles meet. Where parts share a wall, a hole would leave the wall to one of them and the
/// other open.
std::vector<Vec3i> find_fillings(const std::vector<LooseSide>& sides) {
  using Link = std::pair<std::int32_t, std::int32_t>;
  std::vector<Link> links;
  std::vector<std::pair<std::size_t, std::size_t>> odd_edges;
  for_each_odd_edge(sides, [&](std::size_t begin, std::size_t end) {
    const auto [a, b] = sides[begin].ends;
    links.insert(links.end(), {{a, b}, {b, a}});
    odd_edges.emplace_back(begin, end);
  });
  std::ranges::sort(links);
  const auto links_of = [&](std::int32_t vertex) {
    return std::ranges::equal_range(links, vertex, {}, &Link::first);
  };
  std::vector<std::array<std::int32_t, 3>> rings;
  for (const auto& [begin, end] : odd_edges) {
    auto [a, b] = sides[begin].ends;
    if (links_of(b).size() < links_of(a).size()) std::swap(a, b);
    std::vector<std::int32_t> thirds;
    for (std::size_t i = begin; i < end; ++i) thirds.push_back(sides[i].third);
    std::ranges::sort(thirds);
    for (const Link& link : links_of(a)) {
      if (std::ranges::binary_search(links, Link{b, link.second}) &&
          !std::ranges::binary_search(thirds, link.second))
        std::ranges::sort(rings.emplace_back(std::array{a, b, link.second}));
    }
  }
  std::ranges::sort(rings);
  std::vector<Vec3i> fillings;
  for (const auto& [a, b, c] : rings) {
    if (fillings.empty() || !(fillings.back() == Vec3i{a, b, c})) fillings.push_back({a, b, c});
  }
  return fillings;
}

Buffer<Vec3i> appended(Context& context, View<const Vec3i> first,
                       const std::vector<Vec3i>& second) {
  Buffer<Vec3i> both(context, first.size() + std::ssize(second));
  copy(context, first, both.view().subview(0, first.size()));
  copy(context, host_view(second), both.view().subview(first.size(), std::ssize(second)));
  return both;
}

/// The connected components of welded triangles.
class Connectivity {
 public:
  Connectivity(Context& context, View<const Vec3f> positions, View<const Vec3i> triangles)
      : positions_(positions),
        triangles_(triangles),
        first_sides_(first_equal_sides(context, triangles, positions.size())),
        later_sides_(context, first_sides_.size()),
        patches_(context, triangles.size()) {
    const Index count = triangles.size();
    fill_words(context, later_sides_, 0);
    for_each(context, first_sides_.size(), CountLaterSides{edges()});
    Buffer<std::uint32_t> parents(context, count);
    for_each(context, count, StartPatches{edges(), parents});
    faults_ = reduce(context, count, GrowPatches{edges(), {parents}});
    Buffer<std::uint32_t> ranks(context, count);
    for_each(context, count, FlagPatchRoots{triangles, parents, ranks});
    patch_count_ = exclusive_sum(context, ranks);
    for_each(context, count, NumberPatches{triangles, {parents}, ranks, patch_count_, patches_});
  }

  /// A duplicate makes sides loose, unless it and its reverse are a patch of their own.
  bool may_have_duplicates() const { return faults_.loose_sides + faults_.twins > 0; }

  std::vector<Vec3i> list_fillings(Context& context) {
    if (faults_.junction_sides == 0) return {};
    return find_fillings(list_loose_sides(context));
  }

  Patches describe(Context& context, View<const Vec3i> originals, bool is_welded,
                   View<const std::uint8_t> is_double_sided) && {
    return {.sums = sum_patches(context, originals, is_welded, is_double_sided),
            .loose_sides = list_loose_sides(context),
            .of_triangles = std::move(patches_),
            .has_duplicates = !is_double_sided.empty()};
  }

 private:
  PatchEdges edges() { return {triangles_, first_sides_, later_sides_}; }

  /// Returns where each patch starts in `order`, and where the last one ends. With one patch, the
  /// order is left empty.
  std::vector<std::uint32_t> sort_by_patch(Context& context, Buffer<std::uint32_t>& order) const {
    const auto count = static_cast<std::uint32_t>(triangles_.size());
    if (patch_count_ == 1) return {0, count};
    Buffer<std::uint32_t> keys = to_device(context, patches_);
    order = {context, count};
    fill_sequence(context, order);
    sort_pairs(context, keys, order, static_cast<int>(std::bit_width(patch_count_)));
    Buffer<std::uint32_t> starts(context, Index{patch_count_} + 1);
    fill_words(context, starts, count);
    for_each(context, count, FindKeyStarts{keys, starts});
    return to_host(context, starts);
  }

  std::vector<SurfaceSums> sum_patches(Context& context, View<const Vec3i> originals,
                                       bool is_welded,
                                       View<const std::uint8_t> is_double_sided) const {
    Buffer<std::uint32_t> order;
    const std::vector<std::uint32_t> starts = sort_by_patch(context, order);
    std::vector<std::uint32_t> run_starts;
    for (std::uint32_t patch = 0; patch < patch_count_; ++patch) {
      for (std::uint32_t k = starts[patch]; k < starts[patch + 1]; k += SumPatchRuns::longest_run)
        run_starts.push_back(k);
    }
    Buffer<SurfaceSums> runs(context, std::ssize(run_starts));
    run_starts.push_back(starts.back());
    for_each(context, runs.size(),
             SumPatchRuns{positions_, triangles_, originals, is_welded, is_double_sided, order,
                          to_device(context, run_starts), runs});
    std::vector<SurfaceSums> sums(patch_count_);
    std::size_t run = 0;
    std::size_t patch = 0;
    for (const SurfaceSums& part : to_host(context, runs)) {
      if (run_starts[run++] == starts[patch + 1]) ++patch;
      sums[patch].add(part);
    }
    return sums;
  }

  std::vector<LooseSide> list_loose_sides(Context& context) {
    const Index count = faults_.loose_sides;
    if (count == 0) return {};
    Buffer<std::uint32_t> ranks(context, first_sides_.size());
    for_each(context, ranks.size(), FlagLooseSides{edges(), ranks});
    exclusive_sum(context, ranks);
    Buffer<std::uint32_t> sides(context, count);
    Buffer<std::uint32_t> firsts(context, count);
    for_each(context, ranks.size(), ListLooseSides{edges(), ranks, sides, firsts});
    sort_pairs(context, firsts, sides);
    Buffer<LooseSide> described(context, count);
    for_each(context, count,
             DescribeLooseSides{positions_, triangles_, patches_, sides, described});
    return to_host(context, described);
  }

  View<const Vec3f> positions_;
  View<const Vec3i> triangles_;
  Buffer<std::uint32_t> first_sides_;
  Buffer<std::uint32_t> later_sides_;
  Buffer<std::uint32_t> patches_;
  std::uint32_t patch_count_ = 0;
  GrowPatches::Value faults_;
};

}  // namespace

Patches find_patches(Context& context, const Mesh& mesh, const std::vector<std::uint32_t>& welds) {
  if (mesh.triangles.empty()) return {};
  Buffer<Vec3i> triangles = welded_triangles(context, mesh);
  if (!welds.empty())
    for_each(context, triangles.size(),
             WeldCorners{triangles, to_device(context, welds), triangles});
  Connectivity connectivity(context, mesh.positions, triangles);
  const std::vector<Vec3i> fillings = connectivity.list_fillings(context);
  if (!fillings.empty()) triangles = appended(context, triangles, fillings);
  Buffer<std::uint8_t> is_double_sided;
  if (connectivity.may_have_duplicates())
    is_double_sided = drop_duplicates(context, triangles, mesh.positions.size());
  if (!fillings.empty() || !is_double_sided.empty())
    connectivity = Connectivity(context, mesh.positions, triangles);
  const auto describe = [&](Connectivity found) {
    return std::move(found).describe(context, mesh.triangles, !welds.empty(), is_double_sided);
  };
  Patches patches = describe(std::move(connectivity));
  const std::vector<std::uint32_t> strays =
      find_stray_triangles(patches.loose_sides, triangles.size(), mesh.positions.size());
  if (strays.empty()) return patches;
  std::vector<Vec3i> kept = to_host(context, triangles);
  for (const std::uint32_t stray : strays) kept[stray] = {};
  triangles = to_device(context, kept);
  return describe({context, mesh.positions, triangles});
}

}  // namespace trilume
