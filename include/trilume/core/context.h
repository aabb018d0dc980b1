#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "trilume/core/device.h"

namespace trilume {

namespace detail {
struct ContextState;
}

struct Progress {
  /// What is being done, such as "reading" or "rendering".
  std::string_view stage;
  /// How much of the stage is done, from 0 to 1.
  double fraction = 0;
};

/// Callbacks run on the thread that called the library. This one returns false to stop the work,
/// which then throws `Cancelled`.
using ProgressCallback = std::function<bool(const Progress&)>;

struct ContextOptions {
  Device device;
  /// CPU threads for kernels and for reading files; 0 means `available_threads()`.
  int threads = 0;
  /// The most bytes that this context may hold at once, in its buffers and in what it reads from
  /// files on the host. With a GPU, the device and the host may each hold this much. 0 means the
  /// memory that each has.
  std::size_t memory_limit = 0;
  /// A `cudaStream_t` to queue work on, which must outlive the context. Without one the context
  /// makes its own.
  std::optional<void*> stream;
  /// Without one, warnings go to standard error.
  WarningCallback on_warning;
  ProgressCallback on_progress;
};

struct MemoryUsage {
  std::size_t current_bytes = 0;
  std::size_t peak_bytes = 0;
};

/// A device, with the stream, threads and memory pool that work on it.
///
/// On a GPU, calls queue their work in order and may return before it ends; whatever hands a
/// result to the host waits for it. Use a context from one thread at a time, and synchronize it
/// before another context reads its buffers.
class Context {
 public:
  /// Makes a context on the CPU.
  Context();
  /// Throws DeviceError when the device is missing; there is no fall-back.
  explicit Context(Device device);
  explicit Context(ContextOptions options);
  Context(Context&& other) noexcept;
  Context& operator=(Context&& other) noexcept;
  ~Context();

  Device device() const;
  int threads() const;
  /// The `cudaStream_t` that work is queued on; null on the CPU.
  void* stream() const;

  /// Waits for all queued work.
  void synchronize();

  /// The bytes held by buffers from this context.
  MemoryUsage memory_usage() const;
  void reset_peak_memory();
  /// Hands back to the system the freed memory that the pool keeps for reuse.
  void release_cached_memory();

  void on_warning(WarningCallback callback);
  void on_progress(ProgressCallback callback);
  void warn(const std::string& message) const;
  /// Throws `Cancelled` when the callback asks for it.
  void report_progress(std::string_view stage, double fraction) const;

  /// For the library's own use.
  detail::ContextState& state() const { return *state_; }

 private:
  std::unique_ptr<detail::ContextState> state_;
};

}  // namespace trilume
