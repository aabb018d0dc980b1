// Writes the formats that hold only points.

#include <algorithm>

#include <fmt/format.h>

#include "core/math/srgb.h"
#include "io/mesh/mesh_formats.h"
#include "io/mesh/mesh_writing.h"

namespace trilume {
namespace {

/// Escapes a name so that it is one field on one line, which no spreadsheet takes for a formula.
std::string as_header_field(std::string name) {
  std::ranges::replace_if(name, [](unsigned char c) { return c < ' '; }, ' ');
  const std::size_t first = name.find_first_not_of(' ');
  if (first != std::string::npos && std::string_view("=+-@").find(name[first]) != std::string::npos)
    name.insert(name.begin(), '\'');
  if (!name.empty() && name.find_first_of(" ,;|\"") == std::string::npos) return name;
  std::string quoted = "\"";
  for (const char c : name) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

/// Points that have no colours gain none from materials, which may only have textures.
BakedColors point_colors(Context& context, const Mesh& mesh) {
  return mesh.colors.empty() ? BakedColors() : bake_colors(context, mesh, {});
}

std::string format_pcd_header(const VertexTable& table, Index points, bool ascii,
                              WarningList& warnings) {
  constexpr std::string_view type_letters = "IUIUIUFF";  // in the order of `ScalarType`
  std::string names;
  std::string sizes;
  std::string types;
  std::string counts;
  for (const auto& [name, type] : table.fields()) {
    names += ' ' + as_header_word(name, "PCD", warnings);
    append_fields(sizes, size_of(type));
    types += {' ', type_letters[static_cast<int>(type)]};
    counts += " 1";
  }
  return fmt::format(
      "# .PCD v0.7 - Point Cloud Data file format\nVERSION 0.7\nFIELDS{0}\nSIZE{1}\nTYPE{2}\n"
      "COUNT{3}\nWIDTH {4}\nHEIGHT 1\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS {4}\nDATA {5}\n",
      names, sizes, types, counts, points, ascii ? "ascii" : "binary");
}

}  // namespace

void write_points(Context& context, const Mesh& mesh, OutputFile& file, char delimiter) {
  const BakedColors baked = point_colors(context, mesh);
  const VertexTable table(context, mesh, baked, VertexTable::Style::list);
  warn_of_losses(context, mesh, file,
                 {.normals = table.has_normals(),
                  .uvs = table.has_uvs(),
                  .colors = true,
                  .attributes = true,
                  .alphas = table.keeps_alphas()});
  // Most readers of XYZ expect bare numbers, and skip a comment.
  if (delimiter == ',' || table.fields().size() > 3) {
    std::string header = delimiter == ',' ? "" : "# ";
    for (const VertexTable::Field& field : table.fields())
      header += as_header_field(field.name) + delimiter;
    header.back() = '\n';
    file.write(header);
  }
  SectionWriter sections(context, file, mesh.positions.size());
  table.write(sections, delimiter);
  file.commit();
}

void write_pcd(Context& context, const Mesh& mesh, OutputFile& file, bool ascii) {
  const BakedColors baked = point_colors(context, mesh);
  const VertexTable table(context, mesh, baked, VertexTable::Style::pcd, false);
  warn_of_losses(context, mesh, file,
                 {.normals = table.has_normals(),
                  .colors = true,
                  .rounds_colors = true,
                  .attributes = true,
                  .alphas = table.keeps_alphas()});
  WarningList warnings;
  table.warn_of_remainders(file, warnings);
  file.write(format_pcd_header(table, mesh.positions.size(), ascii, warnings));
  warnings.give(context, file.name(), "names");
  SectionWriter sections(context, file, mesh.positions.size());
  table.write(sections, ascii ? ' ' : '\0');
  file.commit();
}

void write_pts(Context& context, const Mesh& mesh, OutputFile& file) {
  const BakedColors baked = point_colors(context, mesh);
  warn_of_losses(context, mesh, file, {.colors = true, .rounds_colors = true, .intensity = true});
  const SavedVectors positions = SavedVectors::positions(mesh);
  const Attribute* intensity = find_intensity(mesh);
  const Index rows = mesh.positions.size();
  file.write(fmt::format("{}\n", rows));
  SectionWriter(context, file, rows).write(rows, [&](std::string& text, Index i) {
    const auto put = [&](auto value) {
      append_number(text, value);
      text += ' ';
    };
    for (int k = 0; k < 3; ++k) positions.put(i, k, put);
    if (intensity != nullptr) put_value(*intensity, i, put);
    if (!baked.colors.empty()) {
      // Readers expect the colour in the fifth to seventh columns.
      if (intensity == nullptr) put(0);
      for (int k = 0; k < 3; ++k) put(to_byte(baked.colors[i][k]));
    }
    text.back() = '\n';
  });
  file.commit();
}

}  // namespace trilume
