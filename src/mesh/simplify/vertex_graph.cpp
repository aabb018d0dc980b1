#include "mesh/simplify/vertex_graph.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "trilume/mesh/measure.h"

#include "core/require.h"
#include "mesh/duplicates.h"

namespace trilume {
namespace {

constexpr std::uint32_t no_vertex = UINT32_MAX;
/// Searches round one position stop here, so that the tip of a fine cone takes no longer.
constexpr std::uint32_t most_candidates = 32;
/// An estimate of what this class and meshoptimizer hold together.
constexpr std::size_t simplifier_bytes_per_triangle = 200;

/// A vertex in the list of those at one position.
struct SeamVertex {
  Vec2f uv;
  std::uint32_t surface;
  std::uint32_t next;
};

/// The corners at each vertex, as compressed rows.
struct VertexCorners {
  std::vector<std::uint32_t> starts;
  std::vector<std::uint32_t> corners;

  VertexCorners(const std::vector<std::uint32_t>& indices, std::size_t vertices)
      : starts(vertices + 2), corners(indices.size()) {
    for (const std::uint32_t vertex : indices) ++starts[vertex + 2];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (std::uint32_t corner = 0; corner < indices.size(); ++corner)
      corners[starts[indices[corner] + 1]++] = corner;
  }

  /// Returns the corner at a vertex that has the highest score, and that score.
  std::pair<float, std::uint32_t> best(std::uint32_t vertex, const auto& score) const {
    const std::uint32_t step = (starts[vertex + 1] - starts[vertex]) / most_candidates + 1;
    std::pair found{-1e9f, corners[starts[vertex]]};
    for (std::uint32_t i = starts[vertex]; i < starts[vertex + 1]; i += step)
      found = std::max(found, std::pair{score(corners[i]), corners[i]});
    return found;
  }
};

}  // namespace

VertexGraph::VertexGraph(Context& context, std::span<const WeighedMesh> meshes, bool with_seams) {
  Index triangles = 0;
  for (const WeighedMesh& weighed : meshes) triangles += weighed.mesh->triangles.size();
  require(triangles <= max_mesh_elements, "simplify: the meshes have over {} triangles together",
          max_mesh_elements);
  room_ = HostMemory(context).reserve(triangles, simplifier_bytes_per_triangle);
  indices_.reserve(3 * triangles);
  const WeighedMesh& first = meshes.front();
  const Vec3d center =
      transform_point(first.transform, triangle_bounds(context, *first.mesh).center());
  for (const WeighedMesh& weighed : meshes) add_mesh(context, weighed, center, with_seams);
}

void VertexGraph::add_mesh(Context& context, const WeighedMesh& weighed, Vec3d center,
                           bool with_seams) {
  const Mesh& mesh = *weighed.mesh;
  const std::size_t first_triangle = surfaces_.size();
  std::map<std::pair<std::int32_t, std::int32_t>, std::uint32_t> known;
  std::uint32_t surface = 0;
  for (const Part& part : mesh.parts) {
    surfaces_.resize(first_triangle + part.first_triangle, surface);
    surface = known.emplace(std::pair{part.material, part.object}, known.size()).first->second;
  }
  surfaces_.resize(first_triangle + mesh.triangles.size(), surface);

  const std::vector<Vec3f> points = to_host(context, mesh.positions);
  const std::vector<std::uint32_t> firsts =
      to_host(context, first_equal_points(context, mesh.positions));
  const std::vector<Vec3i> triangles = to_host(context, mesh.triangles);
  const std::vector<Vec3i> uv_triangles = to_host(context, mesh.uv_triangles);
  const std::vector<Vec2f> uvs = to_host(context, mesh.uvs);
  std::vector<std::uint32_t> heads(points.size(), no_vertex);
  std::vector<SeamVertex> vertices;
  for (std::size_t corner = 0; corner < 3 * triangles.size(); ++corner) {
    const auto k = static_cast<int>(corner % 3);
    const std::uint32_t position = firsts[triangles[corner / 3][k]];
    const std::int32_t row = with_seams && !uv_triangles.empty() ? uv_triangles[corner / 3][k] : -1;
    const SeamVertex wanted{row < 0 ? Vec2f{} : uvs[row],
                            with_seams ? surfaces_[first_triangle + corner / 3] : 0,
                            heads[position]};
    std::uint32_t vertex = heads[position];
    for (std::uint32_t tried = 1; vertex != no_vertex; ++tried) {
      if (vertices[vertex].uv == wanted.uv && vertices[vertex].surface == wanted.surface) break;
      vertex = tried < most_candidates ? vertices[vertex].next : no_vertex;
    }
    if (vertex == no_vertex) {
      has_seams_ = has_seams_ || heads[position] != no_vertex;
      vertex = heads[position] = static_cast<std::uint32_t>(vertices.size());
      vertices.push_back(wanted);
      const Vec3d point =
          transform_point(weighed.transform, mesh.origin + cast<double>(points[position]));
      positions_.push_back(cast<float>(point - center));
      require(is_finite(positions_.back()), "simplify: the model is too large for float32");
    }
    indices_.push_back(static_cast<std::uint32_t>(first_vertices_.back()) + vertex);
  }
  first_vertices_.push_back(positions_.size());
  first_corners_.push_back(indices_.size());
}

std::size_t VertexGraph::mesh_of(std::uint32_t vertex) const {
  return std::ranges::upper_bound(first_vertices_, vertex) - first_vertices_.begin() - 1;
}

std::vector<std::vector<KeptTriangle>> VertexGraph::match(
    const std::vector<std::uint32_t>& triangles) const {
  const VertexCorners at_vertex(indices_, positions_.size());
  // The directions of a triangle's normal, and from one of its corners to the opposite side.
  const auto directions = [&](const std::vector<std::uint32_t>& list, std::size_t corner) {
    const std::size_t first = corner - corner % 3;
    const Vec3f from = positions_[list[corner]];
    const Vec3f a = normalized(positions_[list[first + (corner + 1) % 3]] - from);
    const Vec3f b = normalized(positions_[list[first + (corner + 2) % 3]] - from);
    return std::pair{normalized(cross(a, b)), normalized(a + b)};
  };
  const auto best_corner = [&](std::size_t corner, std::uint32_t surface) {
    const auto wanted = directions(triangles, corner);
    return at_vertex.best(triangles[corner], [&](std::uint32_t candidate) {
      const auto given = directions(indices_, candidate);
      return 2 * dot(wanted.first, given.first) + dot(wanted.second, given.second) +
             (surfaces_[candidate / 3] == surface ? 8.0f : 0.0f);
    });
  };

  std::vector<std::vector<KeptTriangle>> kept(first_corners_.size() - 1);
  for (std::size_t first = 0; first < triangles.size(); first += 3) {
    const std::size_t mesh = mesh_of(triangles[first]);
    if (mesh_of(triangles[first + 1]) != mesh || mesh_of(triangles[first + 2]) != mesh) continue;
    std::array best{best_corner(first, no_vertex), best_corner(first + 1, no_vertex),
                    best_corner(first + 2, no_vertex)};
    const std::uint32_t face = std::ranges::max(best).second / 3;
    const auto base = static_cast<std::uint32_t>(first_corners_[mesh]);
    KeptTriangle& triangle = kept[mesh].emplace_back(KeptTriangle{face - base / 3});
    for (int k = 0; k < 3; ++k) {
      if (surfaces_[best[k].second / 3] != surfaces_[face])
        best[k] = best_corner(first + k, surfaces_[face]);
      triangle.corners.set(k, best[k].second - base);
    }
  }
  for (auto& list : kept) std::ranges::stable_sort(list, {}, &KeptTriangle::face);
  return kept;
}

}  // namespace trilume
