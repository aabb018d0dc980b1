#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace trilume {

/// Where data lives and work runs: the CPU, or one CUDA GPU.
class Device {
 public:
  /// The default device is the CPU.
  constexpr Device() = default;

  static constexpr Device cpu() { return {}; }
  /// Throws ArgumentError for a negative index. Whether the GPU exists is checked by `Context`.
  static Device cuda(int index = 0);
  /// Reads "cpu", "cuda" or "cuda:N". Throws ArgumentError.
  static Device parse(std::string_view name);

  constexpr bool is_cpu() const { return cuda_index_ < 0; }
  constexpr bool is_cuda() const { return cuda_index_ >= 0; }
  /// The CUDA ordinal; 0 for the CPU.
  constexpr int index() const { return is_cuda() ? cuda_index_ : 0; }
  /// Returns "cpu" or "cuda:N".
  std::string name() const;

  constexpr bool operator==(const Device&) const = default;

 private:
  int cuda_index_ = -1;
};

struct DeviceInfo {
  Device device;
  std::string model;
  std::size_t memory_bytes = 0;
  /// CPU threads that this process may use, or the GPU's multiprocessors.
  int processors = 0;
  /// The GPU's compute capability, such as "9.0"; empty for the CPU.
  std::string compute_capability;
  /// Why this build cannot run on the device; empty when it can.
  std::string problem;
};

struct DeviceList {
  /// The CPU comes first, and then every GPU.
  std::vector<DeviceInfo> devices;
  /// Whether this build has the CUDA back end.
  bool cuda_built = false;
  /// Why no GPU is listed; empty when one is.
  std::string cuda_problem;
};

/// Looks for devices. A missing driver or GPU is reported in the result, never thrown.
DeviceList list_devices();

/// Takes a warning. Where an empty one is given, warnings go to standard error.
using WarningCallback = std::function<void(const std::string& message)>;

/// The first usable GPU, or else the CPU. The first call in a process that passes over a GPU warns
/// of the cause, with its remedy.
Device best_device(const WarningCallback& on_warning = {});

/// Returns the device that finishes a job soonest in a process that has not started CUDA. That is
/// the CPU when the job's estimated `cpu_seconds` are fewer than the start would take, and
/// otherwise `best_device()`.
Device best_device(double cpu_seconds, const WarningCallback& on_warning = {});

/// How many CPU threads this process may use, given its affinity mask and its container's quota.
int available_threads();

}  // namespace trilume
