#pragma once

#include "trilume/ar/calibration.h"

#include "core/camera/distortion.h"

namespace trilume::ar {

template <class Real = double>
Distortion<Real> distortion_of(const Calibration& camera) {
  return Distortion<Real>::of(camera.pinhole(), camera.distortion,
                              camera.lens == LensModel::fisheye, camera.skew);
}

}  // namespace trilume::ar
