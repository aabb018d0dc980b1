#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "core/math/srgb.h"
#include "core/warning_list.h"
#include "io/mesh/mesh_formats.h"
#include "io/mesh/mesh_writing.h"
#include "io/mesh/ply/ply_arrays.h"
#include "io/mesh/ply/ply_textures.h"

namespace trilume {
namespace {

std::string declare(ScalarType type, const std::string& name, WarningList& warnings) {
  return fmt::format("property {} {}\n", ply_type_name(type),
                     as_header_word(name, "PLY", warnings));
}

/// Whether the corners of each triangle have equal normals.
bool is_flat_shaded(const Mesh& mesh) {
  const Vec3f* normals = mesh.normals.data();
  return std::ranges::all_of(Span<const Vec3i>(mesh.normal_triangles), [&](Vec3i t) {
    const auto is_same = [&](int a, int b) {
      return a == b || (a >= 0 && b >= 0 && normals[a] == normals[b]);
    };
    return is_same(t.x, t.y) && is_same(t.x, t.z);
  });
}

/// Whether reading the file gives a material back.
bool is_only_a_texture(const Material& material) {
  const std::optional<Texture> texture = texture_of(material, TextureSlot::base_color);
  return texture && material == ply_material(*texture, material.multiply_colors);
}

/// What follows the corners in each row of the element `face`: all that the vertices do not hold.
class FaceTable {
 public:
  FaceTable(Context& context, const Mesh& mesh, const VertexTable& vertices,
            const PlyTextures& textures, bool has_numbers, Span<const Vec4f> colors)
      : mesh_(mesh),
        textures_(textures),
        uvs_(SavedVectors::uvs(mesh)),
        normals_(SavedVectors::normals(mesh)),
        colors_(colors),
        has_uvs_(!vertices.has_uvs() && !mesh.uv_triangles.empty()),
        has_numbers_(has_numbers),
        has_normals_(!vertices.has_normals() && !mesh.normal_triangles.empty()),
        is_flat_(has_normals_ && is_flat_shaded(mesh)),
        has_alpha_(std::ranges::any_of(colors, [](Vec4f color) { return color.w != 1; })),
        byte_colors_(are_bytes({reinterpret_cast<const float*>(colors.data()), 4 * colors.size()})),
        uv_type_(has_uvs_ && !textures.moves_uvs() ? uvs_.type(context) : ScalarType::float32),
        normal_type_(has_normals_ ? normals_.type(context) : ScalarType::float32) {}

  bool has_uvs() const { return has_uvs_; }
  bool has_normals() const { return has_normals_; }
  bool is_empty() const {
    return !has_uvs_ && !has_numbers_ && !has_normals_ && colors_.empty() &&
           mesh_.face_attributes.empty();
  }

  std::string declarations(WarningList& warnings) const {
    std::string text;
    if (has_uvs_) text += fmt::format("property list uchar {} texcoord\n", ply_type_name(uv_type_));
    if (has_numbers_) text += "property int texnumber\n";
    if (is_flat_) {
      for (const char* name : {"nx", "ny", "nz"}) text += declare(normal_type_, name, warnings);
    } else if (has_normals_) {
      text += fmt::format("property list uchar {} normals\n", ply_type_name(normal_type_));
    }
    const ScalarType color_type = byte_colors_ ? ScalarType::uint8 : ScalarType::float32;
    if (!colors_.empty()) {
      for (const char* name : {"red", "green", "blue"}) text += declare(color_type, name, warnings);
    }
    if (has_alpha_) text += declare(color_type, "alpha", warnings);
    for (const Attribute& attribute : mesh_.face_attributes)
      text += declare(attribute.type, attribute.name, warnings);
    return text;
  }

  template <bool Binary, class Put>
  void put_row(Index row, const Put& put) const {
    if (has_uvs_) put_uvs<Binary>(row, put);
    if (has_numbers_) put(textures_.number_of(row));
    if (has_normals_) {
      if (!is_flat_) put(std::uint8_t{9});
      for (int c = 0; c < (is_flat_ ? 1 : 3); ++c)
        put_vector<Binary>(normals_, normal_type_, mesh_.normal_triangles.data()[row][c], put);
    }
    if (!colors_.empty()) {
      const auto put_color = [&](float value) { byte_colors_ ? put(to_byte(value)) : put(value); };
      for (const float value : {colors_[row].x, colors_[row].y, colors_[row].z}) put_color(value);
      if (has_alpha_) put_color(colors_[row].w);
    }
    for (const Attribute& attribute : mesh_.face_attributes) put_value(attribute, row, put);
  }

