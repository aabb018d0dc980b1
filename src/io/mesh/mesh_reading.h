#pragma once

// What the readers of all mesh formats share.

#include <string>
#include <string_view>

#include "trilume/mesh/mesh.h"

#include "core/function_ref.h"
#include "io/file/input_file.h"

namespace trilume {

/// A `line` of 0 is none.
void warn_at(const Context& context, const InputFile& file, Index line, std::string_view message);

/// The text from `offset` up to a line end or one of `ends`, ready for a message.
std::string quote_at(const InputFile& file, Index offset, std::string_view ends = " \t");

/// Throws ParseError when there are more than a mesh can have.
void require_within_limit(const InputFile& file, Index count, std::string_view things);

/// Gives a far model its origin, with a warning. `read_coordinates` is called only when the model
/// may be far, and returns the positions as float64.
void settle_origin(Context& context, const InputFile& file, Mesh& mesh,
                   FunctionRef<Buffer<Vec3d>()> read_coordinates);

/// For a file that holds no more than float32.
Buffer<Vec3d> widened(Context& context, View<const Vec3f> positions);

/// Brings colours to the range from 0 to 1, and makes those that are not finite white. Without a
/// `full_scale`, the largest value decides between 1, 255 and 65535. Warns of any left outside.
void finish_colors(Context& context, const InputFile& file, View<Vec3f> colors,
                   float full_scale = 0);

/// For uvs and normals that a file gives with its positions.
void index_by_position(Context& context, Mesh& mesh);

}  // namespace trilume
