#include "core/cpu/per_process.h"

#include <pthread.h>

namespace trilume {
namespace {

std::uint32_t forks = 0;
[[maybe_unused]] const int fork_handler = pthread_atfork(nullptr, nullptr, [] { ++forks; });

}  // namespace

std::uint32_t fork_depth() { return forks; }

}  // namespace trilume
