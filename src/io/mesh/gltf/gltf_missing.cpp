// Takes the place of the glTF reader in a build without tinygltf.

#include "trilume/core/error.h"

#include "io/mesh/mesh_formats.h"

namespace trilume {

Mesh read_gltf(Context& /*context*/, const InputFile& file, MeshPrecision /*precision*/,
               AssetFinder& /*assets*/) {
  throw FileError(file.name(), "this build cannot read glTF; install tinygltf and build again");
}

}  // namespace trilume
