#pragma once

#include "trilume/io/mesh_file.h"

#include "io/input_file.h"
#include "io/output_file.h"

namespace trilume {

Mesh read_obj(Context& context, InputFile& file, const LoadOptions& options);

/// Writes and commits the file, and any MTL file beside it. The mesh must be valid and on the CPU.
void write_obj(Context& context, const Mesh& mesh, OutputFile& file);

}  // namespace trilume
