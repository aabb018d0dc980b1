#include <algorithm>

#include <fmt/format.h>

#include "io/mesh/mesh_formats.h"
#include "io/mesh/mesh_writing.h"
#include "io/mesh/obj/mtl.h"
#include "io/mesh/side_file_writer.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;

class ObjWriter {
 public:
  ObjWriter(Context& context, const Mesh& mesh, OutputFile& file)
      : context_(context),
        mesh_(mesh),
        file_(file),
        side_files_(HostMemory(context), file, warnings_),
        objects_(writable_names(mesh.objects, warnings_)),
        groups_(writable_names(mesh.groups, warnings_)),
        sections_(context, file,
                  mesh.positions.size() + mesh.uvs.size() + mesh.normals.size() +
                      mesh.triangles.size() + mesh.segments.size() + mesh.points.size()) {
    std::vector<std::string> names;
    names.reserve(mesh.materials.size());
    for (const Material& material : mesh.materials) names.push_back(material.name);
    materials_ = writable_names(names, warnings_);
  }

  void write() {
    warn_of_losses(context_, mesh_, file_,
                   {.triangles = true,
                    .normals = true,
                    .uvs = true,
                    .colors = true,
                    .segments = true,
                    .parts = true});
    write_library();
    warnings_.give(context_, file_.name(), "names and textures");
    const SavedVectors positions = SavedVectors::positions(mesh_);
    const SavedVectors uvs = SavedVectors::uvs(mesh_);
    const SavedVectors normals = SavedVectors::normals(mesh_);
    write_section("v", mesh_.positions, [&](std::string& text, Vec3f, Index i) {
      positions.append_fields(text, i);
      append_color(text, i);
    });
    write_section("vt", mesh_.uvs,
                  [&](std::string& text, Vec2f, Index i) { uvs.append_fields(text, i); });
    write_section("vn", mesh_.normals,
                  [&](std::string& text, Vec3f, Index i) { normals.append_fields(text, i); });
    write_section("l", mesh_.segments,
                  [](std::string& text, Vec2i l, Index) { append_fields(text, l.x + 1, l.y + 1); });
    write_section("p", mesh_.points,
                  [](std::string& text, std::int32_t p, Index) { append_fields(text, p + 1); });
    sections_.write(mesh_.triangles.size(),
                    [&](std::string& text, Index i) { append_face(text, i); });
    file_.finish();
    side_files_.commit();
    file_.commit();
  }

 private:
  /// With no file to write beside, or nothing to put there, the mesh's own libraries are named.
  void write_library() {
    const fs::path folder = file_.is_stream() ? "" : file_.name().parent_path();
    std::vector<fs::path> paths = mesh_.material_libraries;
    if (!file_.is_stream() && std::ranges::any_of(mesh_.materials, has_definition)) {
      paths = {add_library(
          side_files_, file_.name(),
          format_library(mesh_.materials, materials_, folder, side_files_, warnings_), paths)};
    } else if (paths.empty() && std::ranges::any_of(mesh_.materials, has_definition)) {
      context_.warn("a stream has no MTL file beside it, so only the materials' names are kept");
    }
    for (const fs::path& path : paths) {
      file_.write(fmt::format("mtllib {}\n", writable_path(path, folder, warnings_)));
    }
  }

  template <class T, class Format>
  void write_section(std::string_view keyword, const Buffer<T>& values, const Format& format) {
    sections_.write(values.size(), [&](std::string& text, Index i) {
      text += keyword;
      format(text, values.data()[i], i);
      text += '\n';
    });
  }

  void append_color(std::string& text, Index i) const {
    if (mesh_.colors.empty()) return;
    const Vec3f color = mesh_.colors.data()[i];
    append_fields(text, color.x, color.y, color.z);
  }

  void append_face(std::string& text, Index i) const {
    append_part_changes(text, i);
    const auto row = [i](const Buffer<Vec3i>& rows) {
      return rows.empty() ? Vec3i{-1, -1, -1} : rows.data()[i];
    };
    const Vec3i positions = row(mesh_.triangles);
    const Vec3i uvs = row(mesh_.uv_triangles);
    const Vec3i normals = row(mesh_.normal_triangles);
    text += 'f';
    for (int c = 0; c < 3; ++c) {
      append_fields(text, positions[c] + 1);
      if (uvs[c] >= 0 || normals[c] >= 0) text += '/';
      if (uvs[c] >= 0) append_number(text, uvs[c] + 1);
      if (normals[c] < 0) continue;
      text += '/';
      append_number(text, normals[c] + 1);
    }
    text += '\n';
  }

  void append_part_changes(std::string& text, Index triangle) const {
    const auto [first, end] =
        std::ranges::equal_range(mesh_.parts, triangle, {}, &Part::first_triangle);
    if (first == end) return;
    const Part before = first == mesh_.parts.begin() ? Part{} : first[-1];
    const Part& part = end[-1];
    const auto change = [&](std::string_view keyword, std::int32_t Part::* field,
                            const std::vector<std::string>& names) {
      if (part.*field == before.*field) return;
      text += keyword;
      if (part.*field >= 0) text += ' ' + names[part.*field];
      text += '\n';
    };
    change("o", &Part::object, objects_);
    change("g", &Part::group, groups_);
    change("usemtl", &Part::material, materials_);
    if (part.smoothing_group != before.smoothing_group)
      text += fmt::format("s {}\n", part.smoothing_group);
  }

  Context& context_;
  const Mesh& mesh_;
  OutputFile& file_;
  WarningList warnings_;
  SideFileWriter side_files_;
  std::vector<std::string> objects_;
  std::vector<std::string> groups_;
  std::vector<std::string> materials_;
  SectionWriter sections_;
};

}  // namespace

void write_obj(Context& context, const Mesh& mesh, OutputFile& file) {
  ObjWriter(context, mesh, file).write();
}

}  // namespace trilume
