#pragma once

// Runs the program ffmpeg. It never sees a user's file name, which it might take for an option, a
// protocol or a pattern: it gets files that are already open. Nor may it use the network.

#include <filesystem>
#include <string>
#include <vector>

#include <sys/types.h>

#include "io/file/file_descriptor.h"

namespace trilume::video {

/// From TRILUME_FFMPEG, or else the PATH. Without it, throws a FileError about `file` that says
/// what to install, and then `otherwise`.
std::string find_ffmpeg(const std::filesystem::path& file, std::string_view otherwise);

/// How ffmpeg's arguments name the open file that it has under that number.
std::string ffmpeg_file(int number);

/// A line of its log, taken apart.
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
/// For what it writes.
Channel open_pipe();
/// For what it reads: unlike a pipe, a socket can be written without the risk of SIGPIPE.
Channel open_socket();

class Ffmpeg {
 public:
  /// It gets `files` under the numbers 0, 1, 2 and so on; -1 stands for /dev/null.
  Ffmpeg(const std::string& program, const std::vector<std::string>& arguments,
         const std::vector<int>& files);
  Ffmpeg(const Ffmpeg&) = delete;
  Ffmpeg& operator=(const Ffmpeg&) = delete;
  /// Kills it if it has not been waited for.
  ~Ffmpeg();

  /// Returns whether it succeeded.
  bool wait();

 private:
  pid_t process_ = 0;
  /// A forked copy of this object leaves the process alone.
  pid_t parent_ = getpid();
};

}  // namespace trilume::video
