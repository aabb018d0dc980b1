#include "trilume/core/error.h"

#include "core/host_memory.h"
#include "core/text.h"
#include "io/mesh/mesh_formats.h"
#include "io/mesh/mesh_writing.h"
#include "mesh/corners.h"
#include "mesh/exact.h"

namespace trilume {
namespace {

Vec3f facet_normal(const Mesh& mesh, Index i) {
  return cast<float>(normalized(
             corners_of<double>(mesh.positions, mesh.triangles.data()[i]).area_vector())) +
         Vec3f{};
}

void write_text(Context& context, const Mesh& mesh, OutputFile& file) {
  file.write("solid mesh\n");
  const SavedVectors positions = SavedVectors::positions(mesh);
  const Index rows = mesh.triangles.size();
  SectionWriter(context, file, rows).write(rows, [&](std::string& text, Index i) {
    const Vec3f normal = facet_normal(mesh, i);
    text += "facet normal";
    append_fields(text, normal.x, normal.y, normal.z);
    text += "\nouter loop";
    for (int c = 0; c < 3; ++c) {
      text += "\nvertex";
      positions.append_fields(text, mesh.triangles.data()[i][c]);
    }
    text += "\nendloop\nendfacet\n";
  });
  file.write("endsolid mesh\n");
}

void write_binary(Context& context, const Mesh& mesh, OutputFile& file) {
  std::string header = "Binary STL";
  header.resize(80, ' ');
  append_bytes(header, static_cast<std::uint32_t>(mesh.triangles.size()));
  file.write(header);
  const SavedVectors positions = SavedVectors::positions(mesh);
  const Index rows = mesh.triangles.size();
  SectionWriter(context, file, rows).write(rows, [&](std::string& bytes, Index i) {
    append_bytes(bytes, facet_normal(mesh, i));
    for (int c = 0; c < 3; ++c) {
      const Index row = mesh.triangles.data()[i][c];
      append_bytes(bytes, Vec3f{positions.as_float32(row, 0), positions.as_float32(row, 1),
                                positions.as_float32(row, 2)});
    }
    append_bytes(bytes, std::uint16_t{0});
  });
}

bool lies_far_out(const Context& context, const Mesh& mesh) {
  Context host = make_host_context(context);
  return mesh.origin != Vec3d{} || is_coarse(box_of_positions(host, mesh));
}

}  // namespace

void write_stl(Context& context, const Mesh& mesh, OutputFile& file, bool ascii) {
  if (mesh.triangles.empty())
    throw FileError(file.name(), "STL holds only faces, and the mesh has none");
  warn_of_losses(context, mesh, file, {.triangles = true});
  const bool rounds = !ascii && SavedVectors::positions(mesh).exceed_float32(context);
  const bool needs_text = rounds && lies_far_out(context, mesh);
  if (rounds) {
    context.warn(at_line(file.name(), 0,
                         needs_text ? "written as text, because binary STL's float32 would lose "
                                      "the detail of a model so far from zero"
                                    : "binary STL rounds the positions to float32, which has about "
                                      "7 digits; text STL and the other formats keep them all"));
  }
  ascii || needs_text ? write_text(context, mesh, file) : write_binary(context, mesh, file);
  file.commit();
}

}  // namespace trilume
