#pragma once

#include "trilume/video/video_reader.h"

#include "support/flags.h"

namespace trilume::cli {

/// The arguments of the commands that read a video.
class VideoInput {
 public:
  Flag inputs_option();
  /// Adds the flags of `VideoOptions`.
  void add_flags(std::vector<Flag>& flags);

  /// Returns the video's paths, followed by those of the command's other inputs.
  std::vector<std::filesystem::path> paths_and(std::vector<std::filesystem::path> others) const;
  /// Guesses the number of frames from the inputs' sizes alone. For a pipe it is infinite.
  double estimate_frames() const;
  VideoReader open(Context& context, bool color);

 private:
  std::vector<std::filesystem::path> paths_;
  VideoOptions options_;
  GivenFlags given_;
};

}  // namespace trilume::cli
