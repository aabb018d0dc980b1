// `companions_of` of "trilume/io/mesh_file.h".

#include "trilume/io/mesh_file.h"

#include "core/text.h"
#include "io/mesh/gltf/gltf_buffers.h"

namespace trilume {

std::set<std::filesystem::path> companions_of(const std::filesystem::path& path, const Mesh& mesh) {
  std::set paths(mesh.material_libraries.begin(), mesh.material_libraries.end());
  for (const Material& material : mesh.materials) {
    if (!material.texture.empty()) paths.insert(material.texture);
  }
  if (lower_case(path.extension().native()) == ".gltf") {
    for (const auto& buffer : gltf_buffer_files(path)) paths.insert(buffer);
  }
  return paths;
}

}  // namespace trilume
