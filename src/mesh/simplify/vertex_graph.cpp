#include "mesh/simplify/vertex_graph.h"

#include <algorithm>
#include <numeric>

#include "trilume/mesh/measure.h"

#include "core/require.h"
#include "mesh/duplicates.h"

namespace trilume {
namespace {

constexpr std::uint32_t no_vertex = UINT32_MAX;
/// An estimate of what this class and meshoptimizer hold together.
constexpr std::size_t simplifier_bytes_per_triangle = 200;

/// A vertex in the list of those at one position.
struct SeamVertex {
  Vec2f uv;
  std::uint32_t surface;
  std::uint32_t next;
};

/// Returns, for each triangle, a number that stands for its material and object.
std::vector<std::uint32_t> surfaces_of(const Mesh& mesh) {
  std::vector<std::uint32_t> surfaces;
  std::map<std::pair<std::int32_t, std::int32_t>, std::uint32_t> known;
  std::uint32_t surface = 0;
  for (const Part& part : mesh.parts) {
    surfaces.resize(part.first_triangle, surface);
    surface = known.emplace(std::pair{part.material, part.object}, known.size()).first->second;
  }
  surfaces.resize(mesh.triangles.size(), surface);
  return surfaces;
}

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
  const std::vector<std::uint32_t> surfaces = surfaces_of(mesh);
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
    const SeamVertex wanted{row < 0 ? Vec2f{} : uvs[row], with_seams ? surfaces[corner / 3] : 0,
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

std::vector<std::uint32_t> VertexGraph::charts() const {
  // This is union-find, with path halving.
  std::vector<std::uint32_t> parents(positions_.size());
  std::iota(parents.begin(), parents.end(), 0);
  const auto root_of = [&](std::uint32_t vertex) {
    for (; parents[vertex] != vertex; vertex = parents[vertex])
      parents[vertex] = parents[parents[vertex]];
    return vertex;
  };
  for (std::size_t corner = 0; corner < indices_.size(); ++corner) {
    const std::uint32_t a = root_of(indices_[corner]);
    const std::uint32_t b = root_of(indices_[corner - corner % 3]);
    parents[std::max(a, b)] = std::min(a, b);
  }
  std::vector<std::uint32_t> roots(indices_.size() / 3);
  for (std::size_t i = 0; i < roots.size(); ++i) roots[i] = root_of(indices_[3 * i]);
  return roots;
}

}  // namespace trilume
