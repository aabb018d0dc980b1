#pragma once

#include "trilume/video/video_reader.h"

#include "support/command.h"

namespace trilume::cli {

/// The arguments of the commands that read a video.
class VideoInput {
 public:
  Flag inputs_option();
  Flag fps_option();
  Flag damage_option();

  const std::vector<std::filesystem::path>& paths() const { return paths_; }
  /// From the inputs' sizes alone. A pipe may go on for any time.
  double estimate_frames() const;
  VideoReader open(Context& context, bool color);

 private:
  std::vector<std::filesystem::path> paths_;
  VideoOptions options_;
};

}  // namespace trilume::cli
