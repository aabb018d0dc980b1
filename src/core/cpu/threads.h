#pragma once

#include <memory>

#include "trilume/core/context.h"
#include "trilume/core/portable.h"

#include "core/function_ref.h"

namespace trilume {

/// A context's share of the CPU. oneTBB stays behind this class, so only one file compiles it.
class CpuThreads {
 public:
  explicit CpuThreads(int count);
  ~CpuThreads();

  int count() const { return count_; }
  void run(Index count, Index grain, FunctionRef<void(Index, Index)> work);

 private:
  struct Arena;
  std::unique_ptr<Arena> arena_;
  int count_;
};

/// Calls `work(begin, end)` on ranges that cover [0, count), on the context's CPU threads whatever
/// its device. Ranges are not split below about `grain` items. Calls may nest, and an exception
/// reaches the caller.
void parallel_for(Context& context, Index count, Index grain,
                  FunctionRef<void(Index begin, Index end)> work);

}  // namespace trilume
