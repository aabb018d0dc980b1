#include "io/text/float32_watch.h"

#include "core/parallel/primitives.h"

namespace trilume {

Float32Watch::Float32Watch(Context& context)
    : context_(&context), storage_(context, 1), flag_(storage_.data()) {
  fill_words(context, storage_, 0);
}

WindowPlan Float32Watch::plan(const InputFile& file, Index window_bytes, Index start) const {
  constexpr Index trial_bytes = 1 << 14;
  WindowPlan result = plan_windows(file, window_bytes, start);
  if (is_on()) split_first_window(file, trial_bytes, result);
  return result;
}

void Float32Watch::check() const {
  if (is_on() && read_element(*context_, storage_, 0) != 0) throw NeedsFloat64();
}

}  // namespace trilume
