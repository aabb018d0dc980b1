#include "io/mesh/mesh_reading.h"

#include <fmt/format.h>

#include "trilume/core/error.h"
#include "trilume/mesh/measure.h"

#include "core/parallel/parallel.h"
#include "core/text.h"
#include "io/mesh/mesh_reading_kernels.h"
#include "mesh/origin.h"

namespace trilume {
namespace {

/// Scanners write 0,0,0 for a point that they did not measure.
void warn_of_stray_zero(Context& context, const InputFile& file, const Mesh& mesh,
                        const Box3f& box) {
  constexpr float coarse = 1 << 14;  // float32's step is 0.002 from here on
  if (max_component(maximum(absolute(box.min), absolute(box.max))) < coarse) return;
  const Box3f rest = reduce(context, mesh.positions.size(), BoundNonZero{mesh.positions});
  if (rest.min == rest.max || !may_need_origin(rest)) return;
  warn_at(context, file, 0,
          "a position at 0,0,0 keeps this far model from being shifted toward zero, so float32 may "
          "lose its detail");
}

}  // namespace

void warn_at(const Context& context, const InputFile& file, Index line, std::string_view message) {
  context.warn(at_line(file.name(), line, message));
}

std::string quote_at(const InputFile& file, Index offset, std::string_view ends) {
  const std::string text = file.read_up_to(offset, 80);
  return excerpt(trimmed(text.substr(0, text.find_first_of(std::string(ends) + "\r\n"))));
}

void require_within_limit(const InputFile& file, Index count, std::string_view things) {
  if (count <= max_mesh_elements) return;
  throw ParseError(
      file.name(), 0,
      fmt::format("the file has more {} than the limit of {}", things, max_mesh_elements));
}

void settle_origin(Context& context, const InputFile& file, Mesh& mesh,
                   FunctionRef<Buffer<Vec3d>()> read_coordinates) {
  const Box3f box = bounds(context, mesh.positions);
  if (!may_need_origin(box)) return warn_of_stray_zero(context, file, mesh, box);
  const Buffer<Vec3d> coordinates = read_coordinates();
  if (coordinates.size() != mesh.positions.size()) {
    throw FileError(file.name(), "the file changed while it was being read");
  }
  shift_to_origin(context, mesh, coordinates);
  if (mesh.origin == Vec3d{}) return;
  warn_at(context, file, 0,
          fmt::format("the model lies too far from zero for float32, so its positions are held "
                      "relative to the origin {},{},{}",
                      mesh.origin.x, mesh.origin.y, mesh.origin.z));
}

Buffer<Vec3d> to_float64(Context& context, View<const Vec3f> positions) {
  Buffer<Vec3d> coordinates(context, positions.size());
  for_each(context, positions.size(), Widen{positions, coordinates});
  return coordinates;
}

void finish_colors(Context& context, const InputFile& file, View<Vec3f> colors, float full_scale) {
  if (colors.empty()) return;
  const Box3f range = reduce(context, colors.size(), BoundNonZero{colors});
  const float largest = max_component(range.max);
  // Lighting that was baked in can take a colour a little past 1.
  if (full_scale == 0) full_scale = largest <= 2 ? 1.0f : largest <= 255 ? 255.0f : 65535.0f;
  if (largest > full_scale || max_component(-range.min) > 0) {
    warn_at(context, file, 0,
            fmt::format("some colours lie outside the range from 0 to {}", full_scale));
  }
  for_each(context, colors.size(), ScaleColors{colors, full_scale});
}

}  // namespace trilume
