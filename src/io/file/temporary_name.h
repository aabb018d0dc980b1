#pragma once

// The hidden files that must not outlive the process, and the handling of the signals that end it.

#include <csignal>
#include <filesystem>

#include <sys/types.h>

#include "core/function_ref.h"

namespace trilume {

/// A critical section against signals: one that is to end the process waits until no fence is left.
/// Fences nest. The code within should only make system calls, because the signal may have stopped
/// another thread inside the allocator.
class SignalFence {
 public:
  SignalFence();
  SignalFence(const SignalFence&) = delete;
  SignalFence& operator=(const SignalFence&) = delete;
  ~SignalFence();

 private:
  sigset_t earlier_mask_{};
};

/// The name of a file that is removed with this object, at `exit`, or by a signal that ends the
/// process. A forked child never removes its parent's files.
///
/// While any such name exists, each signal that is left at its default action has a handler, which
/// removes the files and then takes that action. So the process ends just as it would have, and a
/// signal that the program handles or ignores is left alone.
class TemporaryName {
 public:
  /// The path must be absolute, and unique to this object.
  explicit TemporaryName(std::filesystem::path path);
  TemporaryName(const TemporaryName&) = delete;
  TemporaryName& operator=(const TemporaryName&) = delete;
  ~TemporaryName();

  /// Returns a new path of the form ".trilume-RANDOM.tmp" in the folder.
  static std::filesystem::path random_in(const std::filesystem::path& folder);

  const std::filesystem::path& path() const { return path_; }
  /// Returns `make(path)`, which is the system call that creates the file. If the process is
  /// ending, it returns -1 instead, with `errno` set.
  int create(FunctionRef<int(const char*)> make) const;
  /// Says that the file has been renamed, so that there is nothing left to remove.
  void release();
  bool is_released() const { return is_released_; }

 private:
  friend struct TemporaryNames;

  std::filesystem::path path_;
  pid_t process_;
  bool is_released_ = false;
  /// The names form an intrusive list, which a signal handler can walk.
  TemporaryName* previous_ = nullptr;
  TemporaryName* next_ = nullptr;
};

}  // namespace trilume
