#pragma once

#include "trilume/core/context.h"
#include "trilume/core/portable.h"

#include "core/function_ref.h"

namespace trilume {

/// Calls `work(begin, end)` on ranges that cover [0, count), on the context's CPU threads whatever
/// its device. Ranges are not split below about `grain` items. Calls may nest, and an exception
/// reaches the caller. One thread may be given all the ranges, so none may wait for another.
void parallel_for(Context& context, Index count, Index grain,
                  FunctionRef<void(Index begin, Index end)> work);

}  // namespace trilume
