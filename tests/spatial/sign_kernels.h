#pragma once

#include "core/parallel/kernel.h"
#include "spatial/sign/winding.h"

namespace trilume {

template <class SceneView>
struct FindWindingNumbers {
  SceneView scene;
  MomentsView moments;
  float far_radii;
  Span<const Vec3f> points;
  Span<float> numbers;

  TRILUME_HD void operator()(Index i) const {
    numbers[i] = winding_number(scene, moments, points[i], far_radii);
  }
};
TRILUME_KERNEL(FindWindingNumbers<MeshView>);
TRILUME_KERNEL(FindWindingNumbers<InstancesView>);

}  // namespace trilume
