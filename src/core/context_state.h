#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "trilume/core/context.h"

#include "core/backend.h"
#include "core/cpu/threads.h"
#include "core/memory_pool.h"

namespace trilume {

class StagingRing;

/// While it lives, one of a context's callbacks is `filter(earlier callback, argument)`.
template <class Callback>
class CallbackFilter {
 public:
  template <class Filter>
  CallbackFilter(Callback& callback, Filter filter)
      : callback_(callback), earlier_(std::move(callback)) {
    callback = [this, filter = std::move(filter)](const auto& argument) mutable {
      return filter(earlier_, argument);
    };
  }
  CallbackFilter(const CallbackFilter&) = delete;
  CallbackFilter& operator=(const CallbackFilter&) = delete;
  ~CallbackFilter() { callback_ = std::move(earlier_); }

 private:
  Callback& callback_;
  Callback earlier_;
};

}  // namespace trilume

namespace trilume::detail {

struct ContextState {
  explicit ContextState(ContextOptions options);
  ContextState(const ContextState&) = delete;
  ContextState& operator=(const ContextState&) = delete;
  ~ContextState();

  Device device;
  int threads;
  /// This is null when the stream is the caller's.
  std::shared_ptr<CUstream_st> own_stream;
  CUstream_st* stream = nullptr;
  std::shared_ptr<MemoryPool> pool;
  /// This counts what is reserved on the host. On the CPU it is `pool`.
  std::shared_ptr<MemoryPool> host_pool;
  /// These three are made on first use. The mailbox is pinned memory for a few bytes from the GPU.
  std::shared_ptr<StagingRing> staging;
  std::shared_ptr<std::byte> mailbox;
  std::optional<bool> launches_early;
  /// This is never empty.
  WarningCallback on_warning;
  ProgressCallback on_progress;
};

}  // namespace trilume::detail
