#include "core/cpu/host_limits.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <thread>
#include <vector>

#include <sched.h>
#include <unistd.h>

#include "trilume/core/device.h"

namespace trilume {
namespace {

/// The folders of this process's control group (version 2) and of its ancestors.
std::vector<std::filesystem::path> control_groups() {
  std::vector<std::filesystem::path> folders{"/sys/fs/cgroup"};
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    for (const auto& name : std::filesystem::path(line.substr(4))) {
      folders.push_back(folders.back() / name);
    }
  }
  return folders;
}

}  // namespace

std::size_t host_memory_bytes() {
  std::size_t bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  const auto apply_limit = [&](const std::filesystem::path& file) {
    std::size_t limit = 0;
    if (std::ifstream(file) >> limit) bytes = std::min(bytes, limit);
  };
  for (const auto& folder : control_groups()) apply_limit(folder / "memory.max");
  apply_limit("/sys/fs/cgroup/memory/memory.limit_in_bytes");
  return bytes;
}

int available_threads() {
  cpu_set_t allowed;
  double threads = sched_getaffinity(0, sizeof(allowed), &allowed) == 0
                       ? CPU_COUNT(&allowed)
                       : static_cast<int>(std::thread::hardware_concurrency());
  for (const auto& folder : control_groups()) {
    double quota = 0;
    double period = 0;
    if (std::ifstream(folder / "cpu.max") >> quota >> period && period > 0) {
      threads = std::min(threads, std::ceil(quota / period));
    }
  }
  return std::max(1, static_cast<int>(threads));
}

std::string cpu_model() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

}  // namespace trilume
