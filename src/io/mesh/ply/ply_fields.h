#pragma once

// Decides which of a PLY file's properties go where in a mesh.

#include <vector>

#include "trilume/mesh/mesh.h"

#include "io/mesh/ply/ply_header.h"
#include "io/mesh/ply/ply_kernels.h"

namespace trilume {

struct PlyFields {
  /// The fields of each element, one for each property.
  std::vector<std::vector<PlyField>> elements;
  Index vertex_count = 0;
  /// Whether the coordinates can hold more than float32 does.
  bool wide_coordinates = false;
  /// The value of full brightness, or 0 when the colours' type does not tell.
  float color_scale = 0;
  /// The skipped data that would have changed the model's looks, for a warning.
  std::vector<std::string_view> skipped;
};

/// Allocates the mesh's arrays that have a row for each vertex. Throws ParseError when the header
/// does not describe a mesh.
PlyFields fields_into_mesh(Context& context, const InputFile& file, const PlyHeader& header,
                           Mesh& mesh);

/// Returns the same fields, with the coordinates going to `coordinates` and all else skipped.
PlyFields fields_into_coordinates(PlyFields fields, const Mesh& mesh, Buffer<Vec3d>& coordinates);

}  // namespace trilume
