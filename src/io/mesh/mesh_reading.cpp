#include "io/mesh/mesh_reading.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "trilume/core/error.h"
#include "trilume/mesh/measure.h"

#include "core/parallel/parallel.h"
#include "core/text.h"
#include "io/mesh/mesh_reading_kernels.h"
#include "mesh/origin.h"
#include "mesh/splats.h"

namespace trilume {
namespace {

/// Warns when one half of the box would have been shifted, were it not for what lies in the other.
/// Scanners write 0,0,0 or -9999 for a point that they did not measure.
void warn_of_distant_parts(Context& context, const InputFile& file, const Mesh& mesh,
                           const Box3f& box) {
  if (max_component(maximum(absolute(box.min), absolute(box.max))) < coarse_coordinate) return;
  const Vec3f size = box.size();
  const int axis = size.x == max_component(size) ? 0 : size.y == max_component(size) ? 1 : 2;
  const auto is_far_part = [&](bool upper) {
    const Box3f half = reduce(context, mesh.positions.size(),
                              BoundHalf{mesh.positions, axis, box.center()[axis], upper});
    return half.min != half.max && may_need_origin(half);
  };
  if (!is_far_part(true) && !is_far_part(false)) return;
  warn_at(context, file, 0,
          "positions far from the rest, such as 0,0,0 or -9999 for no data, keep this far model "
          "from being shifted toward zero, so queries and pictures may lose its detail; remove "
          "them, or give each part a file of its own");
}

}  // namespace

void warn_at(const Context& context, const InputFile& file, Index line, std::string_view message) {
  context.warn(at_line(file.name(), line, message));
}

std::string quote_at(const InputFile& file, Index offset, std::string_view ends) {
  const std::string text = file.read_up_to(offset, 80);
  return excerpt(trimmed(text.substr(0, text.find_first_of(std::string(ends) + "\r\n"))));
}

std::string short_list(std::vector<std::string> items) {
  constexpr std::size_t most_named = 8;
  if (items.size() > most_named + 1) {
    items[most_named] = fmt::format("and {} more", items.size() - most_named);
    items.resize(most_named + 1);
  }
  return fmt::format("{}", fmt::join(items, ", "));
}

void require_within_limit(const InputFile& file, Index count, std::string_view things) {
  if (count <= max_mesh_elements) return;
  throw ParseError(
      file.name(), 0,
      fmt::format("the file has more {} than the limit of {}", things, max_mesh_elements));
}

void settle_positions(Context& context, const InputFile& file, Mesh& mesh, MeshPrecision precision,
                      FunctionRef<Buffer<Vec3d>()> read_coordinates) {
  const Box3f box = bounds(context, mesh.positions);
  const bool may_be_far = may_need_origin(box);
  if (!may_be_far && precision != MeshPrecision::exact) {
    warn_of_distant_parts(context, file, mesh, box);
    if (precision == MeshPrecision::float32 ||
        !is_survey({cast<double>(box.min), cast<double>(box.max)}))
      return;
  }
  Buffer<Vec3d>& coordinates = mesh.exact.positions;
  if (coordinates.empty()) coordinates = read_coordinates();
  if (coordinates.size() != mesh.positions.size()) {
    throw FileError(file.name(), "the file changed while it was being read");
  }
  if (may_be_far) shift_positions(context, mesh, coordinates);
  if (precision == MeshPrecision::float32) coordinates = {};
  if (mesh.origin != Vec3d{}) warn_of_far_positions(context, file, mesh);
}

void warn_of_far_positions(Context& context, const InputFile& file, const Mesh& mesh) {
  if (mesh.origin == Vec3d{})
    return warn_of_distant_parts(context, file, mesh, bounds(context, mesh.positions));
  warn_at(context, file, 0,
          fmt::format("the model lies too far from zero for float32, so its positions are held "
                      "relative to the origin {},{},{}",
                      mesh.origin.x, mesh.origin.y, mesh.origin.z));
}

void settle_float32_positions(Context& context, const InputFile& file, Mesh& mesh,
                              MeshPrecision precision) {
  // Only subtracting an origin can round the file's numbers.
  Buffer<Vec3d> coordinates;
  settle_positions(context, file, mesh, MeshPrecision::float32, [&] {
    coordinates = Buffer<Vec3d>(context, mesh.positions.size());
    for_each(context, coordinates.size(), Widen{mesh.positions, coordinates});
    return precision == MeshPrecision::float32 ? std::exchange(coordinates, {})
                                               : to_device(context, coordinates);
  });
  if (mesh.origin != Vec3d{}) mesh.exact.positions = std::move(coordinates);
}

void round_exact_numbers(Context& context, Mesh& mesh) {
  const auto round = [&]<class Wide, class Held>(const Buffer<Wide>& exact, Buffer<Held>& held) {
    if (exact.empty()) return;
    held = Buffer<Held>(context, exact.size());
    const auto count = static_cast<Index>(held.size_bytes() / sizeof(float));
    for_each(context, count, Narrow{{&exact.data()->x, count}, {&held.data()->x, count}});
  };
  round(mesh.exact.positions, mesh.positions);
  round(mesh.exact.normals, mesh.normals);
  round(mesh.exact.uvs, mesh.uvs);
}

float finish_colors(Context& context, const InputFile& file, View<Vec3f> colors, float full_scale) {
  if (colors.empty()) return 1;
  const Box3f range = reduce(context, colors.size(), BoundNonZero{colors});
  const float largest = max_component(range.max);
  // Lighting that was baked in can take a colour a little past 1.
  if (full_scale == 0) full_scale = largest <= 2 ? 1.0f : largest <= 255 ? 255.0f : 65535.0f;
  if (largest > full_scale || max_component(-range.min) > 0) {
    warn_at(context, file, 0,
            fmt::format("some colours lie outside the range from 0 to {}", full_scale));
  }
  for_each(context, colors.size(), ScaleColors{colors, full_scale});
  return full_scale;
}

Buffer<float> opacities_in(Context& context, const Attribute& alpha) {
  const ScalarArray values{reinterpret_cast<const char*>(alpha.values.data()), alpha.type};
  const Index rows = alpha.values.size() / size_of(alpha.type);
  const Box3f range = reduce(context, rows, BoundScalars{values});
  const float largest = range.max.x;
  const float full_scale = largest <= 1 ? 1.0f : largest <= 255 ? 255.0f : 65535.0f;
  if (largest <= 0 || largest > full_scale || range.min.x < 0 || range.min.x == full_scale)
    return {};
  Buffer<float> opacities(context, rows);
  for_each(context, rows, ScaleOpacities{values, full_scale, opacities});
  return opacities;
}

const Attribute* find_alpha(const Mesh& mesh) {
  const auto found = std::ranges::find_if(mesh.attributes, [](const Attribute& attribute) {
    const std::string name = lower_case(attribute.name);
    return name == "alpha" || name == "diffuse_alpha";
  });
  return found == mesh.attributes.end() ? nullptr : &*found;
}

void derive_colors(Context& context, Mesh& mesh) {
  if (mesh.colors.empty()) {
    mesh.colors = splat_colors(context, mesh);
  } else if (const Attribute* alpha = find_alpha(mesh)) {
    mesh.alphas = opacities_in(context, *alpha);
  }
}

}  // namespace trilume
