#pragma once

#include "core/parallel/atomic.h"
#include "core/parallel/kernel.h"

namespace trilume {

struct CountVisits {
  Span<std::uint32_t> visits;

  TRILUME_HD void operator()(Index i) const { atomic_add(visits[i], 1); }
};
TRILUME_KERNEL(CountVisits);

struct SumOfIndices {
  using Value = Index;

  TRILUME_HD Value operator()(Index i) const { return i; }
  TRILUME_HD static Value combine(Value a, Value b) { return a + b; }
};
TRILUME_REDUCTION(SumOfIndices);

}  // namespace trilume
