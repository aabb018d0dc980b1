#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "core/cpu/threads.h"
#include "core/math/bits.h"
#include "core/parallel/primitives.h"

namespace trilume {
namespace {

constexpr Index block_items = 1 << 16;

/// Calls `work(block, begin, end)` in parallel on fixed blocks of [0, count).
template <class Work>
void for_each_block(Cpu on, Index count, const Work& work) {
  parallel_for(on.context, divide_up(count, block_items), 1, [&](Index first, Index last) {
    for (Index block = first; block < last; ++block) {
      work(block, block * block_items, std::min(count, (block + 1) * block_items));
    }
  });
}

constexpr int digit_bits = 8;
constexpr int digit_values = 1 << digit_bits;
using Histogram = std::array<std::uint32_t, digit_values>;

/// Turns each block's digit counts into the places where its items go. Returns false when all the
/// items share one digit, so that the pass would move nothing.
bool counts_to_offsets(std::vector<Histogram>& histograms, Index count) {
  std::uint32_t offset = 0;
  for (int digit = 0; digit < digit_values; ++digit) {
    const std::uint32_t digit_start = offset;
    for (Histogram& histogram : histograms) offset += std::exchange(histogram[digit], offset);
    if (offset - digit_start == count) return false;
  }
  return true;
}

}  // namespace

std::uint32_t exclusive_sum(Cpu on, View<std::uint32_t> values) {
  std::uint32_t* data = values.data();
  std::vector<std::uint32_t> sums(divide_up(values.size(), block_items) + 1);
  for_each_block(on, values.size(), [&](Index block, Index begin, Index end) {
    sums[block + 1] = std::accumulate(data + begin, data + end, std::uint32_t{0});
  });
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  for_each_block(on, values.size(), [&](Index block, Index begin, Index end) {
    std::uint32_t sum = sums[block];
    for (Index i = begin; i < end; ++i) sum += std::exchange(data[i], sum);
  });
  return sums.back();
}

/// A least-significant-digit (LSD) radix sort, with one histogram for each block of items in each
/// pass.
template <class Key>
void sort_pairs(Cpu on, Buffer<Key>& keys, Buffer<std::uint32_t>& values, int key_bits) {
  const Index count = keys.size();
  Buffer<Key> sorted_keys(on.context, count);
  Buffer<std::uint32_t> sorted_values(on.context, count);
  std::vector<Histogram> histograms(divide_up(count, block_items));

  for (int shift = 0; shift < key_bits; shift += digit_bits) {
    const auto digit = [shift](Key key) { return (key >> shift) % digit_values; };
    const Key* from_keys = keys.data();
    for_each_block(on, count, [&](Index block, Index begin, Index end) {
      Histogram histogram{};
      for (Index i = begin; i < end; ++i) ++histogram[digit(from_keys[i])];
      histograms[block] = histogram;
    });
    if (!counts_to_offsets(histograms, count)) continue;
    for_each_block(on, count, [&](Index block, Index begin, Index end) {
      Histogram offsets = histograms[block];
      const std::uint32_t* from_values = values.data();
      Key* to_keys = sorted_keys.data();
      std::uint32_t* to_values = sorted_values.data();
      for (Index i = begin; i < end; ++i) {
        const std::uint32_t place = offsets[digit(from_keys[i])]++;
        to_keys[place] = from_keys[i];
        to_values[place] = from_values[i];
      }
    });
    std::swap(keys, sorted_keys);
    std::swap(values, sorted_values);
  }
}

template void sort_pairs(Cpu, Buffer<std::uint32_t>&, Buffer<std::uint32_t>&, int);
template void sort_pairs(Cpu, Buffer<std::uint64_t>&, Buffer<std::uint32_t>&, int);

}  // namespace trilume
