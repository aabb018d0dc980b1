#pragma once

// Relaxed atomics on plain `uint32_t` and `uint64_t` memory, for kernel bodies. Each returns the
// value that it found. Floating-point atomics are left out on purpose: their sums depend on order.

#include <cstdint>
#include <type_traits>

#include "core/math/bits.h"

namespace trilume {

template <class T>
concept AtomicWord = std::is_same_v<T, std::uint32_t> || std::is_same_v<T, std::uint64_t>;

namespace detail {
/// The type that CUDA's atomic functions are overloaded on.
template <class T>
using CudaWord = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;
}  // namespace detail

template <AtomicWord T>
TRILUME_INLINE T atomic_read(const T& word) {
#ifdef __CUDA_ARCH__
  return *static_cast<const volatile T*>(&word);
#else
  return __atomic_load_n(&word, __ATOMIC_RELAXED);
#endif
}

template <AtomicWord T>
TRILUME_INLINE T atomic_add(T& word, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  return atomicAdd(reinterpret_cast<detail::CudaWord<T>*>(&word), value);
#else
  return __atomic_fetch_add(&word, value, __ATOMIC_RELAXED);
#endif
}

/// A warp-aggregated `atomic_add` of an `amount` below 32, for a counter that all threads share. A
/// warp adds once, so neighbouring threads also get neighbouring ranges.
TRILUME_INLINE std::uint32_t atomic_reserve(std::uint32_t& counter, std::uint32_t amount) {
#ifdef __CUDA_ARCH__
  const unsigned lanes = __activemask();
  const unsigned lanes_before = lanes & ((1U << (threadIdx.x % 32)) - 1);
  std::uint32_t before = 0;
  std::uint32_t total = 0;
  for (int bit = 0; bit < 5; ++bit) {
    const unsigned having = __ballot_sync(lanes, (amount >> bit) & 1U);
    before += __popc(having & lanes_before) << bit;
    total += __popc(having) << bit;
  }
  const std::uint32_t first = lanes_before == 0 && total > 0 ? atomicAdd(&counter, total) : 0;
  return __shfl_sync(lanes, first, lowest_bit(lanes)) + before;
#else
  return amount == 0 ? 0 : atomic_add(counter, amount);
#endif
}

/// It reads first, to avoid contention, as `atomic_min` does.
TRILUME_INLINE void atomic_or(std::uint32_t& word, std::uint32_t bits) {
  if ((bits & ~atomic_read(word)) == 0) return;
#ifdef __CUDA_ARCH__
  atomicOr(&word, bits);
#else
  __atomic_fetch_or(&word, bits, __ATOMIC_RELAXED);
#endif
}

/// Stores `desired` if the word holds `expected`.
template <AtomicWord T>
TRILUME_INLINE T atomic_compare_swap(T& word, std::type_identity_t<T> expected,
                                     std::type_identity_t<T> desired) {
#ifdef __CUDA_ARCH__
  return atomicCAS(reinterpret_cast<detail::CudaWord<T>*>(&word), expected, desired);
#else
  __atomic_compare_exchange_n(&word, &expected, desired, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
#endif
}

/// It reads first, so that millions of calls that change nothing do not contend for one word.
template <AtomicWord T>
TRILUME_INLINE T atomic_min(T& word, std::type_identity_t<T> value) {
  T seen = atomic_read(word);
#ifdef __CUDA_ARCH__
  if (value < seen) seen = atomicMin(reinterpret_cast<detail::CudaWord<T>*>(&word), value);
#else
  while (value < seen && !__atomic_compare_exchange_n(&word, &seen, value, true, __ATOMIC_RELAXED,
                                                      __ATOMIC_RELAXED)) {
  }
#endif
  return seen;
}

template <AtomicWord T>
TRILUME_INLINE T atomic_max(T& word, std::type_identity_t<T> value) {
  T seen = atomic_read(word);
#ifdef __CUDA_ARCH__
  if (value > seen) seen = atomicMax(reinterpret_cast<detail::CudaWord<T>*>(&word), value);
#else
  while (value > seen && !__atomic_compare_exchange_n(&word, &seen, value, true, __ATOMIC_RELAXED,
                                                      __ATOMIC_RELAXED)) {
  }
#endif
  return seen;
}

}  // namespace trilume
