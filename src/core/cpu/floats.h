#pragma once

// SIMD vectors of floats for the CPU's hand-written loops. A loop is written once, over the type
// that `with_floats` gives it, and rounds the same at every width.

#include <cmath>
#include <cstdint>

#include "core/cpu/features.h"
#include "core/math/rounding.h"

#if TRILUME_HAS_AVX2_PATH
#include <immintrin.h>
#define TRILUME_AVX512 \
  __attribute__((target("avx512f,avx512vl,avx512bw,avx512dq,avx2,fma,bmi,bmi2,popcnt")))
#endif

namespace trilume {

template <int Lanes>
struct Floats;

/// The scalar form runs on any CPU, and its comments document the wider forms too.
template <>
struct Floats<1> {
  static constexpr int lanes = 1;
  float v;

  Floats() = default;
  Floats(float value) : v(value) {}
  /// Loads uint8, uint16 or float values, at any alignment.
  template <class T>
  static Floats load(const T* values) {
    return static_cast<float>(*values);
  }
  template <class T>
  void store(T* values) const {
    *values = rounded_to<T>(v);
  }
  static Floats gather(const float* values, const std::int32_t* indices) {
    return values[*indices];
  }
  /// Gathers by permutation, for indices below `Vectors * lanes`, where `Vectors` is 2 or 3. It may
  /// read all of those values.
  template <int Vectors>
  static Floats gather_near(const float* values, const std::int32_t* indices) {
    return values[*indices];
  }
  /// Gathers the byte at (x, y) and the next one, for whole-numbered x and y. It may read two more.
  static void gather_pair(const std::uint8_t* bytes, int pitch, Floats x, Floats y, Floats& first,
                          Floats& second) {
    const std::uint8_t* at = bytes + static_cast<int>(y.v) * pitch + static_cast<int>(x.v);
    first = at[0];
    second = at[1];
  }

  friend Floats operator+(Floats a, Floats b) { return a.v + b.v; }
  friend Floats operator-(Floats a, Floats b) { return a.v - b.v; }
  friend Floats operator*(Floats a, Floats b) { return a.v * b.v; }
  friend Floats fma(Floats a, Floats b, Floats c) { return std::fma(a.v, b.v, c.v); }
  friend Floats minimum(Floats a, Floats b) { return a.v < b.v ? a : b; }
  friend Floats maximum(Floats a, Floats b) { return a.v > b.v ? a : b; }
  friend Floats floor(Floats a) { return std::floor(a.v); }
  friend Floats sqrt(Floats a) { return std::sqrt(a.v); }
  /// Returns a mask with one bit for each lane, set where a < b.
  friend unsigned where_less(Floats a, Floats b) { return a.v < b.v ? 1 : 0; }
  /// Returns `value` where `a` equals `b`, and 0 elsewhere.
  friend Floats where_equal(Floats a, Floats b, Floats value) { return a.v == b.v ? value.v : 0; }
  /// The horizontal sum adds the upper half of the lanes to the lower, until one is left.
  friend float sum(Floats a) { return a.v; }
};

#if TRILUME_HAS_AVX2_PATH

// A user-defined copy constructor makes the ABI pass these in memory, even from callers built
// without AVX.
// NOLINTBEGIN(performance-unnecessary-value-param)

template <>
struct Floats<8> {
  static constexpr int lanes = 8;
  __m256 v;

  Floats() = default;
  TRILUME_AVX2 Floats(__m256 values) : v(values) {}
  TRILUME_AVX2 Floats(float value) : v(_mm256_set1_ps(value)) {}
  TRILUME_AVX2 Floats(const Floats& other) : v(other.v) {}
  Floats& operator=(const Floats&) = default;

