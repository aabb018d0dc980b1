#pragma once

// What the properties of a PLY file mean, and the arrays that they are read into.

#include <optional>
#include <string>
#include <vector>

#include "trilume/mesh/mesh.h"

#include "core/function_ref.h"
#include "io/mesh/ply/ply_header.h"
#include "io/mesh/ply/ply_kernels.h"
#include "io/text/float32_watch.h"

namespace trilume {

/// The indices of an element, and of one of its properties.
struct PlyPlace {
  std::size_t element = 0;
  std::size_t property = 0;
};

/// Where each of a file's properties goes in one pass over its rows.
struct PlyFields {
  /// The fields of each element, one for each property.
  std::vector<std::vector<PlyField>> elements;
  /// The properties x, y and z, and that of each of the mesh's attributes.
  std::vector<PlyPlace> coordinates;
  std::vector<PlyPlace> attributes;
  Index vertex_count = 0;

  PlyField& at(PlyPlace place) { return elements[place.element][place.property]; }
  PlyField& attribute(std::size_t i) { return at(attributes[i]); }
  void skip_all();
};

/// Makes another pass over the rows.
using ReadPlyAgain = FunctionRef<void(PlyFields)>;

/// A list property whose values are kept.
struct PlyList {
  PlyPlace place;
  /// The type of the `values`.
  ScalarType type = ScalarType::float32;
  /// Each row's length, or after `read_whole_lists`, where each row starts. There is one to spare,
  /// for the end of the last.
  Buffer<std::uint32_t> extents;
  Buffer<std::byte> values;
};

/// What the faces have besides corners. Each array is empty, or has a row for each face.
struct PlyFaceData {
  Buffer<std::uint32_t> corner_counts;
  Buffer<Vec3f> colors;
  float color_scale = 0;
  std::optional<Attribute> alpha;
  std::vector<Attribute> attributes;
  /// Whether the mesh's normals are those of the faces.
  bool has_normals = false;
  std::optional<PlyList> corner_uvs;
  std::optional<PlyList> corner_normals;
};

struct PlyContents {
  /// The mesh has the vertices' arrays and the segments.
  Mesh mesh;
  PlyFields fields;
  PlyFaceData faces;
  std::optional<PlyList> strips;
  /// Whether the coordinates can hold more than float32 does.
  bool wide_coordinates = false;
  /// The value of full brightness, or 0 when the colours' type does not tell.
  float color_scale = 0;
  /// PCL's colours, with blue in the lowest byte, and whether their highest is alpha.
  Buffer<std::uint32_t> packed_colors;
  bool has_packed_alpha = false;
  /// The names of the data that is not read, and whether any of it would change the model's looks.
  std::vector<std::string> skipped;
  bool skips_looks = false;
};

/// Allocates the arrays for the first pass. With `exact`, vectors that can hold more than float32
/// are read as float64, those of vertices into `mesh.exact`, unless the watch is on and the
/// positions are text of `float`. Throws ParseError when the header does not describe a mesh.
PlyContents prepare_contents(Context& context, const InputFile& file, const PlyHeader& header,
                             bool exact, const Float32Watch& watch);

/// Returns the same fields, with the coordinates going to `coordinates` and all else skipped.
PlyFields fields_into_coordinates(PlyFields fields, Buffer<Vec3d>& coordinates);

}  // namespace trilume
