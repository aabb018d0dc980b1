#pragma once

// PTS, the text that laser scanners export: each scan is a count of its points, and then a line
// for each with x y z, and any of an intensity, a colour and a normal.

#include <cstdint>

#include "io/table/table_layout.h"

namespace trilume {

/// Names the columns of a table that has no header, if a count stands above its rows or the file is
/// known to be PTS, and their numbers show what they are. It also lets a table that starts with a
/// count have more of them, and returns that first one, or else 0.
std::uint64_t adopt_pts_layout(const InputFile& file, bool is_pts, TableLayout& layout);

}  // namespace trilume