  TRILUME_AVX2 static Floats load(const float* values) { return _mm256_loadu_ps(values); }
  TRILUME_AVX2 static Floats load(const std::uint8_t* values) {
    return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadu_si64(values)));
  }
  TRILUME_AVX2 static Floats load(const std::uint16_t* values) {
    return _mm256_cvtepi32_ps(
        _mm256_cvtepu16_epi32(_mm_loadu_si128(reinterpret_cast<const __m128i*>(values))));
  }
  TRILUME_AVX2 void store(float* values) const { _mm256_storeu_ps(values, v); }
  TRILUME_AVX2 void store(std::uint8_t* values) const {
    const __m128i words = words_up_to(255);
    _mm_storeu_si64(values, _mm_packus_epi16(words, words));
  }
  TRILUME_AVX2 void store(std::uint16_t* values) const {
    _mm_storeu_si128(reinterpret_cast<__m128i*>(values), words_up_to(65535));
  }
  TRILUME_AVX2 static Floats gather(const float* values, const std::int32_t* indices) {
    return _mm256_i32gather_ps(values,
                               _mm256_loadu_si256(reinterpret_cast<const __m256i*>(indices)), 4);
  }
  template <int Vectors>
  TRILUME_AVX2 static Floats gather_near(const float* values, const std::int32_t* indices) {
    const __m256i at = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(indices));
    __m256 found = _mm256_permutevar8x32_ps(_mm256_loadu_ps(values), at);
    for (int k = 1; k < Vectors; ++k) {
      found = _mm256_blendv_ps(found, _mm256_permutevar8x32_ps(_mm256_loadu_ps(values + 8 * k), at),
                               _mm256_castsi256_ps(_mm256_slli_epi32(at, 29 - k)));
    }
    return found;
  }
  TRILUME_AVX2 static void gather_pair(const std::uint8_t* bytes, int pitch, Floats x, Floats y,
                                       Floats& first, Floats& second) {
    const __m256i at =
        _mm256_add_epi32(_mm256_mullo_epi32(_mm256_cvttps_epi32(y.v), _mm256_set1_epi32(pitch)),
                         _mm256_cvttps_epi32(x.v));
    const __m256i words = _mm256_i32gather_epi32(reinterpret_cast<const int*>(bytes), at, 1);
    const __m256i mask = _mm256_set1_epi32(255);
    first = _mm256_cvtepi32_ps(_mm256_and_si256(words, mask));
    second = _mm256_cvtepi32_ps(_mm256_and_si256(_mm256_srli_epi32(words, 8), mask));
  }

  TRILUME_AVX2 friend Floats operator+(Floats a, Floats b) { return a.v + b.v; }
  TRILUME_AVX2 friend Floats operator-(Floats a, Floats b) { return a.v - b.v; }
  TRILUME_AVX2 friend Floats operator*(Floats a, Floats b) { return a.v * b.v; }
  TRILUME_AVX2 friend Floats fma(Floats a, Floats b, Floats c) {
    return _mm256_fmadd_ps(a.v, b.v, c.v);
  }
  TRILUME_AVX2 friend Floats minimum(Floats a, Floats b) { return _mm256_min_ps(a.v, b.v); }
  TRILUME_AVX2 friend Floats maximum(Floats a, Floats b) { return _mm256_max_ps(a.v, b.v); }
  TRILUME_AVX2 friend Floats floor(Floats a) { return _mm256_floor_ps(a.v); }
  TRILUME_AVX2 friend Floats sqrt(Floats a) { return _mm256_sqrt_ps(a.v); }
  TRILUME_AVX2 friend unsigned where_less(Floats a, Floats b) {
    return _mm256_movemask_ps(_mm256_cmp_ps(a.v, b.v, _CMP_LT_OQ));
  }
  TRILUME_AVX2 friend Floats where_equal(Floats a, Floats b, Floats value) {
    return _mm256_and_ps(_mm256_cmp_ps(a.v, b.v, _CMP_EQ_OQ), value.v);
  }
  TRILUME_AVX2 friend float sum(Floats a) {
    const __m128 four = _mm256_castps256_ps128(a.v) + _mm256_extractf128_ps(a.v, 1);
    const __m128 two = four + _mm_movehl_ps(four, four);
    return two[0] + two[1];
  }

 private:
  /// Rounds to 16-bit words of at most `most`. NaN and negative values become 0.
  TRILUME_AVX2 __m128i words_up_to(float most) const {
    const __m256i whole = _mm256_cvtps_epi32(_mm256_min_ps(_mm256_set1_ps(most), v));
    return _mm_packus_epi32(_mm256_castsi256_si128(whole), _mm256_extracti128_si256(whole, 1));
  }
};

// GCC 12 takes the undefined vectors in its own AVX-512 header for our mistakes.
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ < 13
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#endif

template <>
struct Floats<16> {
  static constexpr int lanes = 16;
  __m512 v;

  Floats() = default;
  TRILUME_AVX512 Floats(__m512 values) : v(values) {}
  TRILUME_AVX512 Floats(float value) : v(_mm512_set1_ps(value)) {}
  TRILUME_AVX512 Floats(const Floats& other) : v(other.v) {}
  Floats& operator=(const Floats&) = default;

