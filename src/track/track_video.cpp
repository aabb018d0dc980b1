#include <algorithm>
#include <optional>
#include <span>

#include "trilume/io/output_guard.h"
#include "trilume/track/files.h"
#include "trilume/track/painter.h"
#include "trilume/video/video_writer.h"

#include "core/require.h"
#include "core/text.h"
#include "io/table/record_writer.h"
#include "video/record_video.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;

template <class T>
void append(Context& context, std::vector<T>& all, View<const T> more) {
  const Index size = std::ssize(all);
  all.resize(size + more.size());
  copy(context, more, host_view(all).subview(size, more.size()));
}

template <class T>
RecordField field(std::string name, std::span<const T> values = {}) {
  return RecordField::of<T>(std::move(name),
                            View(values.data(), std::ssize(values), Device::cpu()));
}

std::vector<RecordField> fields_of(RecordField last, std::span<const std::int64_t> frames = {},
                                   std::span<const std::int64_t> ids = {},
                                   std::span<const float> xs = {}, std::span<const float> ys = {}) {
  return {field("frame", frames), field("id", ids), field("x", xs), field("y", ys),
          std::move(last)};
}

void append(Context& context, TrackRows& rows, Index frame, View<const std::int64_t> ids,
            View<const Vec2f> positions) {
  append(context, rows.ids, ids);
  append(context, rows.positions, positions);
  rows.frames.resize(rows.ids.size(), frame);
}

/// Writes each frame's tracks to the files. Its methods throw FileError.
class TrackRecorder {
 public:
  /// With `keeps_rows`, rows stay in `tables` after they have been written.
  TrackRecorder(const TrackFiles& files, const FrameSource& video, bool keeps_rows)
      : keeps_rows_(keeps_rows) {
    std::vector<fs::path> inputs = video.files();
    inputs.insert(inputs.end(), files.other_inputs.begin(), files.other_inputs.end());
    require_distinct({files.output, files.lost, files.draw}, inputs);
    if (!files.output.empty())
      live_file_.emplace(files.output, record_format_of(files.output),
                         fields_of(field<double>("time")));
    if (!files.lost.empty()) {
      if (lower_case(files.lost.extension().native()) != ".csv" && !is_standard_output(files.lost))
        throw FileError(files.lost, "the name must end in .csv");
      lost_file_.emplace(files.lost, RecordFormat::csv, fields_of(field<double>("reason")));
    }
    if (!files.draw.empty()) video_.emplace(files.draw, video.info());
  }

  void add(Context& context, const VideoFrame& frame, const Tracks& tracks) {
    auto& [live, times, lost, reasons] = tables;
    const Index earlier = std::ssize(reasons);
    append(context, reasons, tracks.lost_reasons);
    for (const TrackStatus reason : std::span(reasons).subspan(earlier)) {
      summary.left_image += reason == TrackStatus::left_image ? 1 : 0;
      summary.too_little_texture += reason == TrackStatus::too_little_texture ? 1 : 0;
      summary.failed_backward_check += reason == TrackStatus::failed_backward_check ? 1 : 0;
      summary.changed_appearance += reason == TrackStatus::changed_appearance ? 1 : 0;
    }
    ++summary.frames;
    summary.rows += tracks.size();
    summary.tracks = tracks.size() + summary.left_image + summary.too_little_texture +
                     summary.failed_backward_check + summary.changed_appearance;
    if (lost_file_ || keeps_rows_)
      append(context, lost, summary.frames - 2, tracks.lost_ids, tracks.lost_positions);
    if (live_file_ || keeps_rows_)
      append(context, live, summary.frames - 1, tracks.ids, tracks.positions);
    times.resize(live.size(), frame.time);

    // A large batch of rows is formatted on all threads. A pipe gets each frame's rows at once,
    // because its reader may be waiting.
    constexpr Index batch_rows = 1 << 17;
    const bool is_live =
        (live_file_ && live_file_->is_stream()) || (lost_file_ && lost_file_->is_stream());
    if (is_live || live.size() - written_live_ + std::ssize(reasons) - written_lost_ >= batch_rows)
      flush(context);
    if (!video_) return;
    require(frame.image.data != nullptr, "track_video: to draw, the reader needs the option color");
    video_->write(context, painter_.draw(context, frame.image, tracks), frame.time);
  }

