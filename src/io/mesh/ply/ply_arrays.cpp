#include "io/mesh/ply/ply_arrays.h"

#include <algorithm>

#include "core/host_memory.h"
#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "core/text.h"
#include "io/mesh/mesh_reading.h"
#include "io/mesh/ply/ply_arrays_kernels.h"
#include "io/mesh/row_selection.h"
#include "mesh/picked_rows.h"

namespace trilume {
namespace {

/// Turns a list's lengths into starts, and returns their sum.
Index scan_lengths(Context& context, const InputFile& file, PlyList& list, Index components) {
  const View<std::uint32_t> extents = list.extents;
  fill_words(context, extents.subview(extents.size() - 1, 1), 0);
  const Index total = sum_counts(context, extents);
  require_within_limit(file, total / components, "corners");
  exclusive_sum(context, extents);
  return total;
}

/// Fills `held` or `wide`, whichever has the list's type, with its distinct vectors.
template <class Held, class Wide>
void add_corner_vectors(Context& context, const FaceFans& fans, const PlyList& list,
                        Index triangles, Buffer<Held>& held, Buffer<Wide>& wide,
                        Buffer<Vec3i>& indices) {
  if (list.values.empty()) return;
  constexpr int components = sizeof(Held) / sizeof(float);
  const Index row_bytes = Index{components} * size_of(list.type);
  Buffer<Vec3f> keys(context, list.values.size() / row_bytes);
  const auto* values = reinterpret_cast<const char*>(list.values.data());
  for_each(context, keys.size(), MakeVectorKeys{values, list.type, components, keys});
  Buffer<std::uint32_t> firsts = first_equal_points(context, keys);
  keys = {};
  for_each(context, firsts.size(),
           SeparateUnequalRows{reinterpret_cast<const std::uint32_t*>(values),
                               row_bytes / Index{sizeof(std::uint32_t)}, firsts});
  const RowSelection distinct(context, std::move(firsts));
  held = {};
  wide = {};
  const auto pick = [&]<class Vector>(Buffer<Vector>& vectors) {
    vectors = {context, distinct.rows.size()};
    pick_bytes(context, values, row_bytes, distinct.rows, vectors.data());
  };
  list.type == ScalarType::float64 ? pick(wide) : pick(held);
  indices = {context, triangles};
  for_each(context, fans.corner_counts.size(),
           IndexByCorner{fans, list.extents, components, distinct.firsts, distinct.ranks.before,
                         indices});
}

/// Makes a part of each run of triangles that have one texture. Any other number means none.
std::vector<Part> parts_by_texture(Context& context, const Attribute& numbers, Index textures) {
  GrowingReservation room(context);
  room.add(numbers.values.size());
  const std::vector<std::byte> bytes = to_host(context, numbers.values);
  const Index size = size_of(numbers.type);
  std::vector<Part> parts;
  for (Index i = 0; i < std::ssize(bytes) / size; ++i) {
    const double number =
        load_scalar(reinterpret_cast<const char*>(&bytes[i * size]), numbers.type);
    const auto material =
        PlyRows::is_whole_below(number, textures) ? static_cast<std::int32_t>(number) : -1;
    if (!parts.empty() && parts.back().material == material) continue;
    room.add(2 * sizeof(Part));
    parts.push_back({.first_triangle = i, .material = material});
  }
  return parts;
}

}  // namespace

Index read_whole_lists(Context& context, const InputFile& file, ReadPlyAgain read_again,
                       PlyContents& contents) {
  PlyFields fields = contents.fields;
  fields.skip_all();
  bool needs_pass = false;
  const auto read_with_starts = [&](PlyList& list, Index total) {
    list.values = {};
    list.values = {context, total * size_of(list.type)};
    PlyField& field = fields.at(list.place) = contents.fields.at(list.place);
    field.column.first = list.values.data();
    field.lengths = nullptr;
    field.starts = list.extents.data();
    needs_pass = needs_pass || total > 0;
  };
  Index misfits = 0;
  const auto read_corner_list = [&](std::optional<PlyList>& list, Index components) {
    if (!list) return;
    const Buffer<std::uint32_t>& corners = contents.faces.corner_counts;
    const ListCounts counts =
        reduce(context, corners.size(), FitCornerLists{corners, list->extents, components});
    misfits = std::max(misfits, counts.misfits);
    const Index total = scan_lengths(context, file, *list, components);
    if (counts.uneven > 0) read_with_starts(*list, total);
  };
  read_corner_list(contents.faces.corner_uvs, 2);
  read_corner_list(contents.faces.corner_normals, 3);
  if (contents.strips)
    read_with_starts(*contents.strips, scan_lengths(context, file, *contents.strips, 1));
  if (needs_pass) read_again(std::move(fields));
  return misfits;
}

void add_face_data(Context& context, const InputFile& file, PlyFaceData faces, Mesh& mesh) {
  const Index count = faces.corner_counts.size();
  const Index triangles = mesh.triangles.size();
  if (faces.has_normals && triangles == 0) {
    mesh.normals = {};
    mesh.exact.normals = {};
  }
  if (count == 0 || triangles == 0) return;
  Buffer<std::uint32_t> first_triangles(context, count);
  for_each(context, count, CountFanTriangles{faces.corner_counts, first_triangles});
  exclusive_sum(context, first_triangles);
  const FaceFans fans{faces.corner_counts, first_triangles};

  if (faces.corner_uvs) {
    add_corner_vectors(context, fans, *faces.corner_uvs, triangles, mesh.uvs, mesh.exact.uvs,
                       mesh.uv_triangles);
  }
  if (faces.corner_normals) {
    add_corner_vectors(context, fans, *faces.corner_normals, triangles, mesh.normals,
                       mesh.exact.normals, mesh.normal_triangles);
  }
  Buffer<std::uint32_t> face_of_triangle(context, triangles);
  for_each(context, count, ListFacesOfTriangles{fans, face_of_triangle});
  if (faces.has_normals) {
    mesh.normal_triangles = {context, triangles};
    for_each(context, triangles, IndexByFace{face_of_triangle, mesh.normal_triangles});
  }
  if (!faces.colors.empty()) {
    finish_colors(context, file, faces.colors, faces.color_scale);
    const Buffer<float> alphas =
        faces.alpha ? opacities_in(context, *faces.alpha) : Buffer<float>();
    mesh.face_colors = {context, count};
    for_each(context, count, JoinFaceColors{faces.colors, alphas, mesh.face_colors});
  }
  mesh.face_attributes = std::move(faces.attributes);
  pick_face_values(context, mesh, face_of_triangle);
}

void add_strips(Context& context, const InputFile& file, const PlyList& strips, Mesh& mesh) {
  const Index count = strips.values.size() / size_of(strips.type);
  const Reservation room = HostMemory(context).reserve(
      count + strips.extents.size() + mesh.triangles.size(), sizeof(std::int32_t) + sizeof(Vec3i));
  const std::vector<std::uint32_t> starts = to_host(context, strips.extents);
  const std::vector<std::int32_t> indices = to_host(
      context, View<const std::int32_t>(reinterpret_cast<const std::int32_t*>(strips.values.data()),
                                        count, strips.values.device()));
  std::vector<Vec3i> triangles = to_host(context, mesh.triangles);
  triangles.reserve(triangles.size() + count);
  for (std::size_t row = 0; row + 1 < starts.size(); ++row) {
    for (Index i = starts[row], first = i; i < starts[row + 1]; ++i) {
      if (indices[i] < 0) first = i + 1;
      if (i < first + 2) continue;
      Vec3i triangle{indices[i - 2], indices[i - 1], indices[i]};
      if ((i - first) % 2 != 0) std::swap(triangle.x, triangle.y);
      if (triangle.x != triangle.y && triangle.y != triangle.z && triangle.z != triangle.x)
        triangles.push_back(triangle);
    }
  }
  require_within_limit(file, std::ssize(triangles), "triangles");
  mesh.triangles = to_device(context, triangles);
}

void unpack_colors(Context& context, PlyContents& contents) {
  const Buffer<std::uint32_t> packed = std::move(contents.packed_colors);
  if (packed.empty()) return;
  Mesh& mesh = contents.mesh;
  mesh.colors = {context, packed.size()};
  contents.color_scale = 255;
  Attribute alpha{
      "alpha", ScalarType::uint8, {context, contents.has_packed_alpha ? packed.size() : 0}};
  for_each(context, packed.size(), UnpackColors{packed, mesh.colors, alpha.values});
  if (find_alpha(mesh) == nullptr && !opacities_in(context, alpha).empty())
    mesh.attributes.push_back(std::move(alpha));
}

Material ply_material(Texture texture, bool multiply_colors) {
  Material material{.name = texture.file.empty() ? "texture" : texture.file.stem().string(),
                    .defined = true,
                    .color = {1, 1, 1},
                    .multiply_colors = multiply_colors};
  set_texture(material, TextureSlot::base_color, std::move(texture));
  return material;
}

void add_textures(Context& context, const InputFile& file, const PlyHeader& header,
                  AssetFinder& assets, Mesh& mesh) {
  if (header.textures.empty() || mesh.uvs.empty()) return;
  WarningList warnings;
  for (auto [name, line] : header.textures) {
    // MeshLab reads this as the name of the PLY file, without its extension.
    if (const std::size_t at = name.find("<this>"); at != std::string::npos)
      name.replace(at, 6, file.name().stem().string());
    mesh.materials.push_back(ply_material(
        assets.texture(assets.find(assets.folder(), name), name, file.name(), line, warnings),
        header.multiplies_colors));
    // A picture that may not be read leaves a surface with no colour of its own.
    if (!texture_of(mesh.materials.back(), TextureSlot::base_color))
      mesh.materials.back() = {.name = "texture"};
  }
  warnings.give(context, file.name(), "textures");
  if (mesh.triangles.empty()) return;
  const auto numbers = std::ranges::find_if(mesh.face_attributes, [](const Attribute& attribute) {
    return lower_case(attribute.name) == "texnumber";
  });
  if (numbers == mesh.face_attributes.end()) {
    mesh.parts = {{.material = 0}};
    return;
  }
  mesh.parts = parts_by_texture(context, *numbers, std::ssize(mesh.materials));
  mesh.face_attributes.erase(numbers);
}

}  // namespace trilume
