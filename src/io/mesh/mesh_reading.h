#pragma once

// The readers of all mesh formats share these functions.

#include <string>
#include <string_view>

#include "trilume/io/mesh_file.h"

#include "core/function_ref.h"
#include "io/file/input_file.h"
#include "io/text/float32_watch.h"

namespace trilume {

/// Whether a load keeps all digits, and so is for saving. It then also warns of the data that it
/// skips and that no picture or query would miss.
inline bool is_for_saving(MeshPrecision precision, const Float32Watch& watch) {
  return precision == MeshPrecision::exact || watch.is_on();
}

/// Warns with "file:line: message". A `line` of 0 is left out.
void warn_at(const Context& context, const InputFile& file, Index line, std::string_view message);

/// Returns the text from `offset` up to a line end or one of `ends`, quoted for a message.
std::string quote_at(const InputFile& file, Index offset, std::string_view ends = " \t");

/// Joins the first few items with commas, and counts the rest.
std::string short_list(std::vector<std::string> items);

/// Throws ParseError when `count` is more than a mesh can have.
void require_within_limit(const InputFile& file, Index count, std::string_view things);

/// Finishes the positions of a file that could hold more than float32. It shifts a model that lies
/// too far from zero to a local origin, with a warning, and keeps the coordinates in `mesh.exact`
/// if `precision` asks for that. `read_coordinates` returns them as float64, and is called only
/// when they are needed and are not in `mesh.exact` yet.
void settle_positions(Context& context, const InputFile& file, Mesh& mesh, MeshPrecision precision,
                      FunctionRef<Buffer<Vec3d>()> read_coordinates);

/// Does the same for a file that holds float32.
void settle_float32_positions(Context& context, const InputFile& file, Mesh& mesh,
                              MeshPrecision precision);

/// Warns that a mesh has an origin, or that parts of it lie too far apart for it to have one.
void warn_of_far_positions(Context& context, const InputFile& file, const Mesh& mesh);

/// Rounds each array of `mesh.exact` that has rows, to make the mesh's own.
void round_exact_numbers(Context& context, Mesh& mesh);

/// Brings colours to the range from 0 to 1, and makes those that are not finite white. Without a
/// `full_scale`, the largest value decides between 1, 255 and 65535. Warns of any left outside, and
/// returns the scale.
float finish_colors(Context& context, const InputFile& file, View<Vec3f> colors,
                    float full_scale = 0);

/// Returns the opacities from 0 to 1 that a column of alpha stands for; its largest value decides
/// between the scales 1, 255 and 65535. There are none if all are opaque, if all are 0, which is
/// what many exporters write for opaque, or if the numbers cannot be alpha.
Buffer<float> opacities_in(Context& context, const Attribute& alpha);

/// Returns the attribute that goes with a mesh's vertex colours as their alpha, or null.
const Attribute* find_alpha(const Mesh& mesh);

/// Fills `alphas`, and the colours of Gaussian splats, from the attributes, which stay as they are.
void derive_colors(Context& context, Mesh& mesh);

}  // namespace trilume
