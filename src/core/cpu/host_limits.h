#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

namespace trilume {

// The limits of a container or a batch job are read from /proc and /sys under `root`.

/// The machine's memory, or this process's limit if that is less.
std::size_t host_memory_bytes(const std::filesystem::path& root = "/");
/// How many CPUs' worth of time this process may use; infinity when it has no quota.
double cpu_quota(const std::filesystem::path& root = "/");

/// Counts the CPUs in the calling thread's affinity mask.
int allowed_cpus();

std::string cpu_model();

}  // namespace trilume