  void finish(Context& context) {
    require(summary.frames > 0, "track: there are no frames");
    flush(context);
    if (summary.frames == 1) context.warn("there is only one frame, so nothing was followed");
    if (video_) video_->finish();
    if (live_file_) live_file_->commit();
    if (lost_file_) lost_file_->commit();
  }

  /// Call this in place of `finish` after a failure. It keeps the partial files, warns of them, and
  /// does not throw.
  void keep_partial(Context& context) {
    try {
      write_live_frames(context);
      write_lost();
    } catch (const Error& error) {
      context.warn(error.what());
    }
    if (live_file_) live_file_->keep_partial(context);
    if (lost_file_) lost_file_->keep_partial(context);
    if (video_) video_->keep_partial(context);
  }

  TrackSummary summary;
  TrackTables tables;

 private:
  /// Writes the live rows that come before the row `end`.
  void write_live(Context& context, Index end) {
    const TrackRows& live = tables.live;
    const Index count = end - written_live_;
    const auto part = [&](const auto& all) { return std::span(all).subspan(written_live_, count); };
    if (live_file_ && count > 0) {
      std::vector<float> xs;
      std::vector<float> ys;
      for (const Vec2f position : part(live.positions)) {
        xs.push_back(position.x);
        ys.push_back(position.y);
      }
      const RecordField times = field("time", part(tables.times));
      live_file_->write(context, fields_of(times, part(live.frames), part(live.ids), xs, ys),
                        count);
    }
    written_live_ = end;
  }

  /// Writes as many whole frames as the file will take, for a disk that may be full.
  void write_live_frames(Context& context) {
    if (!live_file_ || live_file_->is_stream()) return;
    live_file_->rewind();
    const TrackRows& live = tables.live;
    while (written_live_ < live.size())
      write_live(context, std::ranges::upper_bound(live.frames, live.frames[written_live_]) -
                              live.frames.begin());
  }

  void write_lost() {
    const TrackRows& lost = tables.lost;
    const Index first = std::exchange(written_lost_, std::ssize(tables.reasons));
    if (!lost_file_) return;
    std::string text;
    for (Index i = first; i < lost.size(); ++i) {
      text += fmt::format("{},{},{},{},{}\n", lost.frames[i], lost.ids[i], lost.positions[i].x,
                          lost.positions[i].y, name_of(tables.reasons[i]));
    }
    lost_file_->write_bytes(text, lost.size() - first);
  }

  void flush(Context& context) {
    write_live(context, tables.live.size());
    write_lost();
    if (keeps_rows_) return;
    // Copying empty tables keeps the memory for the next rows, where moving them would free it.
    const TrackTables empty;
    tables = empty;
    written_live_ = written_lost_ = 0;
  }

  bool keeps_rows_;
  std::optional<RecordFile> live_file_;
  std::optional<RecordFile> lost_file_;
  std::optional<VideoWriter> video_;
  TrackPainter painter_;
  /// How many of the rows in memory have been written.
  Index written_live_ = 0;
  Index written_lost_ = 0;
};

}  // namespace

TrackSummary track_video(Context& context, FrameSource& video, Tracker& tracker,
                         const TrackFiles& files,
                         const std::function<void(const VideoFrame&, const Tracks&)>& on_frame,
                         TrackTables* tables) {
  TrackRecorder recorder(files, video, tables != nullptr);
  record_video(context, video, recorder, [&](const VideoFrame& frame) {
    const Tracks tracks = tracker.update(context, frame.luma);
    recorder.add(context, frame, tracks);
    if (on_frame) on_frame(frame, tracks);
  });
  if (tables != nullptr) *tables = std::move(recorder.tables);
  return recorder.summary;
}

}  // namespace trilume
