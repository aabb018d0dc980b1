#include "trilume/mesh/simplify.h"

#include <algorithm>

#include "core/require.h"
#include "mesh/arrays.h"
#include "mesh/picked_rows.h"
#include "mesh/simplify/edge_collapse.h"

namespace trilume {
namespace {

/// Drops the rows that none of these lists of indices has, and renumbers the lists. Returns the
/// rows that remain.
Buffer<std::uint32_t> drop_unused_rows(Context& context, Index count,
                                       const std::vector<View<std::int32_t>>& lists) {
  std::vector<std::int32_t> places(count, -1);
  std::vector<std::vector<std::int32_t>> on_host;
  for (const View<std::int32_t> list : lists) {
    for (const std::int32_t row : on_host.emplace_back(to_host(context, list))) {
      if (row >= 0) places[row] = 0;
    }
  }
  std::vector<std::uint32_t> rows;
  for (std::uint32_t row = 0; row < count; ++row) {
    if (places[row] < 0) continue;
    places[row] = static_cast<std::int32_t>(rows.size());
    rows.push_back(row);
  }
  for (std::size_t i = 0; i < lists.size(); ++i) {
    for (std::int32_t& row : on_host[i]) row = row < 0 ? row : places[row];
    copy(context, host_view(on_host[i]), lists[i]);
  }
  return to_device(context, rows);
}

}  // namespace

Buffer<std::uint32_t> keep_triangles(Context& context, Mesh& mesh,
                                     const std::vector<KeptTriangle>& kept) {
  std::vector<std::uint32_t> faces;
  std::vector<std::uint32_t> corners;
  std::vector<std::uint32_t> uv_corners;
  for (const auto& [face, own, uv] : kept) {
    faces.push_back(face);
    corners.insert(corners.end(), {own.x, own.y, own.z});
    uv_corners.insert(uv_corners.end(), {uv.x, uv.y, uv.z});
  }
  const auto pick_corners = [&](Buffer<Vec3i>& rows, const std::vector<std::uint32_t>& list) {
    if (rows.empty()) return;
    Buffer<Vec3i> picked(context, std::ssize(kept));
    const Buffer<std::uint32_t> on_device = to_device(context, list);
    pick_bytes(context, rows.data(), sizeof(std::int32_t), on_device, picked.data());
    rows = std::move(picked);
  };
  pick_corners(mesh.triangles, corners);
  pick_corners(mesh.normal_triangles, corners);
  pick_corners(mesh.uv_triangles, uv_corners);
  pick_face_values(context, mesh, to_device(context, faces));
  for (Part& part : mesh.parts)
    part.first_triangle = std::ranges::lower_bound(faces, part.first_triangle) - faces.begin();

  const Index count = mesh.positions.size();
  const bool normals_follow = mesh.normals.size() == count;
  const bool uvs_follow =
      mesh.uvs.size() == count && (mesh.uv_triangles.empty() || uv_corners == corners);
  std::vector lists{index_fields(mesh.triangles), index_fields(mesh.segments),
                    index_fields(mesh.points)};
  if (normals_follow) lists.push_back(index_fields(mesh.normal_triangles));
  if (uvs_follow) lists.push_back(index_fields(mesh.uv_triangles));
  Buffer<std::uint32_t> positions = drop_unused_rows(context, count, lists);
  const auto rows_for = [&](bool follows, Index rows, Buffer<Vec3i>& indices) {
    return follows ? to_device(context, positions)
                   : drop_unused_rows(context, rows, {index_fields(indices)});
  };
  pick_positions(context, mesh, positions);
  pick_normals(context, mesh, rows_for(normals_follow, mesh.normals.size(), mesh.normal_triangles));
  pick_uvs(context, mesh, rows_for(uvs_follow, mesh.uvs.size(), mesh.uv_triangles));
  return positions;
}

void simplify(Context& context, Mesh& mesh, Index most_triangles) {
  require(most_triangles >= 1, "simplify: at least 1 triangle must remain, not {}", most_triangles);
  validate(context, mesh, "simplify");
  if (mesh.triangles.size() <= most_triangles) return;
  const WeighedMesh whole{&mesh};
  const auto kept = collapse_edges(context, {&whole, 1}, most_triangles);
  // The mesh is left as it was if there is no memory for the result.
  Mesh result = to_device(context, mesh);
  keep_triangles(context, result, kept.front());
  mesh = std::move(result);
}

}  // namespace trilume
