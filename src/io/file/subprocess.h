#pragma once

// Runs another program, and talks to it.

#include <filesystem>
#include <string>
#include <vector>

#include <sys/types.h>

#include "io/file/file_descriptor.h"

namespace trilume {

bool is_program(const std::filesystem::path& path);

struct Channel {
  FileDescriptor ours;
  FileDescriptor theirs;
};
/// Opens a channel for a program's output.
Channel open_pipe();
/// Opens a channel that runs both ways. Unlike a pipe, a socket can be written without the risk of
/// SIGPIPE.
Channel open_socket();

struct SubprocessOptions {
  /// The program's path, and then its arguments.
  std::vector<std::string> command;
  /// These become its descriptors 0, 1, 2 and so on. -1 stands for /dev/null.
  std::vector<int> files;
  /// Settings such as "NAME=1", which come before those of our own environment.
  std::vector<std::string> variables;
  /// Ctrl-C does not reach a process that has a process group of its own.
  bool has_own_group = false;
};

class Subprocess {
 public:
  /// Throws Error if the program cannot be started.
  explicit Subprocess(SubprocessOptions options);
  Subprocess(const Subprocess&) = delete;
  Subprocess& operator=(const Subprocess&) = delete;
  /// Kills the process if it has not been waited for.
  ~Subprocess();

  /// Waits for the process to end, and returns whether it succeeded. If the host program ignores
  /// SIGCHLD there is no status, and this is always true.
  bool wait();
  /// Kills the process if it is still running, and waits for it.
  void stop();
  /// The signal that ended the process, or 0.
  int fatal_signal() const;

 private:
  pid_t process_ = 0;
  /// A forked copy of this object leaves the process alone.
  pid_t parent_ = getpid();
  int status_ = 0;
};

}  // namespace trilume
