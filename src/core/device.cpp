#include "trilume/core/device.h"

#include <charconv>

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
    const int count = count_cuda_devices(list.cuda_problem);
    for (int i = 0; i < count; ++i) list.devices.push_back(describe_cuda_device(i));
  } else {
    list.cuda_problem = "this build has no CUDA back end; install the CUDA toolkit and rebuild";
  }
  return list;
}

Device best_device() {
  if constexpr (cuda_built) {
    std::string problem;
    const int count = count_cuda_devices(problem);
    for (int i = 0; i < count; ++i) {
      if (cuda_device_problem(i).empty()) return Device::cuda(i);
    }
  }
  return Device::cpu();
}

Device best_device(double cpu_seconds) {
  constexpr double cuda_start_seconds = 0.35;
  return cpu_seconds < cuda_start_seconds ? Device::cpu() : best_device();
}

}  // namespace trilume
