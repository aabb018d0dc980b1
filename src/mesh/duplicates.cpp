// Finds duplicates, and merges them to weld a mesh or to make its vertex buffer.

#include "mesh/duplicates.h"

#include <algorithm>
#include <utility>

#include "trilume/mesh/vertex_buffer.h"
#include "trilume/mesh/weld.h"

#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "mesh/arrays.h"
#include "mesh/duplicates_kernels.h"
#include "mesh/exact.h"
#include "mesh/origin.h"

namespace trilume {
namespace {

Index table_size_for(Index items) { return std::min<Index>(items + items / 2 + 1, UINT32_MAX); }

template <class Claim, class Keys>
Buffer<std::uint32_t> find_firsts(Context& context, Index count, Index table_size, Keys keys) {
  Buffer<std::uint32_t> firsts(context, count);
  Buffer<std::uint32_t> table(context, table_size);
  fill_words(context, table, free_slot);
  for_each(context, count, Claim{keys, table, firsts});
  look_up(context, table, firsts);
  return firsts;
}

template <class Keys, class... Arrays>
Buffer<std::uint32_t> find_firsts_by_position(Context& context, Index count, Index positions,
                                              Arrays... arrays) {
  const Index table_size = table_size_for(count);
  const Keys keys{{static_cast<std::uint64_t>((table_size << 16) / maximum<Index>(positions, 1))},
                  arrays...};
  return find_firsts<ClaimSlots<Keys>>(context, count, table_size, keys);
}

/// A survey's positions that round to one float32 may still be millimetres apart.
Buffer<std::uint32_t> first_equal_positions(Context& context, const Mesh& mesh) {
  Buffer<std::uint32_t> coarse = first_equal_points(context, mesh.positions);
  if (!has_exact_positions(mesh) || !is_survey(box_of_positions(context, mesh))) return coarse;
  const Buffer<std::uint32_t> fine = first_equal_points(context, position_residuals(context, mesh));
  return find_firsts_by_position<CornerKeys>(context, coarse.size(), coarse.size(),
                                             index_fields(std::as_const(coarse)),
                                             index_fields(fine), View<const std::int32_t>());
}

}  // namespace

Buffer<std::uint32_t> first_equal_points(Context& context, View<const Vec3f> points) {
  return find_firsts<ClaimSlots<PointKeys>>(context, points.size(), table_size_for(points.size()),
                                            PointKeys{points});
}

Buffer<std::uint32_t> first_equal_keys(Context& context, Index positions,
                                       View<const std::int32_t> first,
                                       View<const std::int32_t> second,
                                       View<const std::int32_t> third) {
  if (second.empty() && third.empty())
    return find_firsts<ClaimPositions>(context, first.size(), positions, first);
  return find_firsts_by_position<CornerKeys>(context, first.size(), positions, first, second,
                                             third);
}

Buffer<std::uint32_t> first_equal_corners(Context& context, const Mesh& mesh) {
  return first_equal_keys(context, mesh.positions.size(), index_fields(mesh.triangles),
                          index_fields(mesh.uv_triangles), index_fields(mesh.normal_triangles));
}

Buffer<std::uint32_t> first_equal_sides(Context& context, View<const Vec3i> triangles,
                                        Index positions) {
  return find_firsts_by_position<SideKeys>(context, 3 * triangles.size(), positions, triangles);
}

Buffer<std::uint32_t> first_equal_faces(Context& context, View<const Vec3i> triangles,
                                        Index positions) {
  return find_firsts_by_position<FaceKeys>(context, triangles.size(), positions, triangles);
}

Ranks rank_firsts(Context& context, View<const std::uint32_t> firsts) {
  Ranks ranks{Buffer<std::uint32_t>(context, firsts.size())};
  for_each(context, firsts.size(), FlagFirsts{firsts, ranks.before});
  ranks.count = exclusive_sum(context, ranks.before);
  return ranks;
}

Index count_firsts(Context& context, View<const std::uint32_t> firsts) {
  return reduce(context, firsts.size(), CountFirsts{firsts});
}

Index weld(Context& context, Mesh& mesh) {
  validate(context, mesh, "weld");
  const Index count = mesh.positions.size();
  if (count == 0) return 0;
  const Buffer<std::uint32_t> firsts = first_equal_positions(context, mesh);
  const Ranks ranks = rank_firsts(context, firsts);
  const Index removed = count - ranks.count;
  if (removed == 0) return 0;

  // All memory is allocated before anything changes.
  const auto kept = [&]<class T>(const Buffer<T>& values) {
    Buffer<T> result(context, values.size() / count * ranks.count);
    for_each(context, values.empty() ? 0 : count,
             KeepFirsts{firsts, ranks.before, reinterpret_cast<const std::byte*>(values.data()),
                        reinterpret_cast<std::byte*>(result.data()),
                        Index(values.size_bytes()) / count});
    return result;
  };
  const auto kept_if_per_position = [&]<class T>(const Buffer<T>& values) {
    return mesh.triangles.empty() && values.size() == count ? kept(values) : Buffer<T>();
  };
  Buffer<Vec3f> positions = kept(mesh.positions);
  Buffer<Vec3f> colors = kept(mesh.colors);
  Buffer<float> alphas = kept(mesh.alphas);
  Buffer<Vec4f> tangents = kept_if_per_position(mesh.tangents);
  std::vector<Buffer<Vec2f>> extra_uvs;
  extra_uvs.reserve(mesh.extra_uvs.size());
  for (const Buffer<Vec2f>& set : mesh.extra_uvs) extra_uvs.push_back(kept_if_per_position(set));
  Buffer<Vec3f> normals = kept_if_per_position(mesh.normals);
  Buffer<Vec2f> uvs = kept_if_per_position(mesh.uvs);
  std::vector<Attribute> attributes;
  attributes.reserve(mesh.attributes.size());
  for (const auto& [name, type, values] : mesh.attributes)
    attributes.push_back({name, type, kept(values)});
  const auto kept_if_whole = [&]<class T>(const Buffer<T>& values) {
    return values.size() == count ? kept(values) : Buffer<T>();
  };
  ExactNumbers exact{.positions = kept_if_whole(mesh.exact.positions),
                     .normals = kept_if_per_position(mesh.exact.normals),
                     .uvs = kept_if_per_position(mesh.exact.uvs)};
  for (const auto& [name, texts] : mesh.exact.attributes)
    exact.attributes[name] = kept_if_whole(texts);

  mesh.exact.positions = std::move(exact.positions);
  mesh.exact.attributes = std::move(exact.attributes);
  if (!normals.empty()) mesh.exact.normals = std::move(exact.normals);
  if (!uvs.empty()) mesh.exact.uvs = std::move(exact.uvs);
  mesh.positions = std::move(positions);
  mesh.colors = std::move(colors);
  mesh.alphas = std::move(alphas);
  mesh.attributes = std::move(attributes);
  if (!tangents.empty()) mesh.tangents = std::move(tangents);
  if (!uvs.empty()) mesh.extra_uvs = std::move(extra_uvs);
  if (!normals.empty()) mesh.normals = std::move(normals);
  if (!uvs.empty()) mesh.uvs = std::move(uvs);
  for (const View<std::int32_t> indices :
       {index_fields(mesh.triangles), index_fields(mesh.segments), index_fields(mesh.points)}) {
    for_each(context, indices.size(), RenumberPositions{firsts, ranks.before, indices});
  }
  return removed;
}

VertexBuffer make_vertex_buffer(Context& context, const Mesh& mesh) {
  require_attributes(context, mesh, "make_vertex_buffer");
  VertexBuffer result;
  result.indices = first_equal_corners(context, mesh);
  const Ranks ranks = rank_firsts(context, result.indices);
  result.vertices = Buffer<Vertex>(context, ranks.count);
  result.colors = Buffer<Vec3f>(context, mesh.colors.empty() ? 0 : ranks.count);
  for_each(context, result.indices.size(),
           GatherVertices{.positions = {mesh.positions, index_fields(mesh.triangles)},
                          .normals = {mesh.normals, index_fields(mesh.normal_triangles)},
                          .uvs = {mesh.uvs, index_fields(mesh.uv_triangles)},
                          .position_colors = mesh.colors,
                          .ranks = ranks.before,
                          .indices = result.indices,
                          .vertices = result.vertices,
                          .colors = result.colors});
  return result;
}

Index count_vertices(Context& context, const Mesh& mesh) {
  require_attributes(context, mesh, "count_vertices");
  return count_firsts(context, first_equal_corners(context, mesh));
}

}  // namespace trilume
