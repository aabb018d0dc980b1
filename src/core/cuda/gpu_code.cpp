#include "core/cuda/gpu_code.h"

#include <sstream>

#include <fmt/format.h>

namespace trilume {
namespace {

std::string cuda_version(int encoded) {
  return fmt::format("{}.{}", encoded / 1000, encoded % 1000 / 10);
}

}  // namespace

std::string missing_code(const GpuCode& gpu) {
  bool has_ptx = false;
  std::istringstream entries{std::string(gpu.built)};
  for (std::string entry; entries >> entry;) {
    std::size_t digits = 0;
    const int built = std::stoi(entry, &digits);
    // Machine code runs on later GPUs of its major version, and PTX on all later ones. A suffix
    // narrows both: "a" to one architecture, and "f" to its major version.
    const bool is_of_family = built / 10 == gpu.architecture / 10;
    if (built > gpu.architecture || (entry[digits] == 'a' && built != gpu.architecture) ||
        (entry[digits] == 'f' && !is_of_family))
      continue;
    if (is_of_family && !entry.ends_with("-virtual")) return {};
    has_ptx |= !entry.ends_with("-real");
  }
  const std::string rebuild = fmt::format("rebuild with CUDAARCHS={}", gpu.architecture);
  if (!has_ptx)
    return fmt::format("this build has no code for sm_{}; {}", gpu.architecture, rebuild);
  if (gpu.driver_version >= gpu.build_version) return {};
  return fmt::format(
      "this build has only PTX for sm_{}, which a driver for CUDA {} cannot compile; update the "
      "driver to one for CUDA {}, or {}",
      gpu.architecture, cuda_version(gpu.driver_version), cuda_version(gpu.build_version), rebuild);
}

std::string describe_old_driver(int driver_version, int build_version) {
  return fmt::format(
      "the NVIDIA driver supports CUDA {}, and this build needs CUDA {}; update the driver{}",
      cuda_version(driver_version), cuda_version(build_version),
      driver_version >= 12000
          ? fmt::format(", or rebuild with CUDA {}", cuda_version(driver_version))
          : "");
}

}  // namespace trilume
