#pragma once

#include <string>

#include "trilume/core/context.h"

struct CUctx_st;
struct CUstream_st;

namespace trilume {

constexpr bool cuda_built = TRILUME_WITH_CUDA;

/// Tags that select between hand-written schedules for the two back ends.
struct Cpu {
  Context& context;
};
struct Cuda {
  Context& context;

  CUstream_st* stream() const { return static_cast<CUstream_st*>(context.stream()); }
  int multiprocessors() const;
};

/// Makes a GPU the calling thread's current one, and then puts back the CUDA context that was
/// current, or none. Every CUDA call needs one, or it may start a context on GPU 0. Throws
/// DeviceError, also in a process that was forked after CUDA had started.
class CudaScope {
 public:
  explicit CudaScope(Device device);
  CudaScope(const CudaScope&) = delete;
  CudaScope& operator=(const CudaScope&) = delete;
  ~CudaScope();

 private:
  CUctx_st* previous_ = nullptr;
  bool has_switched_ = false;
};

struct GpuCount {
  int count = 0;
  /// Why the count is 0.
  std::string problem;
  /// Whether there is a driver that does not work, where otherwise there is simply no GPU.
  bool is_fault = false;
};

/// Returns the callback or, if that is empty, one that prints to standard error.
WarningCallback or_standard_error(WarningCallback callback);

// These find GPUs, and are defined only in a build with CUDA.

GpuCount count_cuda_devices();

/// Why this build cannot run on a GPU that exists; empty when it can.
std::string cuda_device_problem(int index);

/// Why a GPU that serves one process at a time cannot be had; empty when it has been taken for this
/// one, or is not of that kind.
std::string claim_exclusive_device(int index);

DeviceInfo describe_cuda_device(int index);

/// Calls `work(Cpu)` or `work(Cuda)`. With a generic lambda, a build without CUDA needs no
/// definition of the CUDA overloads:
///
///     dispatch(context, [&](auto on) { count_lines(on, text); });
template <class Work>
decltype(auto) dispatch(Context& context, const Work& work) {
  if constexpr (cuda_built) {
    if (context.device().is_cuda()) {
      const CudaScope scope(context.device());
      return work(Cuda{context});
    }
  }
  return work(Cpu{context});
}

}  // namespace trilume
