#include "core/cpu/threads.h"

#include <algorithm>

#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include "core/context_state.h"

namespace trilume {

struct CpuThreads::Arena {
  tbb::task_arena tasks;
};

// oneTBB prints a warning when it is asked for more threads than the machine has.
CpuThreads::CpuThreads(int count)
    : arena_(new Arena{tbb::task_arena(std::min(count, tbb::info::default_concurrency()))}),
      count_(count) {}

CpuThreads::~CpuThreads() = default;

void CpuThreads::run(Index count, Index grain, FunctionRef<void(Index, Index)> work) {
  if (count <= 0) return;
  if (count <= grain || count_ == 1) {
    work(0, count);
    return;
  }
  arena_->tasks.execute([&] {
    tbb::parallel_for(
        tbb::blocked_range<Index>(0, count, static_cast<std::size_t>(grain)),
        [&](const tbb::blocked_range<Index>& range) { work(range.begin(), range.end()); });
  });
}

void parallel_for(Context& context, Index count, Index grain,
                  FunctionRef<void(Index, Index)> work) {
  context.state().threads.run(count, grain, work);
}

}  // namespace trilume
