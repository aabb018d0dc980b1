#pragma once

// In a chain of short kernels the gaps count. From Hopper on, a kernel can be placed on the GPU
// while the one before it still runs ("programmatic dependent launch").

#include "core/cuda/check.cuh"

namespace trilume {

/// Whether the code that this GPU runs was compiled with the wait below.
bool can_launch_early(Cuda on);

/// This must be the first statement of a kernel for `launch_early`. The compiler may move an
/// `__ldg` ahead of it, so each of those must follow a branch, or take its address from an ordinary
/// load.
__device__ inline void await_predecessor() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

template <class... Parameters, class... Arguments>
void launch_early(Cuda on, void (*kernel)(Parameters...), Index blocks, int block_size,
                  const Arguments&... arguments) {
  if (blocks == 0) return;
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(static_cast<unsigned>(blocks));
  config.blockDim = dim3(static_cast<unsigned>(block_size));
  config.stream = on.stream();
  config.attrs = &early;
  config.numAttrs = can_launch_early(on) ? 1 : 0;
  check_cuda(cudaLaunchKernelEx(&config, kernel, arguments...), "starting a kernel");
}

}  // namespace trilume
