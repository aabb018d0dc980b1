#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iostream>
#include <string>

#include <fmt/format.h>
#include <unistd.h>

#include "trilume/core/context.h"

namespace trilume::cli {

/// One line on standard error, shown only on a terminal and only for work that takes a while.
/// After a second of one stage, it also estimates the time left.
class ProgressBar {
 public:
  void show(const Progress& progress) {
    constexpr int width = 30;
    if (progress.stage != stage_ || progress.fraction < last_fraction_) {
      stage_ = progress.stage;
      stage_start_ = Clock::now();
      first_fraction_ = progress.fraction;
    }
    last_fraction_ = progress.fraction;
    if (Clock::now() < next_drawing_ || isatty(STDERR_FILENO) == 0) return;
    next_drawing_ = Clock::now() + std::chrono::milliseconds(100);
    const std::string filled(std::clamp(static_cast<int>(progress.fraction * width), 0, width),
                             '#');
    std::cerr << fmt::format("\r{:<10} [{:<{}}] {:3.0f}%{}\033[K", progress.stage, filled, width,
                             100 * progress.fraction, time_left(progress.fraction));
    visible_ = true;
  }

  void clear() {
    if (visible_) std::cerr << "\r\033[K";
    visible_ = false;
  }

 private:
  using Clock = std::chrono::steady_clock;

  /// Gives empty text while it is too early to estimate.
  std::string time_left(double fraction) const {
    const double spent = std::chrono::duration<double>(Clock::now() - stage_start_).count();
    if (spent < 1 || fraction <= first_fraction_ || fraction >= 1) return "";
    const double seconds = std::ceil(spent * (1 - fraction) / (fraction - first_fraction_));
    if (seconds < 100) return fmt::format("  about {:.0f} s left", seconds);
    if (seconds < 6000) return fmt::format("  about {:.0f} min left", seconds / 60);
    return fmt::format("  about {:.1f} h left", seconds / 3600);
  }

  std::string stage_;
  Clock::time_point stage_start_;
  double first_fraction_ = 0;
  double last_fraction_ = 0;
  Clock::time_point next_drawing_ = Clock::now() + std::chrono::milliseconds(300);
  bool visible_ = false;
};

}  // namespace trilume::cli
