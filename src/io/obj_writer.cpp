#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "io/mtl_writer.h"
#include "io/obj.h"
#include "io/text_rows.h"
#include "mesh/origin.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;

template <class... Numbers>
void append_fields(std::string& text, Numbers... numbers) {
  ((text += ' ', append_number(text, numbers)), ...);
}

/// Beside the OBJ file, but never in place of a library that the mesh was read from.
fs::path library_path_for(const fs::path& obj_path, const Mesh& mesh) {
  fs::path path = fs::path(obj_path).replace_extension(".mtl");
  const auto is_path = [&](const fs::path& library) {
    std::error_code missing;
    return fs::equivalent(library, path, missing);
  };
  for (int n = 2; std::ranges::any_of(mesh.material_libraries, is_path); ++n) {
    path.replace_filename(fmt::format("{}-{}.mtl", obj_path.stem().native(), n));
  }
  return path;
}

class ObjWriter {
 public:
  ObjWriter(Context& context, const Mesh& mesh, OutputFile& file)
      : context_(context),
        mesh_(mesh),
        file_(file),
        objects_(writable_names(context, mesh.objects)),
        groups_(writable_names(context, mesh.groups)),
        total_rows_(mesh.positions.size() + mesh.uvs.size() + mesh.normals.size() +
                    mesh.triangles.size() + mesh.lines.size() + mesh.points.size()) {
    std::vector<std::string> names;
    names.reserve(mesh.materials.size());
    for (const Material& material : mesh.materials) names.push_back(material.name);
    materials_ = writable_names(context, names);
  }

  void write() {
    std::optional<OutputFile> library;
    write_library(library);
    write_section("v", mesh_.positions,
                  [&](std::string& text, Vec3f p, Index i) { append_position(text, p, i); });
    write_section("vt", mesh_.uvs,
                  [](std::string& text, Vec2f uv, Index) { append_fields(text, uv.x, uv.y); });
    write_section("vn", mesh_.normals,
                  [](std::string& text, Vec3f n, Index) { append_fields(text, n.x, n.y, n.z); });
    write_section("l", mesh_.lines,
                  [](std::string& text, Vec2i l, Index) { append_fields(text, l.x + 1, l.y + 1); });
    write_section("p", mesh_.points,
                  [](std::string& text, std::int32_t p, Index) { append_fields(text, p + 1); });
    write_counted_rows(mesh_.triangles.size(),
                       [&](std::string& text, Index i) { append_face(text, i); });
    if (library) library->commit();
    file_.commit();
  }

 private:
  /// With no file to write beside, or nothing to put there, the mesh's own libraries are named.
  void write_library(std::optional<OutputFile>& library) {
    const fs::path folder = file_.is_stream() ? "" : file_.name().parent_path();
    std::vector<fs::path> paths = mesh_.material_libraries;
    if (!file_.is_stream() && std::ranges::any_of(mesh_.materials, has_definition)) {
      paths = {library_path_for(file_.name(), mesh_)};
      library.emplace(paths[0]).write(
          format_library(context_, mesh_.materials, materials_, folder));
    }
    for (const fs::path& path : paths) {
      file_.write(fmt::format("mtllib {}\n", writable_path(context_, path, folder)));
    }
  }

  template <class Format>
  void write_counted_rows(Index rows, const Format& format) {
    write_rows(context_, file_, rows, format, [&](Index done) {
      context_.report_progress(
          "writing", static_cast<double>(rows_done_ + done) / static_cast<double>(total_rows_));
    });
    rows_done_ += rows;
  }

  template <class T, class Format>
  void write_section(std::string_view keyword, const Buffer<T>& values, const Format& format) {
    write_counted_rows(values.size(), [&](std::string& text, Index i) {
      text += keyword;
      format(text, values.data()[i], i);
      text += '\n';
    });
  }

  void append_position(std::string& text, Vec3f position, Index i) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (mesh_.origin == Vec3d{}) {
        append_fields(text, position[axis]);
      } else {
        append_fields(text, file_coordinate(mesh_.origin[axis], position[axis]));
      }
    }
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
  std::vector<std::string> objects_;
  std::vector<std::string> groups_;
  std::vector<std::string> materials_;
  Index total_rows_;
  Index rows_done_ = 0;
};

}  // namespace

void write_obj(Context& context, const Mesh& mesh, OutputFile& file) {
  ObjWriter(context, mesh, file).write();
}

}  // namespace trilume
