#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "core/text.h"
#include "core/warning_list.h"
#include "io/mesh/mesh_formats.h"
#include "io/mesh/mesh_writing.h"
#include "io/mesh/ply/ply_header.h"

namespace trilume {
namespace {

/// A header has no quoting, so a name must be one word.
std::string as_word(const std::string& name, WarningList& warnings) {
  std::string word = name.empty() ? "_" : name;
  std::ranges::replace_if(word, [](unsigned char c) { return c <= ' '; }, '_');
  if (word != name)
    warnings.add("name", fmt::format("PLY cannot hold the name {}, so it is written as {}",
                                     excerpt(name), excerpt(word)));
  return word;
}

}  // namespace

void write_ply(Context& context, const Mesh& mesh, OutputFile& file, bool ascii) {
  static_assert(std::endian::native == std::endian::little);
  const VertexTable table(context, mesh, true);
  warn_of_losses(context, mesh, file,
                 {.triangles = true,
                  .normals = table.has_normals(),
                  .uvs = table.has_uvs(),
                  .colors = true,
                  .attributes = true});
  std::string header = fmt::format("ply\nformat {} 1.0\nelement vertex {}\n",
                                   ascii ? "ascii" : "binary_little_endian", mesh.positions.size());
  WarningList warnings;
  for (const auto& [name, type] : table.fields())
    header += fmt::format("property {} {}\n", ply_type_name(type), as_word(name, warnings));
  for (const std::string& name : table.split_attributes()) {
    warnings.add("digits",
                 at_line(file.name(), 0,
                         fmt::format("no type of PLY holds all the digits of {}, so it is rounded "
                                     "to a double, and {} has the rest; CSV keeps it whole",
                                     excerpt(name), excerpt(name + "_remainder"))));
  }
  warnings.give(context, file.name(), "names");
  if (!mesh.triangles.empty()) {
    header += fmt::format("element face {}\nproperty list uchar int vertex_indices\n",
                          mesh.triangles.size());
  }
  file.write(header + "end_header\n");

  SectionWriter sections(context, file, mesh.positions.size() + mesh.triangles.size());
  sections.write(mesh.positions.size(), [&](std::string& out, Index i) {
    if (!ascii) return table.append_bytes(out, i);
    table.append_text(out, i, ' ');
    out += '\n';
  });
  sections.write(mesh.triangles.size(), [&](std::string& out, Index i) {
    const Vec3i triangle = mesh.triangles.data()[i];
    out += ascii ? '3' : '\3';
    if (!ascii) return append_bytes(out, triangle);
    append_fields(out, triangle.x, triangle.y, triangle.z);
    out += '\n';
  });
  file.commit();
}

}  // namespace trilume
