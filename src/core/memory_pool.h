#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "trilume/core/context.h"

#include "core/cpu/per_process.h"

namespace trilume::detail {

/// A device's memory, with the accounts of what one context holds. Buffers share ownership of it,
/// and may be freed on any thread.
class MemoryPool {
 public:
  MemoryPool(Device device, std::size_t limit) : device_(device), limit_(limit) {}
  MemoryPool(const MemoryPool&) = delete;
  MemoryPool& operator=(const MemoryPool&) = delete;
  virtual ~MemoryPool() = default;

  /// Returns a block that is aligned to at least 64 bytes. Throws OutOfMemory.
  void* allocate(std::size_t bytes);
  void deallocate(void* block, std::size_t bytes) noexcept;
  /// These count bytes that are held elsewhere against the limit. The first throws OutOfMemory.
  void reserve(std::size_t bytes);
  void release(std::size_t bytes) noexcept;
  /// Makes this pool, which must be unused, reserve all that it counts in another too.
  void count_against(std::shared_ptr<MemoryPool> parent) { parent_ = std::move(parent); }
  /// Gives freed blocks back to the system.
  void release_cached();
  /// The context is ending: its stream must not be used again, and caching is of no more use.
  void detach() noexcept;

  std::size_t limit() const { return limit_; }
  /// What the limit leaves, after blocks and reservations.
  std::size_t bytes_left() const;
  /// This counts only blocks.
  MemoryUsage usage() const;
  void reset_peak();

 protected:
  // These run under the pool's lock.
  /// Returns null when the device has too little memory.
  virtual void* try_allocate(std::size_t bytes) = 0;
  virtual void give_back(void* block, std::size_t bytes) noexcept = 0;
  virtual void trim() noexcept = 0;

  Device device() const { return device_; }
  bool detached() const { return detached_; }
  std::size_t bytes_in_use() const { return usage_.current_bytes; }

 private:
  void count(std::size_t bytes);
  std::string describe_refusal(std::size_t bytes, std::size_t in_use) const;

  PerProcess<std::mutex> mutex_;
  Device device_;
  std::size_t limit_;
  /// The bytes of blocks and of reservations.
  std::atomic<std::size_t> counted_ = 0;
  std::shared_ptr<MemoryPool> parent_;
  MemoryUsage usage_;
  bool detached_ = false;
};

/// A `limit` of 0 means the memory that this process may use.
std::shared_ptr<MemoryPool> make_cpu_pool(std::size_t limit);

}  // namespace trilume::detail
