#pragma once

// Depth cameras write a point for every pixel, and NaN for those that they did not measure.

#include "trilume/mesh/mesh.h"

#include "io/file/input_file.h"
#include "mesh/triangulate/triangulate.h"

namespace trilume {

/// Whether some point has an infinite coordinate beside a finite one and no NaN, which is an
/// overflow and no camera's mark.
bool has_partly_infinite_point(Context& context, View<const Vec3f> positions);

/// Drops the positions that are not finite, and the faces and segments that use them, with a
/// warning that counts them. The mesh has no parts yet, its polygons are still fans, and any
/// normals or uvs that have no indices are those of its positions. Returns the rows that are kept,
/// or none if all are. Throws ParseError if none is left.
Buffer<std::uint32_t> drop_unmeasured_points(Context& context, const InputFile& file, Mesh& mesh,
                                             View<Polygon> polygons = {});

}  // namespace trilume
