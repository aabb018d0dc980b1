#pragma once

// Counts host memory that is not in a buffer against a context's memory limit. Whatever a file can
// make large is reserved before it is allocated.

#include <cstddef>
#include <filesystem>
#include <memory>
#include <utility>
#include <vector>

#include "trilume/core/context.h"
#include "trilume/core/error.h"

namespace trilume {

namespace detail {
class MemoryPool;
}

/// Bytes that count against a limit for as long as this lives. It may outlive its context.
class Reservation {
 public:
  Reservation() = default;
  Reservation(Reservation&& other) noexcept { *this = std::move(other); }
  Reservation& operator=(Reservation&& other) noexcept;
  ~Reservation();

 private:
  friend class HostMemory;

  std::shared_ptr<detail::MemoryPool> pool_;
  std::size_t bytes_ = 0;
};

/// The host memory that a context may use. On the CPU its buffers share it. Any thread may use
/// this, and it may outlive the context.
class HostMemory {
 public:
  explicit HostMemory(const Context& context);
  /// This is for a file that is read before there is a context. A `limit` of 0 means the memory
  /// that this process may use.
  explicit HostMemory(std::size_t limit);

  std::size_t limit() const;

  /// Reserves room for `count` things. The product may be of any size. Throws OutOfMemory.
  [[nodiscard]] Reservation reserve(std::size_t count, std::size_t bytes_each = 1) const;

 private:
  std::shared_ptr<detail::MemoryPool> pool_;
};

/// Reserves memory as a structure grows by small steps.
class GrowingReservation {
 public:
  explicit GrowingReservation(const Context& context) : memory_(context) {}

  /// Throws OutOfMemory.
  void add(std::size_t bytes);

 private:
  HostMemory memory_;
  std::vector<Reservation> steps_;
  std::size_t spare_ = 0;
};

/// Throws the error again, with a file's name, and a line unless that is 0, before its message. An
/// error that names a file already keeps that one.
[[noreturn]] void blame_file(const OutOfMemory& error, const std::filesystem::path& file,
                             Index line = 0);

/// Returns `read()`, and names the file in any OutOfMemory.
template <class Read>
auto on_behalf_of(const std::filesystem::path& file, const Read& read) {
  try {
    return read();
  } catch (const OutOfMemory& error) {
    blame_file(error, file);
  }
}

/// Makes a CPU context for a part of a call on `parent`. Its buffers count as the parent's host
/// memory, and its warnings go to the parent.
Context make_host_context(const Context& parent, int threads = 1);

/// Makes a context on the parent's device for another thread. It may hold one of `shares` equal
/// parts of the parent's limit, which counts what it holds. It drops its warnings.
Context make_worker_context(const Context& parent, int threads, std::size_t shares = 1);

}  // namespace trilume
