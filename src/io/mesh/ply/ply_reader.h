#pragma once

#include "trilume/io/mesh_file.h"

#include "io/mesh/ply/ply_header.h"
#include "io/text/float32_watch.h"

namespace trilume {

/// Makes a mesh of the rows that follow a header, but leaves out the textures that it names. The
/// other arguments are those of `read_ply`.
Mesh read_ply_rows(Context& context, const InputFile& file, const PlyHeader& header,
                   Index window_bytes, MeshPrecision precision, const Float32Watch& watch);

}  // namespace trilume
