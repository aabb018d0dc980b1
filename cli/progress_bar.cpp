#include "progress_bar.h"

#include <algorithm>
#include <iostream>
#include <string>

#include <fmt/format.h>
#include <unistd.h>

namespace trilume::cli {

void ProgressBar::show(const Progress& progress) {
  constexpr int width = 30;
  if (Clock::now() < next_drawing_ || isatty(STDERR_FILENO) == 0) return;
  next_drawing_ = Clock::now() + std::chrono::milliseconds(100);
  const std::string filled(std::clamp(static_cast<int>(progress.fraction * width), 0, width), '#');
  std::cerr << fmt::format("\r{:<10} [{:<{}}] {:3.0f}%", progress.stage, filled, width,
                           100 * progress.fraction);
  visible_ = true;
}

void ProgressBar::clear() {
  if (visible_) std::cerr << "\r\033[K";
  visible_ = false;
}

}  // namespace trilume::cli
