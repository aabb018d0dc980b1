#pragma once

// Runs the program ffmpeg. It never sees a user's file name, which it might take for an option, a
// protocol or a pattern: it gets files that are already open. Nor may it use the network.

#include <filesystem>
#include <string>
#include <vector>

#include "io/file/subprocess.h"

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

/// Ctrl-C does not reach it, so it can still finish a partial file.
class Ffmpeg : public Subprocess {
 public:
  /// Starts the process with `files` as its descriptors 0, 1, 2 and so on. -1 stands for /dev/null.
  Ffmpeg(const std::string& program, const std::vector<std::string>& arguments,
         const std::vector<int>& files);
};

}  // namespace trilume::video
