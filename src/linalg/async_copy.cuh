#pragma once

// Copies from global to shared memory, which are asynchronous (cp.async) from Ampere on.

namespace trilume {

/// Starts a copy of `Floats` values, or fills their place with zeros unless `is_wanted`.
template <int Floats>
__device__ __forceinline__ void start_copy(float* to, const float* from, bool is_wanted) {
#if __CUDA_ARCH__ >= 800
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(to));
  const int bytes = is_wanted ? 4 * Floats : 0;
  if constexpr (Floats == 4) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(address), "l"(from),
                 "r"(bytes));
  } else {
    asm volatile("cp.async.ca.shared.global.L2::128B [%0], [%1], 4, %2;" ::"r"(address), "l"(from),
                 "r"(bytes));
  }
#else
  for (int k = 0; k < Floats; ++k) to[k] = is_wanted ? from[k] : 0;
#endif
}

__device__ __forceinline__ void end_group_of_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;");
#endif
}

/// Waits for the whole block's copies, apart from the last `Groups` groups.
template <int Groups>
__device__ __forceinline__ void wait_for_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(Groups) : "memory");
#endif
  __syncthreads();
}

}  // namespace trilume
