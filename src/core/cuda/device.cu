#include <atomic>
#include <string>

#include <dlfcn.h>

#include "trilume/core/error.h"

#include "core/context_state.h"
#include "core/cpu/per_process.h"
#include "core/cuda/check.cuh"
#include "core/cuda/early_launch.cuh"
#include "core/cuda/gpu_code.h"

namespace trilume {
namespace {

constexpr const char* forked_advice =
    "CUDA cannot start, as in any process forked from one that had started it; start workers with "
    "\"spawn\", or use the CPU in them";

/// The `fork_depth` of the process that started CUDA, or -1. Its children must not call CUDA at
/// all, since they may have inherited its locks.
std::atomic<std::int64_t> starter_depth = -1;

bool was_forked_from_starter() {
  const std::int64_t depth = starter_depth;
  return depth >= 0 && depth != fork_depth();
}

/// The driver's cuCtxGetCurrent and cuCtxSetCurrent. The runtime has neither, and its
/// `cudaSetDevice` cannot put back "no context": it would start one.
struct CurrentContext {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY);
  int (*get)(CUctx_st**) = reinterpret_cast<decltype(get)>(dlsym(driver, "cuCtxGetCurrent"));
  int (*set)(CUctx_st*) = reinterpret_cast<decltype(set)>(dlsym(driver, "cuCtxSetCurrent"));
};

const CurrentContext& current_context() {
  static const CurrentContext functions;
  return functions;
}

int driver_version() {
  int version = 0;
  return cudaDriverGetVersion(&version) == cudaSuccess ? version : 0;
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

GpuCount no_gpu(cudaError_t status) {
  const int driver = driver_version();
  if (driver == 0 || status == cudaErrorStubLibrary) return {0, "no NVIDIA driver is installed"};
  if (status == cudaErrorInsufficientDriver)
    return {0, describe_old_driver(driver, CUDART_VERSION), true};
  if (status == cudaErrorNoDevice || status == cudaSuccess)
    return {0, "the NVIDIA driver shows no GPU (is CUDA_VISIBLE_DEVICES hiding it?)"};
  if (status == cudaErrorInitializationError) return {0, forked_advice};
  return {0,
          std::string("CUDA cannot start: ") + cudaGetErrorString(status) +
              "; see that nvidia-smi works, and restart after updating the driver",
          true};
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
  if (was_forked_from_starter())
    throw DeviceError("cannot use " + device.name() + ": " + forked_advice);
  int current = -1;
  if (current_context().get(&previous_) == 0 && previous_ != nullptr)
    check_cuda(cudaGetDevice(&current), "selecting the GPU");
  if (current == device.index()) return;
  check_cuda(cudaSetDevice(device.index()), "selecting the GPU");
  has_switched_ = true;
}

CudaScope::~CudaScope() {
  if (has_switched_) current_context().set(previous_);
}

int Cuda::multiprocessors() const {
  return device_attribute(cudaDevAttrMultiProcessorCount, context.device().index());
}

GpuCount count_cuda_devices() {
  if (was_forked_from_starter()) return {0, forked_advice};
  starter_depth = fork_depth();
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess && count > 0) return {count};
  cudaGetLastError();
  GpuCount none = no_gpu(status);
  starter_depth = -1;
  return none;
}

std::string cuda_device_problem(int index) {
  std::string problem =
      missing_code({TRILUME_GPU_CODE, architecture(index), driver_version(), CUDART_VERSION});
  if (!problem.empty()) return problem;
  if (device_attribute(cudaDevAttrMemoryPoolsSupported, index) == 0)
    return "its driver has no stream-ordered memory pools; update the driver, or on a virtual GPU "
           "turn on unified memory";
  if (device_attribute(cudaDevAttrComputeMode, index) == cudaComputeModeProhibited)
    return "its compute mode is \"prohibited\"; nvidia-smi -c DEFAULT allows it";
  return {};
}

std::string claim_exclusive_device(int index) {
  if (device_attribute(cudaDevAttrComputeMode, index) != cudaComputeModeExclusiveProcess) return {};
  try {
    const CudaScope scope(Device::cuda(index));
    return {};
  } catch (const Error&) {
    return "it serves one process at a time, and another has it";
  }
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
