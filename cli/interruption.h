#pragma once

// Ctrl-C and its like end the process at once, unless it has temporary files to remove first.

#include <atomic>
#include <csignal>

namespace trilume::cli {

/// The signal that has asked the process to end, or 0.
inline std::atomic<int> deferred_signal{0};

/// From now on such a signal cancels the job at its next report of progress.
inline void defer_interruptions() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(number, [](int caught) { deferred_signal = caught; }) == SIG_IGN)
      std::signal(number, SIG_IGN);  // as under nohup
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
