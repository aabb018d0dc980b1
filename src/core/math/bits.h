#pragma once

// Bit tricks that both devices run, each with its own instructions.

#include <cstdint>
#include <cstring>

#include "trilume/core/portable.h"

/// The first marks the small functions of a kernel's inner loop, and the second its rare slow
/// paths.
#ifdef __CUDACC__
#define TRILUME_INLINE __host__ __device__ __forceinline__
#define TRILUME_NOINLINE __host__ __device__ inline __attribute__((noinline))
#else
#define TRILUME_INLINE inline __attribute__((always_inline))
#define TRILUME_NOINLINE inline __attribute__((noinline))
#endif

/// Put the first before a loop of fixed length whose arrays must stay in GPU registers, and the
/// second before a loop whose body is too large to repeat.
#ifdef __CUDA_ARCH__
#define TRILUME_UNROLL _Pragma("unroll")
#define TRILUME_NO_UNROLL _Pragma("unroll 1")
#else
#define TRILUME_UNROLL
#define TRILUME_NO_UNROLL
#endif

namespace trilume {

#ifdef __CUDA_ARCH__
constexpr bool compiled_for_gpu = true;
#else
constexpr bool compiled_for_gpu = false;
#endif

template <class To, class From>
TRILUME_INLINE To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), static_cast<const void*>(&from), sizeof(To));
  return to;
}

TRILUME_INLINE int count_bits(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  return __builtin_popcount(bits);
#endif
}

/// The position of the lowest set bit; there must be one.
TRILUME_INLINE int lowest_bit(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __ffs(static_cast<int>(bits)) - 1;
#else
  return __builtin_ctz(bits);
#endif
}

/// A branchless `condition ? a : b`, for a condition that a CPU would mispredict.
template <class Word>
TRILUME_INLINE Word pick(bool condition, Word a, Word b) {
  return b ^ ((a ^ b) & (Word{0} - condition));
}

/// The finaliser of SplitMix64 (Steele et al. 2014): every input bit affects every output bit.
TRILUME_INLINE std::uint64_t mix_bits(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9ULL;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBULL;
  return bits ^ (bits >> 31);
}

TRILUME_HD constexpr Index divide_up(Index count, Index divisor) {
  return (count + divisor - 1) / divisor;
}

}  // namespace trilume
