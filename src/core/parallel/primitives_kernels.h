#pragma once

#include "core/parallel/kernel.h"

namespace trilume {

struct FillWords {
  static constexpr Index grain = 1 << 16;
  Span<std::uint32_t> words;
  std::uint32_t value;

  TRILUME_HD void operator()(Index i) const { words[i] = value; }
};
TRILUME_KERNEL(FillWords);

struct FillSequence {
  static constexpr Index grain = 1 << 16;
  Span<std::uint32_t> values;

  TRILUME_HD void operator()(Index i) const { values[i] = static_cast<std::uint32_t>(i); }
};
TRILUME_KERNEL(FillSequence);

struct LookUp {
  Span<const std::uint32_t> table;
  Span<std::uint32_t> indices;

  TRILUME_HD void operator()(Index i) const { indices[i] = table[indices[i]]; }
};
TRILUME_KERNEL(LookUp);

struct SumCounts {
  Span<const std::uint32_t> counts;

  TRILUME_HD Index operator()(Index i) const { return counts[i]; }
};
TRILUME_REDUCTION(SumCounts);

}  // namespace trilume
