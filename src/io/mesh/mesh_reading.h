#pragma once

// The readers of all mesh formats share these functions.

#include <string>
#include <string_view>

#include "trilume/mesh/mesh.h"

#include "core/function_ref.h"
#include "io/file/input_file.h"

namespace trilume {

/// Warns with "file:line: message". A `line` of 0 is left out.
void warn_at(const Context& context, const InputFile& file, Index line, std::string_view message);

/// Returns the text from `offset` up to a line end or one of `ends`, quoted for a message.
std::string quote_at(const InputFile& file, Index offset, std::string_view ends = " \t");

/// Throws ParseError when `count` is more than a mesh can have.
void require_within_limit(const InputFile& file, Index count, std::string_view things);

/// Shifts a model that lies too far from zero for float32 to a local origin, with a warning.
/// `read_coordinates` is called only when the model may be far, and returns the positions as
/// float64.
void settle_origin(Context& context, const InputFile& file, Mesh& mesh,
                   FunctionRef<Buffer<Vec3d>()> read_coordinates);

/// Converts positions to float64, for `settle_origin` with a file that holds no more than float32.
Buffer<Vec3d> to_float64(Context& context, View<const Vec3f> positions);

/// Brings colours to the range from 0 to 1, and makes those that are not finite white. Without a
/// `full_scale`, the largest value decides between 1, 255 and 65535. Warns of any left outside.
void finish_colors(Context& context, const InputFile& file, View<Vec3f> colors,
                   float full_scale = 0);

}  // namespace trilume
