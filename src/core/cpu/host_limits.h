#pragma once

#include <cstddef>
#include <string>

namespace trilume {

/// The machine's memory, or the limit of this process's container or batch job if that is less.
std::size_t host_memory_bytes();

std::string cpu_model();

}  // namespace trilume
