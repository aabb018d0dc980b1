#include "mesh/exact.h"

#include <cmath>

#include "trilume/mesh/measure.h"

#include "core/parallel/parallel.h"
#include "core/require.h"
#include "mesh/arrays.h"
#include "mesh/exact_kernels.h"

namespace trilume {
namespace {

FileCoordinates coordinates_of(const Context& context, const Mesh& mesh) {
  require_on_device(context, mesh.exact.positions, "mesh", "exact.positions");
  return {mesh.positions, mesh.origin, mesh.exact.positions};
}

Vec3d largest_coordinates(Context& context, const Mesh& mesh) {
  const Box3d box = box_of_positions(context, mesh);
  return maximum(absolute(box.min), absolute(box.max));
}

/// Returns the power of ten that keeps so many significant digits of `largest`, or 0 when float64
/// does not hold that power exactly.
double power_for_digits(int digits, double largest) {
  const double decimals = digits - 1 - std::floor(std::log10(largest));
  return decimals >= 0 && decimals <= 22 ? std::pow(10.0, decimals) : 0;
}

}  // namespace

Box3d box_of_positions(Context& context, const Mesh& mesh) {
  if (mesh.positions.empty()) return {};
  const Box3f box = bounds(context, mesh.positions);
  return {mesh.origin + cast<double>(box.min), mesh.origin + cast<double>(box.max)};
}

Buffer<Vec3d> file_coordinates(Context& context, const Mesh& mesh) {
  require_geometry(context, mesh, "file_coordinates");
  Buffer<Vec3d> coordinates(context, mesh.positions.size());
  for_each(context, coordinates.size(),
           MoveCoordinates{coordinates_of(context, mesh), {}, {}, coordinates});
  return coordinates;
}

Buffer<Vec3d> moved_coordinates(Context& context, const Mesh& mesh, const Matrix4& matrix) {
  const auto move = Affine<double>::from(matrix);
  const Vec3d largest = largest_coordinates(context, mesh);
  const auto power = [&](Vec3d row, double offset) {
    return power_for_digits(15, dot(absolute(row), largest) + std::fabs(offset));
  };
  const Vec3d powers{power(move.x, move.offset.x), power(move.y, move.offset.y),
                     power(move.z, move.offset.z)};
  Buffer<Vec3d> moved(context, mesh.positions.size());
  for_each(context, moved.size(),
           MoveCoordinates{coordinates_of(context, mesh), move, powers, moved});
  return moved;
}

Buffer<Vec3f> position_residuals(Context& context, const Mesh& mesh) {
  const double power = power_for_digits(12, max_component(largest_coordinates(context, mesh)));
  Buffer<Vec3f> residuals(context, mesh.positions.size());
  for_each(context, residuals.size(),
           FindResiduals{coordinates_of(context, mesh), power, residuals});
  return residuals;
}

}  // namespace trilume
