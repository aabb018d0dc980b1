#pragma once

// The values of options. Each function throws UsageError.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "trilume/core/vec.h"
#include "trilume/io/mesh_file.h"

namespace trilume::cli {

bool is_number(std::string_view text);
double parse_number(std::string_view text);
int parse_integer(std::string_view text);
/// Separated by commas or blanks.
std::vector<double> parse_numbers(std::string_view text);
/// "x,y,z".
Vec3d parse_vector(std::string_view text);
/// "WxH".
Vec2i parse_size(std::string_view text);
/// An extension, such as "ply".
MeshFormat parse_format(std::string_view text);
/// With its dot.
std::string extension_of(MeshFormat format);
/// Such as "1000000", "500MB" or "2GiB".
std::size_t parse_bytes(std::string_view text);

}  // namespace trilume::cli
