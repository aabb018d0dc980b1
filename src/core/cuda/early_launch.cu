#include "core/context_state.h"
#include "core/cuda/early_launch.cuh"

namespace trilume {
namespace {

/// All kernels are compiled for the same GPUs, so this one speaks for them.
__global__ void sample_kernel() {}

}  // namespace

bool can_launch_early(Cuda on) {
  std::optional<bool>& known = on.context.state().launches_early;
  if (!known) {
    cudaFuncAttributes kernel{};
    check_cuda(cudaFuncGetAttributes(&kernel, sample_kernel), "starting a kernel");
    known = kernel.ptxVersion >= 90;
  }
  return *known;
}

}  // namespace trilume
