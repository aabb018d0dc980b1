#pragma once

#include <memory>

#include "trilume/core/context.h"

#include "core/backend.h"
#include "core/cpu_threads.h"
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
  CpuThreads threads;
  /// Null when the stream is the caller's.
  std::shared_ptr<CUstream_st> own_stream;
  CUstream_st* stream = nullptr;
  std::shared_ptr<MemoryPool> pool;
  /// Made on first use.
  std::shared_ptr<StagingRing> staging;
  WarningCallback on_warning;
  ProgressCallback on_progress;
};

}  // namespace trilume::detail
