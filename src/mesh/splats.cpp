#include "mesh/splats.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include <fmt/format.h>

#include "core/parallel/parallel.h"
#include "mesh/splats_kernels.h"

namespace trilume {
namespace {

/// A run of a mesh's positions.
struct SplatRows {
  const Mesh& mesh;
  Index first;
  Index count;

  /// Returns the attributes PREFIX0, PREFIX1 and so on, as far as they exist and are floats.
  std::vector<RealColumn> columns(std::string_view prefix) const {
    std::vector<RealColumn> list;
    while (true) {
      const auto found = std::ranges::find(
          mesh.attributes, fmt::format("{}{}", prefix, list.size()), &Attribute::name);
      if (found == mesh.attributes.end() || found->type < ScalarType::float32 ||
          found->values.size() != mesh.positions.size() * size_of(found->type) ||
          found->values.device() != mesh.device())
        return list;
      list.push_back({const_cast<std::byte*>(found->values.data()) + first * size_of(found->type),
                      found->type == ScalarType::float64});
    }
  }
};

double distance_between(const Mat3d& a, const Mat3d& b) {
  return std::sqrt(contract(a - b, a - b));
}

/// Returns the rotation or reflection of a polar decomposition, by Newton's iteration with scaling
/// (Higham 1986).
Mat3d orthogonal_factor(Mat3d m) {
  for (int step = 0; step < 30; ++step) {
    m = m / std::cbrt(std::fabs(determinant(m)));
    m = (m + transpose(inverse(m))) * 0.5;
  }
  return m;
}

/// The real harmonic with the Condon-Shortley phase, which splats use.
double real_harmonic(int degree, int order, Vec3d direction) {
  const double polar = std::atan2(std::hypot(direction.x, direction.y), direction.z);
  const double azimuth = std::abs(order) * std::atan2(direction.y, direction.x);
  const double wave =
      order == 0 ? 1 : std::numbers::sqrt2 * (order < 0 ? std::sin(azimuth) : std::cos(azimuth));
  return std::sph_legendre(degree, std::abs(order), polar) * wave;
}

/// Returns the matrix whose element (i, j) is the integral of Y_i(Q d) Y_j(d) over the sphere. Five
/// Gauss-Legendre latitudes of ten longitudes give that exactly up to degree 4.
TurnHarmonics harmonic_rotation(const Mat3d& turn, int degree) {
  constexpr std::array heights{0.0, 0.5384693101056831, -0.5384693101056831, 0.906179845938664,
                               -0.906179845938664};
  constexpr std::array weights{0.5688888888888889, 0.4786286704993665, 0.4786286704993665,
                               0.2369268850561891, 0.2369268850561891};
  constexpr int longitudes = 10;
  constexpr double step = 2 * std::numbers::pi / longitudes;
  TurnHarmonics result{.size = 2 * degree + 1};
  for (int i = 0; i < result.size; ++i) {
    for (int j = 0; j < result.size; ++j) {
      double sum = 0;
      for (std::size_t ring = 0; ring < heights.size(); ++ring) {
        const double radius = std::sqrt(1 - heights[ring] * heights[ring]);
        for (int k = 0; k < longitudes; ++k) {
          const Vec3d d{radius * std::cos(k * step), radius * std::sin(k * step), heights[ring]};
          sum += weights[ring] * step * real_harmonic(degree, i - degree, turn * d) *
                 real_harmonic(degree, j - degree, d);
        }
      }
      // Rounding leaves the 0 and 1 of a quarter turn exact.
      result.matrix[i][j] = std::round(sum * 0x1p40) / 0x1p40;
    }
  }
  return result;
}

/// The coefficients are all those of red, by degree and then by order, then green's and blue's.
void turn_harmonics(Context& context, const Mat3d& turn, const SplatRows& rows) {
  const std::vector<RealColumn> columns = rows.columns("f_rest_");
  if (columns.empty() || distance_between(turn, Mat3d::diagonal(1)) < 1e-12) return;
  const auto per_channel = static_cast<int>(columns.size() / 3);
  const int highest = static_cast<int>(std::lround(std::sqrt(per_channel + 1))) - 1;
  if (std::ssize(columns) != Index{3} * highest * (highest + 2) || highest > max_harmonic_degree) {
    context.warn(fmt::format(
        "the splats' {} f_rest attributes are not spherical harmonics of up to degree {}, so they "
        "are not turned",
        columns.size(), max_harmonic_degree));
    return;
  }
  for (int degree = 1; degree <= highest; ++degree) {
    TurnHarmonics band = harmonic_rotation(turn, degree);
    for (int channel = 0; channel < 3; ++channel) {
      std::copy_n(&columns[channel * per_channel + degree * degree - 1], band.size,
                  band.coefficients);
      for_each(context, rows.count, band);
    }
  }
}

void transform_shapes(Context& context, const Mat3d& linear, const Mat3d& turn,
                      const SplatRows& rows) {
  const std::vector<RealColumn> scales = rows.columns("scale_");
  const std::vector<RealColumn> rotation = rows.columns("rot_");
  // Other data may have one of these names.
  const bool has_rotation = rotation.size() == 4;
  if (scales.empty() || (!has_rotation && rows.columns("f_dc_").empty())) return;
  if (scales.size() > 3 || (!has_rotation && scales.size() > 1)) {
    context.warn(
        "the splats need up to 3 scale attributes and 4 rot attributes, so their shapes are not "
        "transformed");
    return;
  }
  SplatShapes shapes{.scale_count = static_cast<int>(scales.size())};
  std::ranges::copy(scales, shapes.scales);
  if (has_rotation) std::ranges::copy(rotation, shapes.rotation);
  const double scale = std::cbrt(std::fabs(determinant(linear)));
  const bool is_uniform = distance_between(linear / scale, turn) < 1e-7;
  if (!is_uniform && scales.size() > 1)
    return for_each(context, rows.count, StretchSplats{shapes, linear});
  if (!is_uniform) context.warn("round splats cannot be stretched, so only their volume is scaled");
  // A Gaussian is symmetric about its centre, so a reflection does what its negative does.
  const SplatRotation proper = SplatRotation::of(determinant(turn) < 0 ? turn * -1.0 : turn);
  for_each(context, rows.count, TurnSplats{shapes, proper, std::log(scale)});
}

}  // namespace

Buffer<Vec3f> splat_colors(Context& context, const Mesh& mesh) {
  const std::vector<RealColumn> terms = SplatRows{mesh, 0, mesh.positions.size()}.columns("f_dc_");
  if (terms.size() != 3) return {};
  Buffer<Vec3f> colors(context, mesh.positions.size());
  for_each(context, colors.size(), ColorSplats{{terms[0], terms[1], terms[2]}, colors});
  return colors;
}

void transform_splats(Context& context, const Matrix4& matrix, Mesh& mesh, Index first,
                      Index count) {
  const Mat3d linear = linear_part(matrix);
  if (mesh.attributes.empty() || distance_between(linear, Mat3d::diagonal(1)) == 0 ||
      is_singular(matrix))
    return;
  const Mat3d turn = orthogonal_factor(linear);
  transform_shapes(context, linear, turn, {mesh, first, count});
  turn_harmonics(context, turn, {mesh, first, count});
}

}  // namespace trilume
