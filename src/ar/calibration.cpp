#include "trilume/ar/calibration.h"

#include <algorithm>

#include "trilume/ar/options.h"

#include "core/require.h"

namespace trilume::ar {
namespace {

void require_fisheye_coefficients(std::span<const double> coefficients, std::string_view name) {
  const auto is_zero = [](double value) { return value == 0; };
  require(coefficients.size() >= 4 && std::ranges::all_of(coefficients.subspan(4), is_zero),
          "{} must have 4 numbers for a fisheye lens: k1, k2, k3 and k4", name);
}

}  // namespace

CameraMatrix Calibration::intrinsics() const { return {{{fx, skew, cx}, {0, fy, cy}, {0, 0, 1}}}; }

void Calibration::set_intrinsics(const CameraMatrix& k) {
  require(k[1][0] == 0 && k[2] == intrinsics()[2],
          "Calibration: K must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], with or without skew");
  *this = {width, height, k[0][0], k[1][1], k[0][2], k[1][2], distortion, lens, k[0][1]};
}

void Calibration::set_distortion(std::span<const double> coefficients, std::string_view name) {
  const std::size_t count = coefficients.size();
  if (lens == LensModel::fisheye) require_fisheye_coefficients(coefficients, name);
  require(count == 4 || count == 5 || count == 8 || count == 12 || count == 14,
          "{} must have 4, 5, 8, 12 or 14 numbers, not {}", name, count);
  require(count < 14 || (coefficients[12] == 0 && coefficients[13] == 0),
          "a tilted sensor is not supported: the last two of the 14 numbers must be 0");
  distortion = {};
  std::copy_n(coefficients.begin(), std::min(count, distortion.size()), distortion.begin());
}

void validate(const Calibration& calibration) {
  const auto& [width, height, fx, fy, cx, cy, distortion, lens, skew] = calibration;
  require((width > 0 && height > 0) || (width == 0 && height == 0),
          "calibration: the width and height must both be positive or both 0, not {}x{}", width,
          height);
  require(fx >= 1 && fx <= 1e7 && fy >= 1 && fy <= 1e7,
          "calibration: fx and fy must be from 1 to 1e7 pixels, not {} and {}", fx, fy);
  require(std::fabs(cx) <= 1e7 && std::fabs(cy) <= 1e7,
          "calibration: cx and cy must be within 1e7 pixels, not {} and {}", cx, cy);
  require(std::fabs(skew) <= fx / 10, "calibration: the skew must be within a tenth of fx, not {}",
          skew);
  for (const double value : distortion)
    require(std::fabs(value) <= 1e6, "calibration: the distortion holds {}", value);
  const std::string fault = range_fault(lens, {.name = "lens"});
  require(fault.empty(), "calibration: {}", fault);
  if (lens == LensModel::fisheye)
    require_fisheye_coefficients(distortion, "calibration: the distortion");
}

}  // namespace trilume::ar
