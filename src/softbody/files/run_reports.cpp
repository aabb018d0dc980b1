#include "softbody/files/run_reports.h"

#include <algorithm>
#include <utility>

#include "core/context_state.h"

namespace trilume::softbody {

RunReports::RunReports(Context& context)
    : context_(context),
      on_progress_(std::exchange(context.state().on_progress,
                                 [this](const Progress& progress) { return report(progress); })),
      on_warning_(std::exchange(context.state().on_warning,
                                [this](const std::string& message) { warn(message); })) {}

RunReports::~RunReports() {
  context_.on_progress(std::move(on_progress_));
  context_.on_warning(std::move(on_warning_));
}

void RunReports::begin_advance(double from, double to) {
  from_ = from;
  to_ = to;
  is_writing_ = false;
}

void RunReports::begin_output() {
  from_ = to_;
  is_writing_ = true;
  earlier_warnings_.merge(frame_warnings_);
  frame_warnings_.clear();
}

bool RunReports::report(const Progress& progress) {
  if (!on_progress_ || !can_cancel_) return true;
  const double share = progress.stage == "simulating" ? progress.fraction : 0;
  done_ = std::max(done_, std::min(from_ + (to_ - from_) * share, to_));
  return on_progress_({"simulating", done_});
}

void RunReports::warn(const std::string& message) {
  if (is_writing_) {
    std::string words = message;
    std::erase_if(words, [](char c) { return c >= '0' && c <= '9'; });
    if (earlier_warnings_.contains(words)) return;
    frame_warnings_.insert(std::move(words));
  }
  if (on_warning_) on_warning_(message);
}

}  // namespace trilume::softbody
