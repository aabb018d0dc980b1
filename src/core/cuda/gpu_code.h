#pragma once

#include <string>
#include <string_view>

namespace trilume {

/// What decides whether a GPU can run a build's kernels.
struct GpuCode {
  /// The build's architectures as CMake writes them, such as "75-virtual 80-real 90".
  std::string_view built;
  /// The GPU's compute capability as one number, such as 90 for 9.0.
  int architecture = 0;
  /// The CUDA versions of the driver and of the build, such as 12080 for 12.8.
  int driver_version = 0;
  int build_version = 0;
};

/// Says why the GPU cannot run the kernels, and what to do about it. It is empty when it can.
std::string missing_code(const GpuCode& gpu);

/// Says that the driver is older than the build needs, and what to do about it.
std::string describe_old_driver(int driver_version, int build_version);

}  // namespace trilume
