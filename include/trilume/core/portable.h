#pragma once

#include <cstdint>

/// Marks a function that both the CPU and the GPU can run.
#ifdef __CUDACC__
#define TRILUME_HD __host__ __device__
#else
#define TRILUME_HD
#endif

namespace trilume {

/// The type of counts and of indices into arrays.
using Index = std::int64_t;

}  // namespace trilume
