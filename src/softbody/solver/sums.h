#pragma once

#include <vector>

#include "core/parallel/parallel.h"

namespace trilume::softbody {

/// A range of points for one CPU task. `begin` is a multiple of `most`.
struct Chunk {
  static constexpr Index most = 128;
  Index begin;
  Index end;
};

/// On the CPU, calls `work(chunk)` for chunks that cover `count` points.
template <class Kernel, class Work>
void for_each_chunk(Context& context, Index count, const Work& work) {
  const Index grain = divide_up(trilume::detail::grain_of<Kernel>, Chunk::most);
  parallel_for(context, divide_up(count, Chunk::most), grain, [&](Index first, Index last) {
    with_best_instructions([&] {
      const Work local = work;
      for (Index k = first; k < last; ++k)
        local(Chunk{k * Chunk::most, minimum((k + 1) * Chunk::most, count)});
    });
  });
}

/// Combines what `work(chunk)` returns, in order.
template <class Terms, class Work>
ValueOf<Terms> sum_chunks(Context& context, Index count, const Work& work) {
  using Value = ValueOf<Terms>;
  std::vector<Value> sums(divide_up(count, Chunk::most));
  for_each_chunk<Terms>(context, count,
                        [&](Chunk chunk) { sums[chunk.begin / Chunk::most] = work(chunk); });
  Value total{};
  for (const Value& sum : sums) total = combine<Terms>(total, sum);
  return total;
}

/// This is `reduce` for floating-point sums. Their order depends only on the device, not on its
/// threads.
template <class Terms>
ValueOf<Terms> sum_in_order(Context& context, Index count, const Terms& terms) {
  if (context.device().is_cuda()) return reduce(context, count, terms);
  return sum_chunks<Terms>(context, count, [&](Chunk chunk) {
    ValueOf<Terms> sum{};
    for (Index i = chunk.begin; i < chunk.end; ++i) sum = combine<Terms>(sum, terms(i));
    return sum;
  });
}

}  // namespace trilume::softbody
