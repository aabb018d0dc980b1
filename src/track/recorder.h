#pragma once

#include <optional>

#include "trilume/track/files.h"
#include "trilume/track/painter.h"
#include "trilume/video/video_writer.h"

#include "io/table/record_file.h"

namespace trilume::track {

/// Writes each frame's tracks to the files. Its methods throw FileError.
class Recorder {
 public:
  /// With `keeps_rows`, rows stay in `tables` after they have been written.
  Recorder(const TrackFiles& files, const FrameSource& video, bool keeps_rows);

  void add(Context& context, const VideoFrame& frame, const Tracks& tracks);
  void finish(Context& context);
  /// Call this in place of `finish` after a failure. It keeps the partial files, warns of them, and
  /// does not throw.
  void keep_partial(Context& context);

  TrackSummary summary;
  TrackTables tables;

 private:
  /// Writes the live rows that come before the row `end`.
  void write_live(Context& context, Index end);
  void write_lost();
  /// Writes as many whole frames as the file will take, for a disk that may be full.
  void write_live_frames(Context& context);
  void flush(Context& context);

  bool keeps_rows_;
  std::optional<RecordFile> live_file_;
  std::optional<RecordFile> lost_file_;
  std::optional<VideoWriter> video_;
  TrackPainter painter_;
  /// How many of the rows in memory have been written.
  Index written_live_ = 0;
  Index written_lost_ = 0;
};

}  // namespace trilume::track
