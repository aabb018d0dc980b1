#include "core/parallel/primitives.h"

#include "core/parallel/parallel.h"
#include "core/parallel/primitives_kernels.h"

namespace trilume {

void fill_words(Context& context, Span<std::uint32_t> words, std::uint32_t value) {
  for_each(context, words.size(), FillWords{words, value});
}

void look_up(Context& context, Span<const std::uint32_t> table, Span<std::uint32_t> indices) {
  for_each(context, indices.size(), LookUp{table, indices});
}

void fill_sequence(Context& context, Span<std::uint32_t> values) {
  for_each(context, values.size(), FillSequence{values});
}

Index sum_counts(Context& context, Span<const std::uint32_t> counts) {
  return reduce(context, counts.size(), SumCounts{counts});
}

std::uint32_t exclusive_sum(Context& context, View<std::uint32_t> values) {
  if (values.empty()) return 0;
  return dispatch(context, [&](auto on) { return exclusive_sum(on, values); });
}

}  // namespace trilume
