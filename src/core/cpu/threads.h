#pragma once

#include <memory>

#include "trilume/core/context.h"
#include "trilume/core/portable.h"

#include "core/function_ref.h"

namespace trilume {

/// A context's share of the CPU. oneTBB stays behind this type, so only one file compiles it.
struct ThreadArena;
std::shared_ptr<ThreadArena> make_thread_arena(int threads);

/// Calls `work(begin, end)` on ranges that cover [0, count), on the context's CPU threads whatever
/// its device. Ranges are not split below about `grain` items. Calls may nest, and an exception
/// reaches the caller.
void parallel_for(Context& context, Index count, Index grain,
                  FunctionRef<void(Index begin, Index end)> work);

}  // namespace trilume
