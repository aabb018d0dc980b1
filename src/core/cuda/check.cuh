#pragma once

// What `.cu` files share: checked calls, checked launches and small device functions.

#include <memory>

#include <cuda_runtime.h>

#include "trilume/core/error.h"
#include "trilume/core/portable.h"

#include "core/backend.h"

namespace trilume {

constexpr unsigned whole_warp = 0xFFFFFFFFU;

/// Throws OutOfMemory or DeviceError unless `status` is success. `action` goes in the message, and
/// is a phrase such as "copying memory".
void check_cuda(cudaError_t status, const char* action);

/// Runs `call` on a GPU, for a destructor. A failure is dropped: it comes from an earlier fault,
/// from a fork, or from CUDA having shut down at exit, and a destructor can do nothing about those.
template <class Call>
void clean_up_on(Device device, const Call& call) noexcept {
  try {
    const CudaScope scope(device);
    if (call() != cudaSuccess) cudaGetLastError();
  } catch (const Error&) {
    return;
  }
}

/// Takes ownership of a stream, an event or pinned memory, which `destroy` ends.
template <class T, class Handle>
std::shared_ptr<T> own_on(Device device, T* handle, cudaError_t (*destroy)(Handle)) {
  return {handle, [=](T* last) { clean_up_on(device, [=] { return destroy(last); }); }};
}

/// Queues a kernel on the context's stream. Nothing happens when there are no blocks.
template <class... Parameters, class... Arguments>
void launch(Cuda on, void (*kernel)(Parameters...), Index blocks, int block_size,
            const Arguments&... arguments) {
  if (blocks == 0) return;
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(static_cast<unsigned>(blocks));
  config.blockDim = dim3(static_cast<unsigned>(block_size));
  config.stream = on.stream();
  check_cuda(cudaLaunchKernelEx(&config, kernel, arguments...), "starting a kernel");
}

__device__ inline Index thread_index() { return Index{blockIdx.x} * blockDim.x + threadIdx.x; }

/// Stores with the evict-first hint, so that a result does not push its sources out of the cache.
template <class T>
__device__ __forceinline__ void store_streaming(T* place, T value) {
#ifdef __CUDA_ARCH__
  __stcs(place, value);
#else
  *place = value;
#endif
}

}  // namespace trilume
