#pragma once

// OBJ has one set of texture coordinates and no face colours, and programs disagree on whether its
// colours multiply. So a mesh is first given a form that looks the same, and needs none of that.

#include <vector>

#include "trilume/mesh/mesh.h"

#include "core/warning_list.h"
#include "io/mesh/side_file_writer.h"

namespace trilume {

/// What an OBJ file holds in place of its mesh's own. An empty array means the mesh's.
struct ObjLook {
  std::vector<Material> materials;
  std::vector<Part> parts;
  std::vector<Vec2f> uvs;
  std::vector<Vec3i> uv_triangles;
  std::vector<Vec3f> colors;
  std::vector<float> alphas;
  /// Whether the face colours have all become materials.
  bool has_face_colors = false;
  std::vector<Reservation> room;
};

/// `mesh` is on the CPU. `side_files` is null for a stream, whose materials are only names.
ObjLook make_obj_look(const Context& context, const Mesh& mesh, SideFileWriter* side_files,
                      WarningList& warnings);

}  // namespace trilume
