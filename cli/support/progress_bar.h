#pragma once

#include <chrono>
#include <string>

#include "trilume/core/context.h"

namespace trilume::cli {

/// One line on standard error, shown only on a terminal and only for work that takes a while.
/// After a second of one stage, it also estimates the time left.
class ProgressBar {
 public:
  void show(const Progress& progress);
  void clear();

 private:
  using Clock = std::chrono::steady_clock;

  /// Gives empty text while it is too early to estimate.
  std::string time_left(double fraction) const;

  std::string stage_;
  Clock::time_point stage_start_;
  double first_fraction_ = 0;
  double last_fraction_ = 0;
  Clock::time_point next_drawing_ = Clock::now() + std::chrono::milliseconds(300);
  bool visible_ = false;
};

}  // namespace trilume::cli
