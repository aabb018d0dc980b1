#pragma once

#include <chrono>

#include "trilume/core/context.h"

namespace trilume::cli {

/// One line on standard error, shown only on a terminal and only for work that takes a while.
class ProgressBar {
 public:
  void show(const Progress& progress);
  void clear();

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point next_drawing_ = Clock::now() + std::chrono::milliseconds(300);
  bool visible_ = false;
};

}  // namespace trilume::cli
