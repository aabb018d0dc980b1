#include "support/mesh_file_test.h"

#include <fmt/core.h>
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
      mesh.normal_triangles, mesh.lines, mesh.points);
  for (const Part& part : mesh.parts) {
    bytes += fmt::format(" {} {} {} {} {}", part.first_triangle, part.object, part.group,
                         part.material, part.smoothing_group);
  }
  for (const Material& material : mesh.materials) bytes += ' ' + material.name;
  return bytes;
}

}  // namespace trilume
