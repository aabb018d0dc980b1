#pragma once

#include <string>

#include "trilume/core/context.h"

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

/// Makes a GPU the calling thread's current one, and puts the previous one back.
class CudaScope {
 public:
  explicit CudaScope(Device device);
  CudaScope(const CudaScope&) = delete;
  CudaScope& operator=(const CudaScope&) = delete;
  ~CudaScope();

 private:
  int previous_ = -1;
};

// These three find GPUs, and are defined only in a build with CUDA.

/// Returns 0, and sets `problem`, when there is no GPU or no working driver.
int count_cuda_devices(std::string& problem);

/// Why this build cannot run on a GPU that exists; empty when it can.
std::string cuda_device_problem(int index);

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
