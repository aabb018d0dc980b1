#include "mesh/origin.h"

#include <algorithm>
#include <cmath>

#include "core/parallel/parallel.h"
#include "core/require.h"
#include "mesh/measure_kernels.h"
#include "mesh/transform_kernels.h"

namespace trilume {
namespace {

double float32_step(double size) { return size == 0 ? 0 : std::ldexp(1.0, std::ilogb(size) - 23); }

/// Whether a box is too far from zero for float32. A `slack` above 1 errs toward yes.
bool is_far(const Box3d& box, double slack) {
  const double largest = max_component(maximum(absolute(box.min), absolute(box.max)));
  if (box.empty() || largest == 0) return false;
  const double step = slack * float32_step(largest);
  const double diagonal = length(box.size());
  const bool loses_shape = diagonal > 0 && step > 1e-5 * diagonal;
  const bool gains_four_bits = slack * largest >= 16 * max_component(box.size()) / 2;
  return loses_shape || (step > 0.001 && gains_four_bits);
}

/// Rounds to a multiple of 10^`exponent`, as near to that decimal as float64 allows.
double round_decimal(double value, int exponent) {
  const double power = std::pow(10.0, std::abs(exponent));
  return 0 + (exponent < 0 ? std::round(value * power) / power : std::round(value / power) * power);
}

}  // namespace

Vec3d choose_origin(const Box3d& box) {
  if (!is_far(box, 1)) return {};
  const double extent = max_component(box.size());
  const int exponent =
      extent > 0 ? std::max(-60, static_cast<int>(std::floor(std::log10(extent / 2)))) : 0;
  const Vec3d center = box.center();
  return {round_decimal(center.x, exponent), round_decimal(center.y, exponent),
          round_decimal(center.z, exponent)};
}

bool may_need_origin(const Box3f& box) {
  // Different points that all round to one float are the extreme case.
  const bool collapsed = box.min == box.max && box.min != Vec3f{};
  return collapsed || is_far({cast<double>(box.min), cast<double>(box.max)}, 1.1);
}

bool is_coarse(const Box3d& box) {
  return !box.empty() &&
         (is_far(box, 1) ||
          max_component(maximum(absolute(box.min), absolute(box.max))) >= coarse_coordinate);
}

bool is_survey(const Box3d& box) {
  if (box.empty()) return false;
  const Vec3d largest = maximum(absolute(box.min), absolute(box.max));
  const Vec3d size = box.size();
  const auto is_offset = [&](int axis) { return float32_step(largest[axis]) > 1e-6 * size[axis]; };
  return is_coarse(box) || (is_offset(0) && is_offset(1) && size.x + size.y > 0);
}

Box3d shift_positions(Context& context, Mesh& mesh, View<const Vec3d> coordinates) {
  const RowCheck rows{context, "shift_to_origin", "coordinates", coordinates.size()};
  rows.require_all(coordinates, "coordinates");
  rows.require_all(mesh.positions, "positions");
  const Box3d box = reduce(context, coordinates.size(), BoundPoints<double>{coordinates});
  require(box.empty() || is_finite(box.size()), "shift_to_origin: a coordinate is not finite");
  const Vec3d origin = choose_origin(box);
  if (origin == Vec3d{}) return box;
  subtract_origin(context, coordinates, origin, mesh.positions);
  mesh.origin = origin;
  return box;
}

void shift_to_origin(Context& context, Mesh& mesh, View<const Vec3d> coordinates) {
  if (!is_survey(shift_positions(context, mesh, coordinates))) return;
  mesh.exact.positions = to_device(context, coordinates);
  mesh.exact.are_decimal = false;
}

void subtract_origin(Context& context, View<const Vec3d> coordinates, Vec3d origin,
                     View<Vec3f> positions) {
  for_each(context, coordinates.size(), SubtractOrigin{coordinates, origin, positions});
}

}  // namespace trilume
