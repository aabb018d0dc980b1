#include "core/cpu/host_limits.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <set>
#include <thread>
#include <vector>

#include <sched.h>
#include <unistd.h>

#include "trilume/core/device.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;

/// The folders of this process's control groups and of their ancestors: those of version 2, and
/// those of one controller of version 1. A container mounts its own group at the top.
std::vector<fs::path> control_groups(const fs::path& root, const std::string& controller) {
  const fs::path top = root / "sys/fs/cgroup";
  std::vector<fs::path> folders{top, top / controller};
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, group; std::getline(groups, id, ':') &&
                                           std::getline(groups, controllers, ':') &&
                                           std::getline(groups, group);) {
    if (!controllers.empty() &&
        (',' + controllers + ',').find(',' + controller + ',') == std::string::npos)
      continue;
    // Red Hat's kernel lists "cpuacct,cpu" for the folder "cpu,cpuacct", which "cpu" links to.
    for (const std::string& mount : std::set{controllers, controllers.empty() ? "" : controller}) {
      folders.push_back(top / mount);
      for (const auto& name : fs::path(group).relative_path())
        folders.push_back(folders.back() / name);
    }
  }
  return folders;
}

}  // namespace

std::size_t host_memory_bytes(const fs::path& root) {
  std::size_t bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  for (const auto& folder : control_groups(root, "memory")) {
    for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
      std::size_t limit = 0;
      if (std::ifstream(folder / name) >> limit) bytes = std::min(bytes, limit);
    }
  }
  return bytes;
}

int allowed_cpus() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof(allowed), &allowed) == 0
             ? CPU_COUNT(&allowed)
             : std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

double cpu_quota(const fs::path& root) {
  double cpus = INFINITY;
  for (const auto& folder : control_groups(root, "cpu")) {
    double quota = 0;
    double period = 0;
    const bool is_set = std::ifstream(folder / "cpu.max") >> quota >> period ||
                        (std::ifstream(folder / "cpu.cfs_quota_us") >> quota &&
                         std::ifstream(folder / "cpu.cfs_period_us") >> period);
    if (is_set && quota > 0 && period > 0) cpus = std::min(cpus, quota / period);
  }
  return cpus;
}

int available_threads() {
  return static_cast<int>(std::min<double>(allowed_cpus(), std::ceil(cpu_quota())));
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
