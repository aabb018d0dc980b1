#pragma once

// `save_mesh` in two steps, for a program that checks its output before it does long work.

#include "trilume/mesh/mesh.h"

#include "io/output_file.h"

namespace trilume {

/// Throws FileError unless the file's name is that of a mesh format that can be written.
void require_mesh_format(const OutputFile& file);

/// Also commits the file.
void write_mesh(Context& context, const Mesh& mesh, OutputFile& file);

}  // namespace trilume
