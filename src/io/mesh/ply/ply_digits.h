#pragma once

// The attributes of a PLY file that have more digits than their declared type holds.

#include "trilume/io/mesh_file.h"

#include "core/function_ref.h"
#include "io/mesh/ply/ply_body.h"

namespace trilume {

/// Has a pass over a text file set a flag for each attribute that loses digits. A `float` is
/// watched only for `exact`, since keeping its digits changes its type.
Buffer<std::uint32_t> watch_digits(Context& context, MeshPrecision precision, PlyFields& fields);

/// Reads the flagged attributes again: as float64, and where that too loses digits, as text.
void recover_digits(Context& context, PlyFields fields, Buffer<std::uint32_t>& lost_digits,
                    FunctionRef<void(PlyFields)> read_again, Mesh& mesh);

/// Makes one attribute again of each that the writer split into NAME and NAME_remainder.
void join_remainders(Context& context, Mesh& mesh);

}  // namespace trilume
