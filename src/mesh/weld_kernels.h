#pragma once

#include "core/kernel.h"

namespace trilume {

struct KeepFirsts {
  Span<const std::uint32_t> firsts;
  Span<const std::uint32_t> ranks;
  Span<const Vec3f> values;
  Span<Vec3f> kept;

  TRILUME_HD void operator()(Index i) const {
    if (firsts[i] == i) kept[ranks[i]] = values[i];
  }
};
TRILUME_KERNEL(KeepFirsts);

struct RenumberPositions {
  Span<const std::uint32_t> firsts;
  Span<const std::uint32_t> ranks;
  Span<std::int32_t> indices;

  TRILUME_HD void operator()(Index i) const {
    indices[i] = static_cast<std::int32_t>(ranks[firsts[indices[i]]]);
  }
};
TRILUME_KERNEL(RenumberPositions);

}  // namespace trilume
