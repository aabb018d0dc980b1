#pragma once

#include <optional>

#include "trilume/ar/files.h"
#include "trilume/video/video_writer.h"

#include "ar/files/pose_table.h"
#include "image/scratch_image.h"
#include "io/table/record_file.h"

namespace trilume::ar {

/// Takes each frame through an augmenter to the files. All methods throw FileError.
class Recorder {
 public:
  /// The augmenter must outlive it. With `keeps_rows`, all stay in memory too.
  Recorder(const Context& context, Augmenter& augmenter, const Files& files, const VideoInfo& video,
           std::vector<std::filesystem::path> inputs, bool keeps_rows = false);

  Sighting add(Context& context, const VideoFrame& frame);
  void finish(Context& context);
  /// In place of `finish`, after a failure. It warns of what it keeps, and does not throw.
  void keep_partial(Context& context);

  Summary summary;
  /// As the records of an NPY file.
  std::string rows;

 private:
  Sighting sight(Context& context, const VideoFrame& frame);
  void write_row(const Sighting& sighting, double time);
  void warn_of_poses(const Context& context, const PoseTable& table) const;
  void warn_of_tracking(const Context& context) const;

  Augmenter& augmenter_;
  std::filesystem::path poses_name_;
  std::optional<PoseTable> given_;
  std::optional<RecordFile> poses_;
  std::optional<VideoWriter> video_;
  ScratchImage drawn_;
  bool keeps_rows_;
  bool was_found_ = false;
  /// Of the given poses: whether any shows the target, and their worst quarrel with their corners.
  bool has_shown_target_ = false;
  double worst_corner_ = 0;
};

}  // namespace trilume::ar
