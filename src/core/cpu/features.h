#pragma once

// Run-time choice of instructions: the library is built for any x86-64 (or other) CPU, and hot
// loops are compiled a second time for the AVX2 and FMA that nearly every machine has.

#if defined(__x86_64__) && !defined(__CUDACC__)
#define TRILUME_HAS_AVX2_PATH 1
#define TRILUME_AVX2 __attribute__((target("avx2,fma,bmi,bmi2,popcnt")))
#else
#define TRILUME_HAS_AVX2_PATH 0
#endif

namespace trilume {

#if TRILUME_HAS_AVX2_PATH
inline bool cpu_has_avx2() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
         __builtin_cpu_supports("bmi2");
}

namespace detail {
template <class Work>
TRILUME_AVX2 __attribute__((flatten)) void run_with_avx2(const Work& work) {
  work();
}
}  // namespace detail
#endif

/// Runs `work()`, and all that it inlines, with the best instructions of this CPU. Results are the
/// same either way, because the compiler never fuses or reorders floating-point operations.
template <class Work>
void with_best_instructions(const Work& work) {
#if TRILUME_HAS_AVX2_PATH && !(defined(__AVX2__) && defined(__FMA__))  // or one copy serves
  if (cpu_has_avx2()) {
    detail::run_with_avx2(work);
    return;
  }
#endif
  work();
}

}  // namespace trilume