 private:
  template <bool Binary, class Put>
  void put_uvs(Index row, const Put& put) const {
    put(std::uint8_t{6});
    for (int c = 0; c < 3; ++c) {
      if (textures_.moves_uvs()) {
        const Vec2f uv = textures_.moved_uv(row, c);
        put(uv.x);
        put(uv.y);
      } else {
        put_vector<Binary>(uvs_, uv_type_, mesh_.uv_triangles.data()[row][c], put);
      }
    }
  }

  const Mesh& mesh_;
  const PlyTextures& textures_;
  SavedVectors uvs_;
  SavedVectors normals_;
  Span<const Vec4f> colors_;
  bool has_uvs_;
  bool has_numbers_;
  bool has_normals_;
  bool is_flat_;
  bool has_alpha_;
  bool byte_colors_;
  ScalarType uv_type_;
  ScalarType normal_type_;
};

std::string format_header(const Mesh& mesh, const OutputFile& file, bool ascii,
                          const PlyTextures& textures, bool multiply_textures,
                          const VertexTable& vertices, const FaceTable& faces,
                          WarningList& warnings) {
  std::string header =
      fmt::format("ply\nformat {} 1.0\n", ascii ? "ascii" : "binary_little_endian");
  for (const std::string& name : textures.names())
    header += fmt::format("comment TextureFile {}\n", name);
  if (multiply_textures) header += fmt::format("comment {}\n", ply_multiply_note);
  header += fmt::format("element vertex {}\n", mesh.positions.size());
  for (const auto& [name, type] : vertices.fields()) header += declare(type, name, warnings);
  vertices.warn_of_remainders(file, warnings);
  if (!mesh.triangles.empty()) {
    header += fmt::format("element face {}\nproperty list uchar int vertex_indices\n{}",
                          mesh.triangles.size(), faces.declarations(warnings));
  }
  if (!mesh.segments.empty()) {
    header += fmt::format("element edge {}\nproperty int vertex1\nproperty int vertex2\n",
                          mesh.segments.size());
  }
  return header + "end_header\n";
}

void write_ply_rows(Context& context, const Mesh& mesh, OutputFile& file, bool ascii,
                    const VertexTable& vertices, const FaceTable& faces) {
  SectionWriter sections(context, file,
                         mesh.positions.size() + mesh.triangles.size() + mesh.segments.size());
  vertices.write(sections, ascii ? ' ' : '\0');
  const bool has_more = !faces.is_empty();
  sections.write(mesh.triangles.size(), [&](std::string& out, Index i) {
    const Vec3i triangle = mesh.triangles.data()[i];
    out += ascii ? '3' : '\3';
    if (!ascii) {
      append_bytes(out, triangle);
      if (has_more) faces.put_row<true>(i, [&](auto value) { append_bytes(out, value); });
      return;
    }
    append_fields(out, triangle.x, triangle.y, triangle.z);
    if (has_more) faces.put_row<false>(i, [&](auto value) { append_fields(out, value); });
    out += '\n';
  });
  sections.write(mesh.segments.size(), [&](std::string& out, Index i) {
    const Vec2i segment = mesh.segments.data()[i];
    if (!ascii) return append_bytes(out, segment);
    append_number(out, segment.x);
    append_fields(out, segment.y);
    out += '\n';
  });
}

}  // namespace

void write_ply(Context& context, const Mesh& mesh, OutputFile& file, bool ascii) {
  static_assert(std::endian::native == std::endian::little);
  WarningList warnings;
  PlyTextures textures(context, mesh, file, warnings);
  const BakedColors baked = bake_colors(context, mesh, textures.textured_materials());
  // MeshLab takes a face's texnumber only with its texcoord.
  const bool has_numbers = textures.needs_numbers();
  const VertexTable vertices(context, mesh, baked, VertexTable::Style::ply,
                             !has_numbers && !textures.moves_uvs());
  const FaceTable faces(context, mesh, vertices, textures, has_numbers, baked.face_colors);
  const bool keeps_looks = textures.is_faithful() && baked.is_faithful;
  warn_of_losses(
      context, mesh, file,
      {.triangles = true,
       .normals = vertices.has_normals() || faces.has_normals(),
       .uvs = vertices.has_uvs() || faces.has_uvs(),
       .colors = true,
       .attributes = true,
       .segments = true,
       .alphas = vertices.keeps_alphas(),
       .face_colors = true,
       .face_attributes = true,
       .materials = keeps_looks && std::ranges::all_of(mesh.materials, is_only_a_texture),
       .material_colors = keeps_looks});
  file.write(format_header(mesh, file, ascii, textures, baked.multiply_textures, vertices, faces,
                           warnings));
  warnings.give(context, file.name(), "names and textures");
  write_ply_rows(context, mesh, file, ascii, vertices, faces);
  file.finish();
  textures.commit();
  file.commit();
}

}  // namespace trilume
