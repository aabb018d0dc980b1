#include "support/mesh_file_test.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace trilume {

std::string fingerprint(Context& context, const Mesh& mesh) {
  std::string bytes = fmt::format("{} {} {} {} {}", mesh.origin.x, mesh.origin.y, mesh.origin.z,
                                  mesh.objects, mesh.groups);
  const auto add = [&](const auto&... buffers) {
    const auto add_one = [&](const auto& buffer) {
      const auto values = to_host(context, buffer);
      bytes += fmt::format(" {}:", values.size());
      if (!values.empty())
        bytes.append(reinterpret_cast<const char*>(values.data()), buffer.size_bytes());
    };
    (add_one(buffers), ...);
  };
  add(mesh.positions, mesh.triangles, mesh.colors, mesh.uvs, mesh.normals, mesh.uv_triangles,
      mesh.normal_triangles, mesh.segments, mesh.points, mesh.alphas, mesh.face_colors);
  for (const Part& part : mesh.parts) {
    bytes += fmt::format(" {} {} {} {} {}", part.first_triangle, part.object, part.group,
                         part.material, part.smoothing_group);
  }
  for (const Material& material : mesh.materials) bytes += ' ' + material.name;
  for (const Attribute& attribute : mesh.attributes) {
    bytes += fmt::format(" {} {}", attribute.name, static_cast<int>(attribute.type));
    add(attribute.values);
  }
  return bytes;
}

Mesh MeshFileTest::read(const std::string& text) {
  const std::string in_pieces = fingerprint(context(), load_text(text, 1));
  const std::vector<std::string> warnings_in_pieces = warnings();
  Mesh mesh = load_text(text);
  EXPECT_EQ(fingerprint(context(), mesh), in_pieces);
  EXPECT_EQ(warnings(), warnings_in_pieces);
  return mesh;
}

void MeshFileTest::expect_error(const std::string& text, const std::string& message) {
  for (const std::size_t window : {0, 1}) {
    EXPECT_THAT([&] { load_text(text, window); }, throws<ParseError>(file_name + ':' + message))
        << text;
  }
}

}  // namespace trilume
