#include "mesh/simplify/corner_matcher.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace trilume {
namespace {

constexpr std::uint32_t any_chart = UINT32_MAX;

/// A corner's score, and the corner.
using ScoredCorner = std::pair<float, std::uint32_t>;

std::size_t corner_after(std::size_t corner, int steps) {
  return corner - corner % 3 + (corner + steps) % 3;
}

class CornerMatcher {
 public:
  CornerMatcher(const VertexGraph& graph, const std::vector<std::uint32_t>& charts,
                const std::vector<std::uint32_t>& triangles)
      : positions_(graph.positions()),
        given_(graph.indices()),
        charts_(charts),
        triangles_(triangles),
        starts_(positions_.size() + 2),
        corners_(given_.size()) {
    for (const std::uint32_t vertex : given_) ++starts_[vertex + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (std::uint32_t corner = 0; corner < given_.size(); ++corner)
      corners_[starts_[given_[corner] + 1]++] = corner;
  }

  /// Matches the triangle that starts at a corner, in the chart that comes nearest to covering it.
  KeptTriangle match(std::size_t first) const {
    std::array seeds{most_alike(first, any_chart), most_alike(first + 1, any_chart),
                     most_alike(first + 2, any_chart)};
    const auto in_first_chart = [&](ScoredCorner seed) {
      return chart_of(seed.second) == chart_of(seeds[0].second);
    };
    if (std::ranges::all_of(seeds, in_first_chart)) {
      const Vec3<std::uint32_t> corners{seeds[0].second, seeds[1].second, seeds[2].second};
      return {std::ranges::max(seeds).second / 3, corners, corners};
    }
    std::ranges::sort(seeds, std::greater{});
    const std::array fits{fit_in_chart(first, seeds[0].second),
                          fit_in_chart(first, seeds[1].second),
                          fit_in_chart(first, seeds[2].second)};
    return std::ranges::min(fits, {}, &ChartFit::gap).triangle;
  }

 private:
  struct ChartFit {
    KeptTriangle triangle;
    /// The sum of the distances by which the chart falls short of the triangle's corners.
    float gap = 0;
  };

  std::uint32_t chart_of(std::uint32_t corner) const { return charts_[corner / 3]; }

  /// Returns the original corner at a vertex that has the highest score.
  ScoredCorner best_at(std::uint32_t vertex, const auto& score) const {
    const std::uint32_t step = (starts_[vertex + 1] - starts_[vertex]) / most_candidates + 1;
    ScoredCorner found{-INFINITY, corners_[starts_[vertex]]};
    for (std::uint32_t i = starts_[vertex]; i < starts_[vertex + 1]; i += step)
      found = std::max(found, ScoredCorner{score(corners_[i]), corners_[i]});
    return found;
  }

  /// Returns the directions of a triangle's normal, and from its corner to the opposite side.
  std::pair<Vec3f, Vec3f> directions(const std::vector<std::uint32_t>& list,
                                     std::size_t corner) const {
    const Vec3f from = positions_[list[corner]];
    const Vec3f a = normalized(positions_[list[corner_after(corner, 1)]] - from);
    const Vec3f b = normalized(positions_[list[corner_after(corner, 2)]] - from);
    return {normalized(cross(a, b)), normalized(a + b)};
  }

  /// Returns the original corner that lies most as a new one does, in the chart if any is.
  ScoredCorner most_alike(std::size_t corner, std::uint32_t chart) const {
    const auto wanted = directions(triangles_, corner);
    return best_at(triangles_[corner], [&](std::uint32_t candidate) {
      const auto given = directions(given_, candidate);
      return 2 * dot(wanted.first, given.first) + dot(wanted.second, given.second) +
             (chart_of(candidate) == chart ? 8.0f : 0.0f);
    });
  }

  float gap_between(std::uint32_t corner, std::uint32_t other) const {
    return length(positions_[given_[corner]] - positions_[given_[other]]);
  }

  /// Walks along the edges of a corner's chart, for as long as that brings it nearer to a goal.
  std::uint32_t walk_toward(std::uint32_t corner, std::uint32_t goal) const {
    const auto nearer_neighbor = [&](std::uint32_t from) {
      const auto next = static_cast<std::uint32_t>(corner_after(from, 1));
      const auto last = static_cast<std::uint32_t>(corner_after(from, 2));
      return gap_between(next, goal) <= gap_between(last, goal) ? next : last;
    };
    while (true) {
      const auto [score, from] = best_at(given_[corner], [&](std::uint32_t candidate) {
        return chart_of(candidate) == chart_of(corner)
                   ? -gap_between(nearer_neighbor(candidate), goal)
                   : -INFINITY;
      });
      if (-score >= gap_between(corner, goal)) return corner;
      corner = nearer_neighbor(from);
    }
  }

  ChartFit fit_in_chart(std::size_t first, std::uint32_t seed) const {
    ChartFit fit{{.face = seed / 3}};
    for (int k = 0; k < 3; ++k) {
      const std::uint32_t corner = most_alike(first + k, chart_of(seed)).second;
      const std::uint32_t inside =
          chart_of(corner) == chart_of(seed) ? corner : walk_toward(seed, corner);
      fit.triangle.corners.set(k, corner);
      fit.triangle.uv_corners.set(k, inside);
      fit.gap += gap_between(inside, corner);
    }
    return fit;
  }

  const std::vector<Vec3f>& positions_;
  const std::vector<std::uint32_t>& given_;
  const std::vector<std::uint32_t>& charts_;
  const std::vector<std::uint32_t>& triangles_;
  /// The original corners at each vertex, as compressed rows.
  std::vector<std::uint32_t> starts_;
  std::vector<std::uint32_t> corners_;
};

}  // namespace

std::vector<std::vector<KeptTriangle>> match_corners(const VertexGraph& graph,
                                                     const std::vector<std::uint32_t>& charts,
                                                     const std::vector<std::uint32_t>& triangles) {
  const CornerMatcher matcher(graph, charts, triangles);
  std::vector<std::vector<KeptTriangle>> kept(graph.mesh_count());
  for (std::size_t first = 0; first < triangles.size(); first += 3) {
    const std::size_t mesh = graph.mesh_of(triangles[first]);
    if (graph.mesh_of(triangles[first + 1]) != mesh || graph.mesh_of(triangles[first + 2]) != mesh)
      continue;
    const auto [face, corners, uv_corners] = matcher.match(first);
    const auto base = static_cast<std::uint32_t>(graph.first_corner(mesh));
    const Vec3<std::uint32_t> bases{base, base, base};
    kept[mesh].push_back({face - base / 3, corners - bases, uv_corners - bases});
  }
  for (auto& list : kept) std::ranges::stable_sort(list, {}, &KeptTriangle::face);
  return kept;
}

}  // namespace trilume
