#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "core/require.h"
#include "softbody/surface/point_field_kernels.h"
#include "softbody/surface/point_surface_kernels.h"
#include "softbody/surface/surface.h"

namespace trilume::softbody {
namespace {

/// This many steps flatten lumps that are up to about five spacings across.
constexpr int smoothing_steps = 24;
/// Shards keep their edges, and material that may merge is rounded like a liquid.
constexpr Smoothing shard_smoothing{.least = 0.02f, .sharp_turn = 0.05f};
constexpr Smoothing liquid_smoothing{.least = 0.08f, .sharp_turn = 0.12f};

/// Each point may request 27 blocks, and requests are counted in 32 bits.
constexpr Index most_points = Index{1} << 27;

Buffer<GridPoint> checked_and_scaled(Context& context, const MaterialPoints& points,
                                     std::string_view function) {
  const Index count = points.positions.size();
  require(points.spacing >= 1e-12f && points.spacing <= 1e12f,
          "{}: the spacing must be from 1e-12 to 1e12, not {}", function, points.spacing);
  require(count <= most_points, "{}: there are {} points, and the limit is {}", function, count,
          most_points);
  require_on_device(context, points.positions, function, "positions");
  const RowCheck rows{context, function, "positions", count};
  rows.require_all(points.volumes, "volumes");
  rows.require_all_or_none(points.pieces, "pieces");
  const Index unfit =
      reduce(context, count, FindUnfitPoint{{}, points.positions, points.volumes}).item;
  if (unfit != FindFirst::none) {
    require(is_finite(read_element(context, points.positions, unfit)),
            "{}: row {} of positions is not finite", function, unfit);
    throw ArgumentError(fmt::format("{}: row {} of volumes must be positive and finite, not {}",
                                    function, unfit, read_element(context, points.volumes, unfit)));
  }
  Buffer<GridPoint> scaled(context, count);
  for_each(context, count, ScaleToSpacings{points.positions, points.spacing, scaled});
  return scaled;
}

/// A sparse grid round the points, and the field's signs on it. Each piece has blocks of its own.
struct SampledField {
  SparseGrid grid;
  Buffer<std::uint8_t> signs;
};

SampledField sample_field(Context& context, const PointFieldView& field) {
  const Index points = field.points.size();
  Buffer<std::uint32_t> starts(context, points);
  for_each(context, points, CountRequests{field, starts});
  Buffer<BlockKey> requests(context, exclusive_sum(context, starts));
  for_each(context, points, WriteRequests{field, starts, requests});
  SparseGrid grid = make_sparse_grid(context, requests);

  Buffer<std::uint32_t> has_outer_point(context, grid.size());
  fill_words(context, has_outer_point, 0);
  for_each(context, points, FlagOuterBlocks{field, starts, grid.block_of_request, has_outer_point});
  // The requests are far more than the blocks, so their memory is freed before the mesh is made.
  grid.block_of_request = {};
  Buffer<std::uint8_t> signs(context, 8 * grid.size());
  for_each(context, signs.size(), SampleOctants{field, grid.keys, has_outer_point, signs});
  return {std::move(grid), std::move(signs)};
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

/// A smoothed isosurface, whose positions are in spacings.
struct FieldSurface {
  Buffer<SurfaceVertex> vertices;
  Buffer<Vec3i> triangles;
};

FieldSurface surface_round(Context& context, const MaterialPoints& points,
                           std::string_view function) {
  const Buffer<GridPoint> scaled = checked_and_scaled(context, points, function);
  const PointGrid search(context, scaled, PointFieldView::reach);
  Buffer<FieldSource> sources(context, scaled.size());
  Buffer<PointDepth> depths(context, scaled.size());
  for_each(context, scaled.size(),
           WeighFieldPoints{search.view(), scaled, points.volumes, points.pieces, points.spacing,
                            sources, depths});
  const PointFieldView field{search.view(), scaled, sources, depths};

  const auto [grid, signs] = sample_field(context, field);
  Isosurface surface = march_cubes(context, grid, signs, function);
  Buffer<SurfaceVertex> vertices(context, surface.vertex_edges.size());
  for_each(context, vertices.size(),
           PlaceVertices{field, grid.keys, surface.vertex_edges, vertices});
  const Smoothing smoothing = points.pieces.empty() ? liquid_smoothing : shard_smoothing;
  return {smoothed(context, vertices, surface.neighbours, smoothing), std::move(surface.triangles)};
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
