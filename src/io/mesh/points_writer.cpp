#include <algorithm>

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

}  // namespace

void write_points(Context& context, const Mesh& mesh, OutputFile& file, char delimiter) {
  // A list gains no columns for the colours of materials.
  const BakedColors baked = mesh.colors.empty() ? BakedColors() : bake_colors(context, mesh, {});
  const VertexTable table(context, mesh, baked, false);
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
  const Index rows = mesh.positions.size();
  SectionWriter(context, file, rows).write(rows, [&](std::string& text, Index i) {
    table.append_text(text, i, delimiter);
    text += '\n';
  });
  file.commit();
}

}  // namespace trilume
