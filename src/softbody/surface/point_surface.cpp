#include "softbody/surface/point_surface.h"

#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "core/require.h"
#include "softbody/surface/point_surface_kernels.h"

namespace trilume::softbody {
namespace {

/// They flatten lumps that are up to about five spacings across.
constexpr int smoothing_steps = 24;
/// Shards keep their edges, and material that may merge is rounded like a liquid.
constexpr Smoothing shard_smoothing{.least = 0.02f, .sharp_turn = 0.05f};
constexpr Smoothing liquid_smoothing{.least = 0.08f, .sharp_turn = 0.12f};

struct Connections {
  Buffer<VertexEdge> vertex_edges;
  Buffer<std::int32_t> neighbours;
  Buffer<Vec3i> triangles;
};

Connections march_cubes(Context& context, const FieldBlocks& blocks, std::string_view function) {
  const Index count = blocks.keys.size();
  const Buffer<CubeCase> cases = to_device(context, cube_cases());
  Buffer<CutEdges> cut_edges(context, count);
  Buffer<std::uint32_t> first_vertices(context, count);
  Buffer<std::uint32_t> first_triangles(context, count);
  for_each(
      context, count,
      CountCuts{cases, blocks.above, blocks.inside, cut_edges, first_vertices, first_triangles});
  const Index triangles = reduce(context, count, SumCounts{first_triangles});
  require(triangles <= max_mesh_elements, "{}: the surface has {} triangles, and the limit is {}",
          function, triangles, max_mesh_elements);
  exclusive_sum(context, first_triangles);
  const Index vertices = exclusive_sum(context, first_vertices);
  Connections made{Buffer<VertexEdge>(context, vertices),
                   Buffer<std::int32_t>(context, vertices * vertex_neighbours),
                   Buffer<Vec3i>(context, triangles)};
  for_each(context, count,
           ConnectCuts{cases, blocks.above, blocks.inside, cut_edges, first_vertices,
                       first_triangles, made.vertex_edges, made.neighbours, made.triangles});
  return made;
}

Buffer<SurfaceVertex> smoothed(Context& context, View<const SurfaceVertex> first,
                               View<const std::int32_t> neighbours, Smoothing smoothing) {
  Buffer<SurfaceVertex> from = to_device(context, first);
  Buffer<SurfaceVertex> to(context, first.size());
  for (int step = 0; step < smoothing_steps; ++step) {
    for_each(context, first.size(), SmoothVertices{smoothing, neighbours, first, from, to});
    std::swap(from, to);
  }
  return from;
}

/// In spacings.
struct FieldSurface {
  Buffer<SurfaceVertex> vertices;
  Buffer<Vec3i> triangles;
};

FieldSurface surface_round(Context& context, const MaterialPoints& points,
                           std::string_view function) {
  const PointField field(context, points, function);
  const FieldBlocks blocks = sample_in_blocks(context, field.view());
  Connections connections = march_cubes(context, blocks, function);
  Buffer<SurfaceVertex> vertices(context, connections.vertex_edges.size());
  for_each(context, vertices.size(),
           PlaceVertices{field.view(), blocks.keys, connections.vertex_edges, vertices});
  const Smoothing smoothing = points.pieces.empty() ? liquid_smoothing : shard_smoothing;
  return {smoothed(context, vertices, connections.neighbours, smoothing),
          std::move(connections.triangles)};
}

}  // namespace

Mesh rebuilt_surface(Context& context, const MaterialPoints& points) {
  FieldSurface surface = surface_round(context, points, "rebuilt_surface");
  const Index count = surface.vertices.size();
  Mesh mesh;
  mesh.positions = Buffer<Vec3f>(context, count);
  mesh.normals = Buffer<Vec3f>(context, count);
  for_each(context, count,
           WriteSurfaceVertices{surface.vertices, points.spacing, mesh.positions, mesh.normals});
  mesh.triangles = std::move(surface.triangles);
  mesh.normal_triangles = to_device(context, mesh.triangles);
  return mesh;
}

Mesh surfel_surface(Context& context, const MaterialPoints& points) {
  const FieldSurface surface = surface_round(context, points, "surfel_surface");
  const Index count = surface.vertices.size();
  require(count <= max_discs, "surfel_surface: the surface has {} discs, and the limit is {}",
          count, max_discs);
  Buffer<Disc> discs(context, count);
  for_each(context, count, LayDiscs{surface.vertices, points.spacing, discs});
  return mesh_of_discs(context, discs);
}

}  // namespace trilume::softbody
