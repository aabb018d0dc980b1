#include "core/parallel/batches.h"

#include <algorithm>
#include <chrono>

namespace trilume {

void in_batches(Context& context, std::string_view stage, Index count, Index row_length,
                FunctionRef<void(Index first, Index count)> work) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds short_batch{60};
  constexpr Index max_items = 1 << 25;
  Index wanted = context.device().is_cuda() ? max_items : Index{8192} * context.threads();
  for (Index first = 0; first < count;) {
    const Clock::time_point start = Clock::now();
    const Index size =
        std::min(std::max<Index>(1, wanted / row_length) * row_length, count - first);
    work(first, size);
    if (size == count) return;
    first += size;
    context.synchronize();
    context.report_progress(stage, static_cast<double>(first) / static_cast<double>(count));
    if (Clock::now() - start < short_batch) wanted = std::min(4 * wanted, max_items);
  }
}

}  // namespace trilume
