#include "core/memory_pool.h"

#include <algorithm>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/text.h"

namespace trilume::detail {

std::string MemoryPool::describe_refusal(std::size_t bytes, std::size_t in_use) const {
  return fmt::format("out of memory on {}: cannot add {} to the {} in use", device_.name(),
                     describe_bytes(bytes), describe_bytes(in_use));
}

void MemoryPool::count(std::size_t bytes) {
  std::size_t before = counted_;
  do {
    if (bytes > limit_ - before) {
      throw OutOfMemory(fmt::format("{} (the limit is {})", describe_refusal(bytes, before),
                                    describe_bytes(limit_)));
    }
  } while (!counted_.compare_exchange_weak(before, before + bytes));
  try {
    if (parent_) parent_->reserve(bytes);
  } catch (const OutOfMemory&) {
    counted_ -= bytes;
    throw;
  }
}

void MemoryPool::reserve(std::size_t bytes) {
  count(bytes);
  // Freed blocks that are kept for reuse are not counted, so they make way when room is short.
  if (device_.is_cpu() && counted_ > limit_ / 2) release_cached();
}

void MemoryPool::release(std::size_t bytes) noexcept {
  counted_ -= bytes;
  if (parent_) parent_->release(bytes);
}

std::size_t MemoryPool::bytes_left() const {
  return std::min(limit_ - counted_, parent_ ? parent_->bytes_left() : limit_);
}

void* MemoryPool::allocate(std::size_t bytes) {
  count(bytes);
  const std::scoped_lock lock(mutex_.get());
  void* block = nullptr;
  try {
    block = try_allocate(bytes);
    if (block == nullptr) {
      trim();
      block = try_allocate(bytes);
    }
    if (block == nullptr) throw OutOfMemory(describe_refusal(bytes, usage_.current_bytes));
  } catch (...) {
    release(bytes);
    throw;
  }
  usage_.current_bytes += bytes;
  usage_.peak_bytes = std::max(usage_.peak_bytes, usage_.current_bytes);
  return block;
}

void MemoryPool::deallocate(void* block, std::size_t bytes) noexcept {
  const std::scoped_lock lock(mutex_.get());
  usage_.current_bytes -= bytes;
  give_back(block, bytes);
  release(bytes);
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
