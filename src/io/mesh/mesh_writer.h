#pragma once

// This is `save_mesh` in two steps, for a program that checks its output before it does long work.

#include "trilume/io/mesh_file.h"

#include "io/file/output_file.h"

namespace trilume {

/// Returns the format that the file would get. Throws FileError when there is none.
MeshFormat output_format(const OutputFile& file, const MeshSaveOptions& options);

/// Writes the mesh, and commits the file.
void write_mesh(Context& context, const Mesh& mesh, OutputFile& file,
                const MeshSaveOptions& options);

}  // namespace trilume
