#include "core/memory_pool.h"

#include <algorithm>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/text.h"

namespace trilume::detail {

void* MemoryPool::allocate(std::size_t bytes) {
  const std::scoped_lock lock(mutex_.get());
  const bool within_limit = bytes <= limit_ - usage_.current_bytes;
  void* block = within_limit ? try_allocate(bytes) : nullptr;
  if (block == nullptr && within_limit) {
    trim();
    block = try_allocate(bytes);
  }
  if (block == nullptr) {
    throw OutOfMemory(
        fmt::format("out of memory on {}: cannot add {} to the {} in use{}", device_.name(),
                    describe_bytes(bytes), describe_bytes(usage_.current_bytes),
                    within_limit ? "" : fmt::format(" (the limit is {})", describe_bytes(limit_))));
  }
  usage_.current_bytes += bytes;
  usage_.peak_bytes = std::max(usage_.peak_bytes, usage_.current_bytes);
  return block;
}

void MemoryPool::deallocate(void* block, std::size_t bytes) noexcept {
  const std::scoped_lock lock(mutex_.get());
  usage_.current_bytes -= bytes;
  give_back(block, bytes);
}

void MemoryPool::release_cached() {
  const std::scoped_lock lock(mutex_.get());
  trim();
}

void MemoryPool::detach() noexcept {
  const std::scoped_lock lock(mutex_.get());
  trim();
  detached_ = true;
}

MemoryUsage MemoryPool::usage() const {
  const std::scoped_lock lock(mutex_.get());
  return usage_;
}

void MemoryPool::reset_peak() {
  const std::scoped_lock lock(mutex_.get());
  usage_.peak_bytes = usage_.current_bytes;
}

}  // namespace trilume::detail
