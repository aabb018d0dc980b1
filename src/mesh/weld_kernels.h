#pragma once

#include <cstddef>

#include "core/parallel/kernel.h"

namespace trilume {

/// Compacts values of any type, keeping those of the positions that are the first of their value.
struct KeepFirsts {
  Span<const std::uint32_t> firsts;
  Span<const std::uint32_t> ranks;
  const std::byte* values;
  std::byte* kept;
  Index value_bytes;

  TRILUME_HD void operator()(Index i) const {
    if (firsts[i] == i)
      memcpy(kept + ranks[i] * value_bytes, values + i * value_bytes, value_bytes);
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
