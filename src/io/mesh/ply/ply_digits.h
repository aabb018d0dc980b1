#pragma once

// The attributes of a PLY file that have more digits than their declared type holds.

#include "trilume/io/mesh_file.h"

#include "io/mesh/ply/ply_fields.h"

namespace trilume {

/// Has a pass over a text file set a flag for each attribute that loses digits. A `float` is
/// watched only for `exact`, since keeping its digits changes its type.
Buffer<std::uint32_t> watch_digits(Context& context, MeshPrecision precision, PlyFields& fields);

/// Reads the flagged attributes again: as float64, and where that too loses digits, as text.
void recover_digits(Context& context, PlyFields fields, Buffer<std::uint32_t>& lost_digits,
                    ReadPlyAgain read_again, Mesh& mesh);

/// Turns the 64-bit integers of a binary file, which were copied as they are, into float64.
void convert_wide_integers(Context& context, const PlyHeader& header, const PlyFields& fields,
                           bool keeps_digits, Mesh& mesh);

/// Makes one attribute again of each that the writer split into NAME and NAME_remainder.
void join_remainders(Context& context, Index rows, Mesh& mesh);

}  // namespace trilume
