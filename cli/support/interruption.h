#pragma once

// Ctrl-C and its like end the process at once, unless it has partial files to keep first.

#include <atomic>
#include <csignal>
#include <ctime>

#include "trilume/io/output_file.h"

namespace trilume::cli {

/// The signal that has asked the process to end, or 0.
inline std::atomic<int> deferred_signal{0};

/// Notes a signal. A second one, a second or two later, ends the process, which may be stuck on a
/// full pipe. One that comes sooner is taken for the same request, as `timeout` and `mpirun` repeat
/// it.
inline void defer_signal(int number) {
  static std::atomic<std::time_t> first{0};
  if (deferred_signal.exchange(number) == 0) {
    first = std::time(nullptr);
  } else if (first != 0 && std::time(nullptr) - first >= 2) {
    remove_temporary_files();
    std::signal(number, SIG_DFL);
    std::raise(number);
  }
}

/// From now on SIGINT, SIGTERM or SIGHUP cancels the job at its next report of progress.
inline void defer_interruptions() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(number, defer_signal) == SIG_IGN)
      std::signal(number, SIG_IGN);  // An ignored signal stays so, as under nohup.
  }
}

inline bool is_interrupted() { return deferred_signal != 0; }

/// Dies of the deferred signal, if there is one, so that a calling shell stops too.
inline void end_if_interrupted() {
  if (!is_interrupted()) return;
  std::signal(deferred_signal, SIG_DFL);
  std::raise(deferred_signal);
}

}  // namespace trilume::cli
