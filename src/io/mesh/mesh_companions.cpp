#include "io/mesh/mesh_companions.h"

#include "core/text.h"
#include "io/mesh/gltf/gltf_buffers.h"

namespace trilume {

namespace fs = std::filesystem;

std::set<fs::path> material_files(const Mesh& mesh) {
  std::set<fs::path> paths(mesh.material_libraries.begin(), mesh.material_libraries.end());
  for (const Material& material : mesh.materials) {
    if (!material.texture.empty()) paths.insert(material.texture);
  }
  return paths;
}

std::set<fs::path> companions_of(const fs::path& path, const Mesh& mesh) {
  std::set<fs::path> paths = material_files(mesh);
  if (lower_case(path.extension().native()) == ".gltf") {
    for (const fs::path& buffer : gltf_buffer_files(path)) paths.insert(buffer);
  }
  return paths;
}

}  // namespace trilume
