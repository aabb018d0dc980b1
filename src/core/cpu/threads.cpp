#include "core/cpu/threads.h"

#include <algorithm>

#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include "core/context_state.h"

namespace trilume {

struct ThreadArena {
  explicit ThreadArena(int threads) : tasks(threads) {}

  tbb::task_arena tasks;
};

std::shared_ptr<ThreadArena> make_thread_arena(int threads) {
  // oneTBB prints a warning when it is asked for more threads than the machine has.
  return std::make_shared<ThreadArena>(std::min(threads, tbb::info::default_concurrency()));
}

void parallel_for(Context& context, Index count, Index grain,
                  FunctionRef<void(Index, Index)> work) {
  if (count <= 0) return;
  if (count <= grain || context.threads() == 1) return work(0, count);
  context.state().arena->tasks.execute([&] {
    tbb::parallel_for(
        tbb::blocked_range<Index>(0, count, static_cast<std::size_t>(grain)),
        [&](const tbb::blocked_range<Index>& range) { work(range.begin(), range.end()); });
  });
}

}  // namespace trilume
