#include <algorithm>

#include <fmt/format.h>

#include "core/span.h"
#include "io/mesh/mesh_formats.h"
#include "io/mesh/mesh_writing.h"
#include "io/mesh/obj/mtl.h"
#include "io/mesh/obj/obj_look.h"
#include "io/mesh/side_file_writer.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;

template <class T>
Span<const T> either(const std::vector<T>& changed, const Buffer<T>& own) {
  return changed.empty() ? Span<const T>(own) : Span<const T>(changed);
}

class ObjWriter {
 public:
  ObjWriter(Context& context, const Mesh& mesh, OutputFile& file)
      : context_(context),
        mesh_(mesh),
        file_(file),
        side_files_(HostMemory(context), file, warnings_),
        look_(make_obj_look(context, mesh, file.is_stream() ? nullptr : &side_files_, warnings_)),
        uvs_(either(look_.uvs, mesh.uvs)),
        uv_triangles_(either(look_.uv_triangles, mesh.uv_triangles)),
        colors_(either(look_.colors, mesh.colors)),
        alphas_(either(look_.alphas, mesh.alphas)),
        objects_(writable_names(mesh.objects, warnings_)),
        groups_(writable_names(mesh.groups, warnings_)),
        sections_(context, file,
                  mesh.positions.size() + uvs_.size() + mesh.normals.size() +
                      mesh.triangles.size() + mesh.segments.size() + mesh.points.size()) {
    std::vector<std::string> names;
    names.reserve(look_.materials.size());
    for (const Material& material : look_.materials) names.push_back(material.name);
    materials_ = writable_names(names, warnings_);
    // Some programs cannot read a seventh number, so it is written only where it matters.
    if (std::ranges::all_of(alphas_, [](float alpha) { return alpha == 1; })) alphas_ = {};
  }

  void write() {
    warn_of_losses(context_, mesh_, file_,
                   {.triangles = true,
                    .normals = true,
                    .uvs = true,
                    .colors = true,
                    .segments = true,
                    .parts = true,
                    .alphas = true,
                    .face_colors = look_.has_face_colors});
    write_library();
    warnings_.give(context_, file_.name(), "names and materials");
    const SavedVectors positions = SavedVectors::positions(mesh_);
    const SavedVectors uvs = SavedVectors::uvs(mesh_);
    const SavedVectors normals = SavedVectors::normals(mesh_);
    write_section("v", mesh_.positions.size(), [&](std::string& text, Index i) {
      positions.append_fields(text, i);
      append_color(text, i);
    });
    write_section("vt", uvs_.size(), [&](std::string& text, Index i) {
      look_.uvs.empty() ? uvs.append_fields(text, i) : append_fields(text, uvs_[i].x, uvs_[i].y);
    });
    write_section("vn", mesh_.normals.size(),
                  [&](std::string& text, Index i) { normals.append_fields(text, i); });
    write_lines_and_points();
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
    if (!file_.is_stream() && std::ranges::any_of(look_.materials, has_definition)) {
      paths = {add_library(
          side_files_, file_.name(),
          format_library(look_.materials, materials_, folder, side_files_, warnings_), paths)};
    } else if (paths.empty() && std::ranges::any_of(look_.materials, has_definition)) {
      context_.warn("a stream has no MTL file beside it, so only the materials' names are kept");
    }
    for (const fs::path& path : paths) {
      file_.write(fmt::format("mtllib {}\n", writable_path(path, folder, warnings_)));
    }
  }

  template <class Format>
  void write_section(std::string_view keyword, Index count, const Format& format) {
    sections_.write(count, [&](std::string& text, Index i) {
      text += keyword;
      format(text, i);
      text += '\n';
    });
  }

  /// Writes a section whose elements have materials.
  template <class Format>
  void write_runs(std::string_view keyword, const std::vector<ElementRun>& runs, Index count,
                  const Format& format) {
    for (std::size_t next = 0; next <= runs.size(); ++next) {
      const ElementRun run = next == 0 ? ElementRun{} : runs[next - 1];
      const Index end = next < runs.size() ? runs[next].first : count;
      if (end == run.first) continue;
      use_material(run.material);
      write_section(keyword, end - run.first,
                    [&](std::string& text, Index i) { format(text, run.first + i); });
    }
  }

  void use_material(std::int32_t material) {
    if (std::exchange(material_in_use_, material) == material) return;
    file_.write(material < 0 ? "usemtl\n" : fmt::format("usemtl {}\n", materials_[material]));
  }

  void write_lines_and_points() {
    write_runs(
        "l", mesh_.segment_materials, mesh_.segments.size(), [&](std::string& text, Index i) {
          append_fields(text, mesh_.segments.data()[i].x + 1, mesh_.segments.data()[i].y + 1);
        });
    write_runs("p", mesh_.point_materials, mesh_.points.size(), [&](std::string& text, Index i) {
      append_fields(text, mesh_.points.data()[i] + 1);
    });
    const auto after_first = std::ranges::upper_bound(look_.parts, 0, {}, &Part::first_triangle);
    if (!mesh_.triangles.empty() && (look_.parts.empty() || after_first[-1].material < 0))
      use_material(-1);
  }

  void append_color(std::string& text, Index i) const {
    if (!colors_.empty()) append_fields(text, colors_[i].x, colors_[i].y, colors_[i].z);
    if (!alphas_.empty()) append_fields(text, alphas_[i]);
  }

  void append_face(std::string& text, Index i) const {
    append_part_changes(text, i);
    const auto row = [i](Span<const Vec3i> rows) {
      return rows.empty() ? Vec3i{-1, -1, -1} : rows[i];
    };
    const Vec3i positions = row(mesh_.triangles);
    const Vec3i uvs = row(uv_triangles_);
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
        std::ranges::equal_range(look_.parts, triangle, {}, &Part::first_triangle);
    if (first == end) return;
    const Part before = first == look_.parts.begin() ? Part{} : first[-1];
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
  ObjLook look_;
  Span<const Vec2f> uvs_;
  Span<const Vec3i> uv_triangles_;
  Span<const Vec3f> colors_;
  Span<const float> alphas_;
  /// The material of the last line or point.
  std::int32_t material_in_use_ = -1;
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
