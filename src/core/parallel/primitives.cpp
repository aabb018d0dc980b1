#include "core/parallel/primitives.h"

#include "core/parallel/parallel.h"
#include "core/parallel/primitives_backends.h"
#include "core/parallel/primitives_kernels.h"

namespace trilume {
namespace {

template <class Key>
void sort_any_pairs(Context& context, Buffer<Key>& keys, Buffer<std::uint32_t>& values,
                    int key_bits) {
  assert(keys.size() == values.size() && keys.size() <= Index{UINT32_MAX});
  if (keys.size() < 2 || key_bits == 0) return;
  dispatch(context, [&](auto on) { sort_pairs(on, keys, values, key_bits); });
}

}  // namespace

void fill_words(Context& context, Span<std::uint32_t> words, std::uint32_t value) {
  for_each(context, words.size(), FillWords{words, value});
}

void look_up(Context& context, Span<const std::uint32_t> table, Span<std::uint32_t> indices) {
  for_each(context, indices.size(), LookUp{table, indices});
}

void fill_sequence(Context& context, Span<std::uint32_t> values) {
  for_each(context, values.size(), FillSequence{values});
}

std::uint32_t exclusive_sum(Context& context, View<std::uint32_t> values) {
  if (values.empty()) return 0;
  return dispatch(context, [&](auto on) { return exclusive_sum(on, values); });
}

void sort_pairs(Context& context, Buffer<std::uint32_t>& keys, Buffer<std::uint32_t>& values,
                int key_bits) {
  sort_any_pairs(context, keys, values, key_bits);
}

void sort_pairs(Context& context, Buffer<std::uint64_t>& keys, Buffer<std::uint32_t>& values,
                int key_bits) {
  sort_any_pairs(context, keys, values, key_bits);
}

}  // namespace trilume
