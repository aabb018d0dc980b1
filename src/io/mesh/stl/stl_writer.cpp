#include "trilume/core/error.h"

#include "core/text.h"
#include "io/mesh/mesh_formats.h"
#include "io/mesh/mesh_writing.h"
#include "mesh/corners.h"

namespace trilume {
namespace {

Vec3f facet_normal(const Mesh& mesh, Index i) {
  return cast<float>(normalized(
             corners_of<double>(mesh.positions, mesh.triangles.data()[i]).area_vector())) +
         Vec3f{};
}

Vec3f corner(const Mesh& mesh, Index i, int c) {
  return mesh.positions.data()[mesh.triangles.data()[i][c]];
}

Vec3f in_file(const Mesh& mesh, Vec3f position) {
  return mesh.origin == Vec3d{} ? position : cast<float>(mesh.origin + cast<double>(position));
}

bool loses_detail_in_float32(const Mesh& mesh) {
  return mesh.origin != Vec3d{} &&
         std::ranges::any_of(Span<const Vec3f>(mesh.positions), [&](Vec3f position) {
           return cast<float>(cast<double>(in_file(mesh, position)) - mesh.origin) != position;
         });
}

void write_text(Context& context, const Mesh& mesh, OutputFile& file) {
  file.write("solid mesh\n");
  const Index rows = mesh.triangles.size();
  SectionWriter(context, file, rows).write(rows, [&](std::string& text, Index i) {
    const Vec3f normal = facet_normal(mesh, i);
    text += "facet normal";
    append_fields(text, normal.x, normal.y, normal.z);
    text += "\nouter loop";
    for (int c = 0; c < 3; ++c) {
      text += "\nvertex";
      append_position(text, mesh.origin, corner(mesh, i, c));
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
  const Index rows = mesh.triangles.size();
  SectionWriter(context, file, rows).write(rows, [&](std::string& bytes, Index i) {
    append_bytes(bytes, facet_normal(mesh, i));
    for (int c = 0; c < 3; ++c) append_bytes(bytes, in_file(mesh, corner(mesh, i, c)));
    append_bytes(bytes, std::uint16_t{0});
  });
}

}  // namespace

void write_stl(Context& context, const Mesh& mesh, OutputFile& file, bool ascii) {
  if (mesh.triangles.empty())
    throw FileError(file.name(), "STL holds only faces, and the mesh has none");
  warn_of_losses(context, mesh, file, {.triangles = true});
  const bool is_far = loses_detail_in_float32(mesh);
  if (is_far && !ascii) {
    context.warn(printable(file.name().native()) +
                 ": written as text, because binary STL's float32 would lose the detail of a model "
                 "so far from zero");
  }
  ascii || is_far ? write_text(context, mesh, file) : write_binary(context, mesh, file);
  file.commit();
}

}  // namespace trilume
