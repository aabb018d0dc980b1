#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include "core/function_ref.h"

namespace trilume {

/// Returns the wait status of a forked child that runs `work`, which an alarm ends if it hangs.
inline int status_of_child(FunctionRef<void()> work) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(120);
    [&]() noexcept { work(); }();
    _exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

}  // namespace trilume
