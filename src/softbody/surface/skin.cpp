#include "softbody/surface/skin.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "trilume/mesh/normals.h"

#include "core/parallel/parallel.h"
#include "core/require.h"
#include "mesh/duplicates.h"
#include "mesh/refine.h"
#include "softbody/setup/fill.h"
#include "softbody/surface/skin_kernels.h"

namespace trilume::softbody {
namespace {

/// A dropped triangle with an edge of more than this many spacings is worth a warning.
constexpr double long_edge = 4;

void find_anchors(Context& context, const BodyView& body, Span<Vertex> vertices) {
  Buffer<GridPoint> points(context, body.size());
  for_each(context, body.size(), ListStartPoints{body.start, points});
  // A part that is too thin for points hangs on the nearest, however far that is.
  for (float radius = 1.5f * body.spacing;; radius *= 2) {
    require(radius < 1e18f, "surface: the mesh has a position too far from its triangles to carry");
    const PointGrid grid(context, points, radius);
    if (reduce(context, vertices.size(), FindAnchors{grid.view(), radius, vertices}) == 0) return;
  }
}

View<std::uint32_t> corners_of(Buffer<Vec3i>& triangles) {
  return {reinterpret_cast<std::uint32_t*>(triangles.data()), 3 * triangles.size(),
          triangles.device()};
}

/// Returns a copy with a normal at every corner.
Mesh with_normals(Context& context, const Mesh& source) {
  Mesh mesh = to_device(context, source);
  Buffer<Vec3f> normals = corner_normals(context, mesh);
  if (!mesh.normal_triangles.empty()) {
    for_each(context, normals.size(),
             PreferGivenNormals{mesh.normal_triangles, mesh.normals, normals});
  }
  mesh.normal_triangles = Buffer<Vec3i>(context, mesh.triangles.size());
  copy(context, first_equal_points(context, normals), corners_of(mesh.normal_triangles));
  mesh.normals = std::move(normals);
  return mesh;
}

/// Returns the longest edge among the triangles that are not listed in `kept`.
double longest_dropped_edge(Context& context, const Mesh& mesh, const Buffer<std::uint32_t>& kept) {
  std::vector<bool> is_kept(mesh.triangles.size());
  for (const std::uint32_t t : to_host(context, kept)) is_kept[t] = true;
  const std::vector<Vec3i> triangles = to_host(context, mesh.triangles);
  const std::vector<Vec3f> positions = to_host(context, mesh.positions);
  float longest = 0;
  for (std::size_t t = 0; t < triangles.size(); ++t) {
    if (is_kept[t]) continue;
    for (int k = 0; k < 3; ++k) {
      const Vec3f edge = positions[triangles[t][k]] - positions[triangles[t][(k + 1) % 3]];
      longest = std::max(longest, length(edge));
    }
  }
  return longest;
}

}  // namespace

Skin::Skin(Context& context, const Body& given, const BodyView& body, Vec3d home)
    : mesh_(std::make_shared<Mesh>(with_normals(context, *given.mesh))) {
  Mesh& mesh = *mesh_;
  if (given.refine) mesh = split_long_edges(context, mesh, 2 * given.spacing);
  mesh.up = {0, 0, 1};
  vertices_ = Buffer<Vertex>(context, mesh.positions.size());
  bindings_ = Buffer<SkinWeights>(context, mesh.positions.size());
  for_each(context, vertices_.size(), StartVertices{mesh.positions, mesh.origin - home, vertices_});
  find_anchors(context, body, vertices_);
  share_normals(context);
}

/// A normal that two vertices share, as on a box, becomes two, for they will turn apart.
void Skin::share_normals(Context& context) {
  Mesh& mesh = *mesh_;
  const Buffer<std::uint32_t> firsts = first_equal_corners(context, mesh);
  const Ranks ranks = rank_firsts(context, firsts);
  normal_vertices_ = Buffer<std::uint32_t>(context, ranks.count);
  rest_normals_ = Buffer<Vec3f>(context, ranks.count);
  for_each(context, firsts.size(),
           ShareNormals{mesh.triangles, mesh.normals, firsts, ranks.before,
                        corners_of(mesh.normal_triangles), normal_vertices_, rest_normals_});
  mesh.normals = Buffer<Vec3f>(context, ranks.count);
}

void Skin::bind(Context& context, const BodyView& body, Index bonds_version) {
  if (bonds_version == bonds_version_) return;
  for_each(context, vertices_.size(), BindVertices{body, vertices_, bindings_, was_reset_});
  bonds_version_ = bonds_version;
}

void Skin::deform_into(Context& context, const BodyView& body, Span<Field> u, Vec3d offset,
                       Span<Vec3f> positions, Span<Vec3f> normals) {
  Buffer<Mat3f> gradients(context, body.size());
  for_each(context, body.size(), FindGradients{body, u, gradients});
  for_each(context, vertices_.size(),
           DeformVertices{body.rest, u, gradients, bindings_, vertices_, offset, positions});
  for_each(context, normals.size(),
           DeformNormals{gradients, bindings_, normal_vertices_, rest_normals_, normals});
}

const std::shared_ptr<Mesh>& Skin::deform(Context& context, const BodyView& body, Span<Field> u,
                                          Vec3d origin) {
  deform_into(context, body, u, origin - mesh_->origin, mesh_->positions, mesh_->normals);
  return mesh_;
}

void Skin::reset_rest_shape(Context& context, const BodyView& body, Span<Field> u) {
  deform_into(context, body, u, {}, {}, rest_normals_);
  was_reset_ = true;
}

Mesh Skin::in_pieces(Context& context, Span<const std::int32_t> pieces, const Body& given,
                     std::string_view name) {
  Mesh mesh = to_device(context, *mesh_);
  Buffer<std::uint32_t> flags(context, mesh.triangles.size());
  for_each(context, flags.size(), FlagWholeTriangles{mesh.triangles, vertices_, pieces, flags});
  const Buffer<std::uint32_t> kept = list_flagged(context, flags);
  const Index dropped = flags.size() - kept.size();
  if (!given.refine && !has_warned_ && std::exchange(dropped_count_, dropped) != dropped) {
    const double spacings = longest_dropped_edge(context, *given.mesh, kept) / given.spacing;
    has_warned_ = spacings > long_edge;
    if (has_warned_) {
      context.warn(fmt::format(
          "{} loses {} of its {} triangles where it has come apart, with edges of up to {:.0f} "
          "spacings; set refine to keep the holes narrow",
          name, dropped, flags.size(), spacings));
    }
  }
  for (Buffer<Vec3i>* all : {&mesh.triangles, &mesh.uv_triangles, &mesh.normal_triangles}) {
    if (all->empty()) continue;
    Buffer<Vec3i> some(context, kept.size());
    for_each(context, kept.size(), KeepTriangles{kept, *all, some});
    *all = std::move(some);
  }
  if (mesh.parts.size() > 1) {
    const std::vector<std::uint32_t> rows = to_host(context, kept);
    for (Part& part : mesh.parts)
      part.first_triangle = std::ranges::lower_bound(rows, part.first_triangle) - rows.begin();
  }
  return mesh;
}

}  // namespace trilume::softbody
