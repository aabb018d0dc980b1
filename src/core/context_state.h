#pragma once

#include <memory>
#include <optional>

#include "trilume/core/context.h"

#include "core/backend.h"
#include "core/cpu/threads.h"
#include "core/memory_pool.h"

namespace trilume {
class StagingRing;
}

namespace trilume::detail {

struct ContextState {
  explicit ContextState(ContextOptions options);
  ContextState(const ContextState&) = delete;
  ContextState& operator=(const ContextState&) = delete;
  ~ContextState();

  Device device;
  int threads;
  std::shared_ptr<ThreadArena> arena;
  /// This is null when the stream is the caller's.
  std::shared_ptr<CUstream_st> own_stream;
  CUstream_st* stream = nullptr;
  std::shared_ptr<MemoryPool> pool;
  /// These three are made on first use. The mailbox is pinned memory for a few bytes from the GPU.
  std::shared_ptr<StagingRing> staging;
  std::shared_ptr<std::byte> mailbox;
  std::optional<bool> launches_early;
  WarningCallback on_warning;
  ProgressCallback on_progress;
};

}  // namespace trilume::detail