  TRILUME_AVX512 static Floats load(const float* values) { return _mm512_loadu_ps(values); }
  TRILUME_AVX512 static Floats load(const std::uint8_t* values) {
    return _mm512_cvtepi32_ps(
        _mm512_cvtepu8_epi32(_mm_loadu_si128(reinterpret_cast<const __m128i*>(values))));
  }
  TRILUME_AVX512 static Floats load(const std::uint16_t* values) {
    return _mm512_cvtepi32_ps(
        _mm512_cvtepu16_epi32(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(values))));
  }
  TRILUME_AVX512 void store(float* values) const { _mm512_storeu_ps(values, v); }
  TRILUME_AVX512 void store(std::uint8_t* values) const {
    _mm_storeu_si128(reinterpret_cast<__m128i*>(values), _mm512_cvtusepi32_epi8(naturals()));
  }
  TRILUME_AVX512 void store(std::uint16_t* values) const {
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(values), _mm512_cvtusepi32_epi16(naturals()));
  }
  TRILUME_AVX512 static Floats gather(const float* values, const std::int32_t* indices) {
    return _mm512_i32gather_ps(_mm512_loadu_si512(indices), values, 4);
  }
  template <int Vectors>
  TRILUME_AVX512 static Floats gather_near(const float* values, const std::int32_t* indices) {
    const __m512i at = _mm512_loadu_si512(indices);
    const __m512 found =
        _mm512_permutex2var_ps(_mm512_loadu_ps(values), at, _mm512_loadu_ps(values + 16));
    if constexpr (Vectors == 2) return found;
    return _mm512_mask_permutexvar_ps(found, _mm512_test_epi32_mask(at, _mm512_set1_epi32(32)), at,
                                      _mm512_loadu_ps(values + 32));
  }
  TRILUME_AVX512 static void gather_pair(const std::uint8_t* bytes, int pitch, Floats x, Floats y,
                                         Floats& first, Floats& second) {
    const __m512i at =
        _mm512_add_epi32(_mm512_mullo_epi32(_mm512_cvttps_epi32(y.v), _mm512_set1_epi32(pitch)),
                         _mm512_cvttps_epi32(x.v));
    const __m512i words = _mm512_i32gather_epi32(at, bytes, 1);
    const __m512i mask = _mm512_set1_epi32(255);
    first = _mm512_cvtepi32_ps(_mm512_and_si512(words, mask));
    second = _mm512_cvtepi32_ps(_mm512_and_si512(_mm512_srli_epi32(words, 8), mask));
  }

  TRILUME_AVX512 friend Floats operator+(Floats a, Floats b) { return a.v + b.v; }
  TRILUME_AVX512 friend Floats operator-(Floats a, Floats b) { return a.v - b.v; }
  TRILUME_AVX512 friend Floats operator*(Floats a, Floats b) { return a.v * b.v; }
  TRILUME_AVX512 friend Floats fma(Floats a, Floats b, Floats c) {
    return _mm512_fmadd_ps(a.v, b.v, c.v);
  }
  TRILUME_AVX512 friend Floats minimum(Floats a, Floats b) { return _mm512_min_ps(a.v, b.v); }
  TRILUME_AVX512 friend Floats maximum(Floats a, Floats b) { return _mm512_max_ps(a.v, b.v); }
  TRILUME_AVX512 friend Floats floor(Floats a) { return _mm512_floor_ps(a.v); }
  TRILUME_AVX512 friend Floats sqrt(Floats a) { return _mm512_sqrt_ps(a.v); }
  TRILUME_AVX512 friend unsigned where_less(Floats a, Floats b) {
    return _mm512_cmp_ps_mask(a.v, b.v, _CMP_LT_OQ);
  }
  TRILUME_AVX512 friend Floats where_equal(Floats a, Floats b, Floats value) {
    return _mm512_maskz_mov_ps(_mm512_cmp_ps_mask(a.v, b.v, _CMP_EQ_OQ), value.v);
  }
  TRILUME_AVX512 friend float sum(Floats a) {
    return sum(Floats<8>(_mm512_castps512_ps256(a.v) + _mm512_extractf32x8_ps(a.v, 1)));
  }

 private:
  /// Rounds to unsigned integers. NaN becomes 0, and values that are too large saturate.
  TRILUME_AVX512 __m512i naturals() const {
    return _mm512_cvtps_epu32(_mm512_max_ps(v, _mm512_setzero_ps()));
  }
};

// NOLINTEND(performance-unnecessary-value-param)

namespace detail {
template <class Work>
TRILUME_AVX512 __attribute__((flatten)) void run_with_avx512(const Work& work) {
  work();
}
}  // namespace detail

#endif

/// Returns the widest vector, of 16, 8 or 1 lanes, that this CPU has and that TRILUME_LANES in the
/// environment allows.
int float_lanes();

/// Calls `work.operator()<Floats<N>>()`, and compiles all that it inlines for that width.
template <class Work>
void with_floats(const Work& work) {
#if TRILUME_HAS_AVX2_PATH
  if (float_lanes() == 16)
    return detail::run_with_avx512([&] { work.template operator()<Floats<16>>(); });
  if (float_lanes() == 8)
    return detail::run_with_avx2([&] { work.template operator()<Floats<8>>(); });
#endif
  work.template operator()<Floats<1>>();
}

/// Calls `work.operator()<Vector, count>(first)` on blocks of `count` vectors that cover `size`
/// values. The last may overlap the one before it.
template <class Vector, int Count, class Work>
void for_each_block(int size, const Work& work) {
  constexpr int step = Count * Vector::lanes;
  if constexpr (step > 1) {
    if (size < step)
      return for_each_block<std::conditional_t<Count == 1, Floats<1>, Vector>, 1>(size, work);
  }
  for (int first = 0; first < size; first += step)
    work.template operator()<Vector, Count>(first < size - step ? first : size - step);
}

}  // namespace trilume
