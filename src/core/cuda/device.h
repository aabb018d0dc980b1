#pragma once

// Finding GPUs. Defined only in a build with CUDA.

#include <string>

#include "trilume/core/device.h"

namespace trilume {

/// Returns 0, and sets `problem`, when there is no GPU or no working driver.
int count_cuda_devices(std::string& problem);

/// Why this build cannot run on a GPU that exists; empty when it can.
std::string cuda_device_problem(int index);

DeviceInfo describe_cuda_device(int index);

}  // namespace trilume
