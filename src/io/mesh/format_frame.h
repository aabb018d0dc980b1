#pragma once

#include "trilume/io/mesh_file.h"

namespace trilume {

/// Returns the up direction that a format has by custom, where a file records none.
inline Vec3d usual_up(MeshFormat format) {
  const bool is_y =
      format == MeshFormat::obj || format == MeshFormat::gltf || format == MeshFormat::glb;
  return is_y ? Vec3d{0, 1, 0} : Vec3d{0, 0, 1};
}

}  // namespace trilume
