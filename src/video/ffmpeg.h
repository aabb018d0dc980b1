#pragma once

// Runs the program ffmpeg. It never sees a user's file name, which it might take for an option, a
// protocol or a pattern: it gets files that are already open. Nor may it use the network.

#include <filesystem>
#include <string>
#include <vector>

#include <sys/types.h>

#include "io/file/file_descriptor.h"

namespace trilume::video {

/// Finds the program through TRILUME_FFMPEG, or else on the PATH. If it is missing, this throws a
/// FileError about `file`, which says what to install and ends with `otherwise`.
std::string find_ffmpeg(const std::filesystem::path& file, std::string_view otherwise);

/// The name by which ffmpeg's arguments refer to its open file descriptor `number`.
std::string ffmpeg_file(int number);

/// A line of ffmpeg's log, parsed into its level and its text.
struct FfmpegMessage {
  explicit FfmpegMessage(std::string_view line);

  bool is_error = false;
  bool is_warning = false;
  std::string_view text;
};

struct Channel {
  FileDescriptor ours;
  FileDescriptor theirs;
};
/// Opens a channel for ffmpeg's output.
Channel open_pipe();
/// Opens a channel for ffmpeg's input. Unlike a pipe, a socket can be written without the risk of
/// SIGPIPE.
Channel open_socket();

class Ffmpeg {
 public:
  /// Starts the process with `files` as its descriptors 0, 1, 2 and so on. -1 stands for /dev/null.
  Ffmpeg(const std::string& program, const std::vector<std::string>& arguments,
         const std::vector<int>& files);
  Ffmpeg(const Ffmpeg&) = delete;
  Ffmpeg& operator=(const Ffmpeg&) = delete;
  /// Kills the process if it has not been waited for.
  ~Ffmpeg();

  /// Waits for the process to end, and returns whether it succeeded.
  bool wait();

 private:
  pid_t process_ = 0;
  /// A forked copy of this object leaves the process alone.
  pid_t parent_ = getpid();
};

}  // namespace trilume::video
