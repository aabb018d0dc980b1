#pragma once

#include "trilume/io/mesh_file.h"

#include "io/file/input_file.h"
#include "io/file/output_file.h"

namespace trilume {

/// Decides the format of a file that is not binary STL, from its first bytes and its name. Throws
/// ParseError for a file that is empty or plainly something else.
MeshFormat detect_format(const InputFile& file, std::optional<MeshFormat> given);

Mesh read_obj(Context& context, const InputFile& file, Index window_bytes);
Mesh read_ply(Context& context, const InputFile& file, Index window_bytes);
Mesh read_stl(Context& context, const InputFile& file, Index window_bytes);
Mesh read_points(Context& context, const InputFile& file, Index window_bytes);
Mesh read_gltf(Context& context, const InputFile& file);

/// Whether a file's size is what its count of facets says.
bool is_binary_stl(const InputFile& file);

// The mesh must be valid and on the CPU. Each commits the file, and any that belong beside it.
void write_obj(Context& context, const Mesh& mesh, OutputFile& file);
void write_ply(Context& context, const Mesh& mesh, OutputFile& file, bool ascii);
void write_stl(Context& context, const Mesh& mesh, OutputFile& file, bool ascii);
void write_points(Context& context, const Mesh& mesh, OutputFile& file, char delimiter);

}  // namespace trilume
