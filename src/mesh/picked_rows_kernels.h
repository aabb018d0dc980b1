#pragma once

#include <cstddef>
#include <cstdint>

#include "core/parallel/kernel.h"

namespace trilume {

struct PickRows {
  const std::byte* from;
  Index width;
  Span<const std::uint32_t> rows;
  std::byte* to;

  TRILUME_HD void operator()(Index i) const {
    for (Index k = 0; k < width; ++k) to[i * width + k] = from[rows[i] * width + k];
  }
};
TRILUME_KERNEL(PickRows);

}  // namespace trilume
