#pragma once

// Parallel building blocks, on CUB and the thread pool. Arrays are on the context's device.

#include <cassert>
#include <cstdint>
#include <cstring>
#include <vector>

#include "trilume/core/buffer.h"

#include "core/backend.h"
#include "core/cuda/queue.h"
#include "core/span.h"

namespace trilume {

// The two schedules behind the scan and the sort below. No array is empty, and a key is a
// `uint32_t` or a `uint64_t`.
std::uint32_t exclusive_sum(Cpu on, View<std::uint32_t> values);
std::uint32_t exclusive_sum(Cuda on, View<std::uint32_t> values);

template <class Key>
void sort_pairs(Cpu on, Buffer<Key>& keys, Buffer<std::uint32_t>& values, int key_bits);
template <class Key>
void sort_pairs(Cuda on, Buffer<Key>& keys, Buffer<std::uint32_t>& values, int key_bits);

/// Sets every 32-bit word.
void fill_words(Context& context, Span<std::uint32_t> words, std::uint32_t value);

/// Sets every 32-bit field of every element to `field`, such as 0, -1 or 1.0f.
template <class T, class Field>
void fill_fields(Context& context, View<T> values, Field field) {
  static_assert(sizeof(Field) == 4 && alignof(T) >= 4);
  std::uint32_t word = 0;
  std::memcpy(&word, &field, sizeof(word));
  fill_words(context,
             {reinterpret_cast<std::uint32_t*>(values.data()), Index(values.size_bytes() / 4)},
             word);
}

/// Writes 0, 1, 2, ...
void fill_sequence(Context& context, Span<std::uint32_t> values);

/// A gather in place: replaces each index by the element of `table` that it names.
void look_up(Context& context, Span<const std::uint32_t> table, Span<std::uint32_t> indices);

/// Adds up counts, without wrapping at 2^32.
Index sum_counts(Context& context, Span<const std::uint32_t> counts);

/// An exclusive prefix sum (scan): replaces each value by the sum of those before it, and returns
/// the sum of all, modulo 2^32.
std::uint32_t exclusive_sum(Context& context, View<std::uint32_t> values);

/// A stable radix sort of keys below 2^`key_bits`, with their values. Either buffer may be
/// replaced by another.
template <class Key>
void sort_pairs(Context& context, Buffer<Key>& keys, Buffer<std::uint32_t>& values,
                int key_bits = 8 * sizeof(Key)) {
  assert(keys.size() == values.size() && keys.size() <= Index{UINT32_MAX});
  if (keys.size() < 2 || key_bits == 0) return;
  dispatch(context, [&](auto on) { sort_pairs(on, keys, values, key_bits); });
}

/// Reads one element of a `Buffer` or `View`, once queued work has ended.
template <class Array, class T = typename Array::Element>
T read_element(Context& context, const Array& array, Index i) {
  T value{};
  copy(context, View<const T>(array).subview(i, 1), View<T>(&value, 1, Device::cpu()));
  return value;
}

/// Does `to_device` for a few values, without waiting for earlier work. The driver has taken its
/// own copy of pageable host memory by the time the call returns.
template <class T>
Buffer<T> queue_upload(Context& context, const std::vector<T>& values) {
  Buffer<T> buffer(context, std::ssize(values));
  dispatch(context, [&]<class On>(On on) {
    if constexpr (std::is_same_v<On, Cuda>) {
      queue_copy(on, values.data(), buffer.data(), buffer.size_bytes());
    } else {
      copy(context, host_view(values), buffer.view());
    }
  });
  return buffer;
}

}  // namespace trilume
