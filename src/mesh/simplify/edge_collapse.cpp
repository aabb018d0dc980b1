#include "mesh/simplify/edge_collapse.h"

#include <algorithm>
#include <cfloat>

#include <meshoptimizer.h>

#include "core/require.h"
#include "mesh/simplify/corner_matcher.h"

namespace trilume {
namespace {

/// Past this share of the model's size, it is worth seeing whether seams are what cause the error.
constexpr float noticeable_error = 0.02f;
constexpr int most_search_rounds = 8;

struct Collapsed {
  std::vector<std::uint32_t> indices;
  /// The triangles, with every copy counted.
  Index count = 0;
  float error = 0;
};

class Collapser {
 public:
  Collapser(Context& context, std::span<const WeighedMesh> meshes, Index most, bool with_seams)
      : context_(context), meshes_(meshes), most_(most), graph_(context, meshes, with_seams) {}

  const VertexGraph& graph() const { return graph_; }

  /// Searches for the most triangles that count no more than the limit. One round finds them,
  /// unless some meshes have more copies than others. Locked vertices may leave too many.
  Collapsed search() const {
    Index low = 0;
    Index high = std::ssize(graph_.indices()) / 3;
    Index target = share_of(high, count_of(graph_.indices()));
    Collapsed best;
    for (int round = 0; round < most_search_rounds; ++round) {
      context_.report_progress("simplifying", static_cast<double>(round) / most_search_rounds);
      Collapsed result = collapse(target);
      const Index left = std::ssize(result.indices) / 3;
      const Index guess = share_of(left, result.count);
      const bool fits = result.count <= most_;
      if (!fits && left > target) return result;
      (fits ? low : high) = target;
      if (round == 0 || (fits && (best.count > most_ || result.count > best.count)))
        best = std::move(result);
      if (high - low <= 1 || (best.count <= most_ && best.count >= most_ - most_ / 20)) break;
      target = guess > low && guess < high ? guess : (low + high) / 2;
    }
    return best;
  }

  /// Clusters each mesh's vertices on a grid, which no shape of the surface can hold up.
  std::vector<std::uint32_t> cluster() const {
    const Index total = count_of(graph_.indices());
    std::vector<std::uint32_t> all;
    for (std::size_t mesh = 0; mesh < meshes_.size(); ++mesh) {
      // A mesh's vertices follow one another, so its grid can cover them alone.
      const std::span<const std::uint32_t> given = graph_.indices_of(mesh);
      const auto [first, last] = std::ranges::minmax(given);
      std::vector<std::uint32_t> local(given.begin(), given.end());
      for (std::uint32_t& index : local) index -= first;
      std::vector<std::uint32_t> kept(local.size());
      kept.resize(meshopt_simplifySloppy(
          kept.data(), local.data(), local.size(), &graph_.positions()[first].x, last - first + 1,
          sizeof(Vec3f), 3 * share_of(std::ssize(local) / 3, total), FLT_MAX, nullptr));
      for (const std::uint32_t index : kept) all.push_back(first + index);
    }
    return all.empty() ? largest_triangle() : all;
  }

 private:
  /// A closed surface collapses to nothing before it comes to a few triangles.
  std::vector<std::uint32_t> largest_triangle() const {
    const std::vector<std::uint32_t>& given = graph_.indices();
    const auto corner = [&](std::size_t i) { return cast<double>(graph_.positions()[given[i]]); };
    std::vector<std::uint32_t> largest;
    double most_area = -1;
    for (std::size_t i = 0; i < given.size(); i += 3) {
      const double area = length(cross(corner(i + 1) - corner(i), corner(i + 2) - corner(i)));
      if (area <= most_area || meshes_[graph_.mesh_of(given[i])].copies > most_) continue;
      most_area = area;
      largest = {given[i], given[i + 1], given[i + 2]};
    }
    require(!largest.empty(),
            "simplify: every mesh is placed more than {} times, so no triangle could remain",
            most_);
    return largest;
  }

  /// Returns how many of these triangles may stay, when they are a part of what counts `count`.
  Index share_of(Index triangles, Index count) const {
    return static_cast<Index>(static_cast<double>(triangles) * static_cast<double>(most_) /
                              static_cast<double>(std::max<Index>(count, 1)));
  }

  Index count_of(const std::vector<std::uint32_t>& indices) const {
    Index count = 0;
    for (std::size_t i = 0; i < indices.size(); i += 3)
      count += meshes_[graph_.mesh_of(indices[i])].copies;
    return count;
  }

  Collapsed collapse(Index target) const {
    const std::vector<std::uint32_t>& given = graph_.indices();
    Collapsed result{std::vector<std::uint32_t>(given.size())};
    result.indices.resize(meshopt_simplify(result.indices.data(), given.data(), given.size(),
                                           &graph_.positions().front().x, graph_.positions().size(),
                                           sizeof(Vec3f), 3 * target, 1e9f, 0, &result.error));
    result.count = count_of(result.indices);
    return result;
  }

  Context& context_;
  std::span<const WeighedMesh> meshes_;
  Index most_;
  VertexGraph graph_;
};

}  // namespace

std::vector<std::vector<KeptTriangle>> collapse_edges(Context& context,
                                                      std::span<const WeighedMesh> meshes,
                                                      Index most_triangles) {
  const auto fits = [&](const Collapsed& result) {
    return result.count <= most_triangles && result.count > 0;
  };
  const Collapser seamed(context, meshes, most_triangles, true);
  const Collapsed careful = seamed.search();
  const bool has_seams = seamed.graph().has_seams();
  const auto match = [&](const Collapser& collapser, const std::vector<std::uint32_t>& triangles) {
    return match_corners(collapser.graph(), seamed.graph().charts(), triangles);
  };
  if (fits(careful) && (careful.error <= noticeable_error || !has_seams))
    return match(seamed, careful.indices);
  if (!has_seams) return match(seamed, seamed.cluster());

  const Collapser welded(context, meshes, most_triangles, false);
  const Collapsed free = welded.search();
  if (fits(careful) && !(fits(free) && 4 * free.error < careful.error))
    return match(seamed, careful.indices);
  context.warn(
      "simplify: so few triangles cannot follow the seams between textures or materials, which may "
      "now be stretched");
  return match(welded, fits(free) ? free.indices : welded.cluster());
}

}  // namespace trilume
