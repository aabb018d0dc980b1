#pragma once

#include <optional>

#include "trilume/track/files.h"
#include "trilume/track/painter.h"
#include "trilume/video/video_writer.h"

#include "io/table/record_file.h"

namespace trilume::track {

/// On the host: a row for each track in each frame.
struct TrackRows {
  std::vector<std::int64_t> frames;
  std::vector<std::int64_t> ids;
  std::vector<Vec2f> positions;

  Index size() const { return std::ssize(ids); }
  void add(Context& context, Index frame, View<const std::int64_t> more_ids,
           View<const Vec2f> more_positions);
};

/// Takes each frame's tracks to the files. All methods throw FileError.
class Recorder {
 public:
  /// With `keeps_rows`, all stay in memory too.
  Recorder(const TrackFiles& files, const VideoInfo& video,
           const std::vector<std::filesystem::path>& inputs, bool keeps_rows = false);

  void add(Context& context, const VideoFrame& frame, const Tracks& tracks);
  void finish(Context& context);
  /// In place of `finish`, after a failure. It warns of what it keeps, and does not throw.
  void keep_partial(Context& context);

  TrackSummary summary;
  TrackRows live;
  std::vector<double> times;
  TrackRows lost;
  std::vector<TrackStatus> reasons;

 private:
  /// Up to the row `end`.
  void write_live(Context& context, Index end);
  void write_lost();
  /// As many whole frames as the file will take.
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
