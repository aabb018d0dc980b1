#pragma once

#include <vector>

#include "core/parallel/parallel.h"

namespace trilume::softbody {

/// Points from `begin`, which is a multiple of `most`.
struct Run {
  static constexpr Index most = 128;
  Index begin;
  Index end;
};

/// On the CPU, calls `work(run)` for runs that cover `count` points.
template <class Kernel, class Work>
void for_each_run(Context& context, Index count, const Work& work) {
  const Index grain = divide_up(trilume::detail::grain_of<Kernel>, Run::most);
  parallel_for(context, divide_up(count, Run::most), grain, [&](Index first, Index last) {
    with_best_instructions([&] {
      const Work local = work;
      for (Index k = first; k < last; ++k)
        local(Run{k * Run::most, minimum((k + 1) * Run::most, count)});
    });
  });
}

/// Combines what `work(run)` gives, in order.
template <class Terms, class Work>
typename Terms::Value sum_runs(Context& context, Index count, const Work& work) {
  using Value = typename Terms::Value;
  std::vector<Value> sums(divide_up(count, Run::most));
  for_each_run<Terms>(context, count, [&](Run run) { sums[run.begin / Run::most] = work(run); });
  Value total{};
  for (const Value& sum : sums) total = Terms::combine(total, sum);
  return total;
}

/// `reduce` for sums that round. Their order depends only on the device, not on its threads.
template <class Terms>
typename Terms::Value sum_in_order(Context& context, Index count, const Terms& terms) {
  if (context.device().is_cuda()) return reduce(context, count, terms);
  return sum_runs<Terms>(context, count, [&](Run run) {
    typename Terms::Value sum{};
    for (Index i = run.begin; i < run.end; ++i) sum = Terms::combine(sum, terms(i));
    return sum;
  });
}

}  // namespace trilume::softbody
