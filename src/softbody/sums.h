#pragma once

#include <vector>

#include "core/parallel.h"

namespace trilume::softbody {

/// `reduce` for sums that round. Their order depends only on the device, not on its threads.
template <class Terms>
typename Terms::Value sum_in_order(Context& context, Index count, const Terms& terms) {
  using Value = typename Terms::Value;
  if (context.device().is_cuda()) return reduce(context, count, terms);
  constexpr Index run = 256;
  std::vector<Value> sums(divide_up(count, run));
  const Index grain = divide_up(trilume::detail::grain_of<Terms>, run);
  parallel_for(context, std::ssize(sums), grain, [&](Index begin, Index end) {
    with_best_instructions([&] {
      const Terms local = terms;
      for (Index k = begin; k < end; ++k) {
        Value sum{};
        for (Index i = k * run; i < minimum((k + 1) * run, count); ++i)
          sum = Terms::combine(sum, local(i));
        sums[k] = sum;
      }
    });
  });
  Value total{};
  for (const Value& sum : sums) total = Terms::combine(total, sum);
  return total;
}

}  // namespace trilume::softbody
