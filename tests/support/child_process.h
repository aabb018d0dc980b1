#pragma once

// Child processes, and stand-ins within them for file systems that lack a feature.

#include <functional>

#include <sys/types.h>

namespace trilume {

/// From now on `O_TMPFILE` fails in this thread, and in those and the processes that it starts, as
/// it does on NFS. These return false where the kernel has no seccomp filters.
bool refuse_unnamed_files();
/// The same for POSIX record locks, as on Lustre without its `flock` option.
bool refuse_locks();

/// A forked child that calls `work` and then exits with the status 0, or 1 if that throws. It is
/// killed with this object, unless it has been waited for.
class ChildProcess {
 public:
  explicit ChildProcess(const std::function<void()>& work);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  /// Sends the signal, if one is given, and returns the exit status, or minus the fatal signal.
  int wait(int signal = 0);
  /// Waits until the child has stopped itself with SIGSTOP. Returns false if it has ended instead.
  bool wait_until_stopped();

 private:
  pid_t process_;
};

}  // namespace trilume
