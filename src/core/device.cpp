#include "trilume/core/device.h"

#include <atomic>
#include <charconv>
#include <cstdio>

#include "trilume/core/version.h"

#include "core/backend.h"
#include "core/cpu/host_limits.h"
#include "core/require.h"
#include "core/text.h"

namespace trilume {

std::string_view version() { return TRILUME_VERSION; }

Device Device::cuda(int index) {
  require(index >= 0, "device: a GPU's index cannot be {}", index);
  Device device;
  device.cuda_index_ = index;
  return device;
}

Device Device::parse(std::string_view name) {
  if (name == "cpu") return cpu();
  if (name == "cuda") return cuda();
  constexpr std::string_view prefix = "cuda:";
  if (name.starts_with(prefix)) {
    int index = -1;
    const char* end = name.data() + name.size();
    const auto [stop, error] = std::from_chars(name.data() + prefix.size(), end, index);
    if (error == std::errc{} && stop == end && index >= 0) return cuda(index);
  }
  throw ArgumentError(fmt::format("device: {} is not cpu, cuda or cuda:N", excerpt(name)));
}

std::string Device::name() const { return is_cpu() ? "cpu" : fmt::format("cuda:{}", cuda_index_); }

DeviceList list_devices() {
  DeviceList list;
  list.cuda_built = cuda_built;
  list.devices.push_back({.device = Device::cpu(),
                          .model = cpu_model(),
                          .memory_bytes = host_memory_bytes(),
                          .processors = available_threads()});
  if constexpr (cuda_built) {
    const GpuCount gpus = count_cuda_devices();
    list.cuda_problem = gpus.problem;
    for (int i = 0; i < gpus.count; ++i) list.devices.push_back(describe_cuda_device(i));
  } else {
    list.cuda_problem = "this build has no CUDA back end; install the CUDA toolkit and rebuild";
  }
  return list;
}

WarningCallback or_standard_error(WarningCallback callback) {
  if (callback) return callback;
  return [](const std::string& message) {
    std::ignore = std::fputs(fmt::format("trilume: warning: {}\n", message).c_str(), stderr);
  };
}

Device best_device([[maybe_unused]] const WarningCallback& on_warning) {
  Device best;
  if constexpr (cuda_built) {
    const GpuCount gpus = count_cuda_devices();
    std::string passed_over = gpus.is_fault ? "the GPU cannot be used: " + gpus.problem : "";
    for (int i = 0; i < gpus.count && best.is_cpu(); ++i) {
      std::string problem = cuda_device_problem(i);
      if (problem.empty()) problem = claim_exclusive_device(i);
      if (problem.empty()) {
        best = Device::cuda(i);
      } else if (passed_over.empty()) {
        passed_over = fmt::format("cuda:{} cannot be used: {}", i, problem);
      }
    }
    static std::atomic<bool> has_warned = false;
    if (!passed_over.empty() && !has_warned.exchange(true)) {
      or_standard_error(on_warning)(fmt::format(
          "using {}, because {}", best.is_cpu() ? "the CPU" : best.name(), passed_over));
    }
  }
  return best;
}

Device best_device(double cpu_seconds, const WarningCallback& on_warning) {
  constexpr double cuda_start_seconds = 0.35;
  return cpu_seconds < cuda_start_seconds ? Device::cpu() : best_device(on_warning);
}

}  // namespace trilume
