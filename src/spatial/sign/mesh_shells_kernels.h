#pragma once

#include "core/parallel/kernel.h"
#include "spatial/sign/mesh_shells.h"

namespace trilume {

struct SpreadPatchWeights {
  Span<const std::uint32_t> patches;
  Span<const std::int8_t> of_patches;
  Span<std::int8_t> weights;

  TRILUME_HD void operator()(Index i) const { weights[i] = of_patches[patches[i]]; }
};
TRILUME_KERNEL(SpreadPatchWeights);

struct TestRimPoints {
  static constexpr int block_size = 128;
  static constexpr Index grain = 128;
  ShellsView shells;
  Span<const Vec3f> points;
  Span<std::uint8_t> inside;

  TRILUME_HD void operator()(Index i) const { inside[i] = shells.contains(points[i]) ? 1 : 0; }
};
TRILUME_KERNEL(TestRimPoints);

}  // namespace trilume
