#include <algorithm>
#include <string>

#include <unistd.h>

#include "trilume/core/error.h"

#include "core/context_state.h"
#include "core/cuda/check.cuh"
#include "core/cuda/early_launch.cuh"

namespace trilume {
namespace {

std::string cuda_version(int encoded) {
  return std::to_string(encoded / 1000) + "." + std::to_string(encoded % 1000 / 10);
}

int device_attribute(cudaDeviceAttr attribute, int index) {
  int value = 0;
  check_cuda(cudaDeviceGetAttribute(&value, attribute, index), "asking about a GPU");
  return value;
}

/// Returns the compute capability as one number, such as 90 for 9.0.
int architecture(int index) {
  return 10 * device_attribute(cudaDevAttrComputeCapabilityMajor, index) +
         device_attribute(cudaDevAttrComputeCapabilityMinor, index);
}

std::string describe_missing_gpu(cudaError_t status) {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
    return "no NVIDIA driver is installed";
  }
  if (status == cudaErrorInsufficientDriver) {
    return "the NVIDIA driver supports CUDA " + cuda_version(driver) +
           ", and this build needs CUDA " + cuda_version(CUDART_VERSION);
  }
  if (status == cudaErrorNoDevice || status == cudaSuccess) {
    return "the NVIDIA driver shows no GPU (is CUDA_VISIBLE_DEVICES hiding it?)";
  }
  if (status == cudaErrorInitializationError) {
    return "CUDA cannot start, as in any process forked from one that had started it; start "
           "workers with \"spawn\", or use the CPU in them";
  }
  return std::string("CUDA cannot start: ") + cudaGetErrorString(status);
}

/// All kernels are compiled for the same GPUs, so this one speaks for them.
__global__ void sample_kernel() {}

}  // namespace

void check_cuda(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // clears the error, so that it does not surface in an unrelated call
  if (status == cudaErrorMemoryAllocation) {
    throw OutOfMemory(std::string("out of memory on the GPU while ") + action);
  }
  throw DeviceError(std::string("CUDA failed while ") + action + ": " + cudaGetErrorString(status));
}

CudaScope::CudaScope(Device device) {
  int current = 0;
  check_cuda(cudaGetDevice(&current), "selecting the GPU");
  if (current == device.index()) return;
  check_cuda(cudaSetDevice(device.index()), "selecting the GPU");
  previous_ = current;
}

CudaScope::~CudaScope() {
  if (previous_ >= 0) cudaSetDevice(previous_);
}

int Cuda::multiprocessors() const {
  return device_attribute(cudaDevAttrMultiProcessorCount, context.device().index());
}

int count_cuda_devices(std::string& problem) {
  int count = 0;
  cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess && count > 0) {
    // A forked child inherits the count, but cannot use the GPUs.
    static const pid_t starter = getpid();
    if (getpid() == starter) return count;
    status = cudaErrorInitializationError;
  }
  cudaGetLastError();
  problem = describe_missing_gpu(status);
  return 0;
}

std::string cuda_device_problem(int index) {
  const int oldest_built = std::min({__CUDA_ARCH_LIST__}) / 10;
  const int needed = architecture(index);
  if (needed < oldest_built) {
    return "this build has no code for sm_" + std::to_string(needed) +
           "; rebuild with CUDAARCHS=" + std::to_string(needed);
  }
  if (device_attribute(cudaDevAttrMemoryPoolsSupported, index) == 0) {
    return "its driver has no stream-ordered memory pools";
  }
  return {};
}

DeviceInfo describe_cuda_device(int index) {
  cudaDeviceProp properties{};
  check_cuda(cudaGetDeviceProperties(&properties, index), "asking about a GPU");
  return {.device = Device::cuda(index),
          .model = properties.name,
          .memory_bytes = properties.totalGlobalMem,
          .processors = properties.multiProcessorCount,
          .compute_capability =
              std::to_string(properties.major) + "." + std::to_string(properties.minor),
          .problem = cuda_device_problem(index)};
}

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
