#include "track/recorder.h"

#include <span>

#include "core/require.h"
#include "core/words.h"

namespace trilume::track {
namespace {

namespace fs = std::filesystem;

template <class T>
void append(Context& context, std::vector<T>& all, View<const T> more) {
  const Index size = std::ssize(all);
  all.resize(size + more.size());
  copy(context, more, host_view(all).subview(size, more.size()));
}

template <class T>
RecordField field(std::string name, const std::vector<T>& values = {}, Index first = 0) {
  return RecordField::of<T>(std::move(name),
                            host_view(values).subview(first, std::ssize(values) - first));
}

/// From the row `first` on. `xs` and `ys` hold only those.
std::vector<RecordField> fields_of(const TrackRows& rows, Index first, const std::vector<float>& xs,
                                   const std::vector<float>& ys, RecordField last) {
  return {field("frame", rows.frames, first), field("id", rows.ids, first), field("x", xs),
          field("y", ys), std::move(last)};
}

void require_distinct(const TrackFiles& files, const std::vector<fs::path>& inputs) {
  std::vector<fs::path> outputs;
  for (const fs::path& path : {files.tracks, files.lost, files.draw}) {
    if (path.empty()) continue;
    require_not_among(path, inputs);
    if (!is_standard_output(path)) require_not_among(partial_path(path), inputs);
    for (const fs::path& other : outputs) {
      if (is_same_file(path, other) || (is_standard_output(path) && is_standard_output(other)))
        throw FileError(path, "two outputs cannot share one file");
    }
    outputs.push_back(path);
  }
}

}  // namespace

void TrackRows::add(Context& context, Index frame, View<const std::int64_t> more_ids,
                    View<const Vec2f> more_positions) {
  append(context, ids, more_ids);
  append(context, positions, more_positions);
  frames.resize(ids.size(), frame);
}

Recorder::Recorder(const TrackFiles& files, const VideoInfo& video,
                   const std::vector<fs::path>& inputs, bool keeps_rows)
    : keeps_rows_(keeps_rows) {
  require_distinct(files, inputs);
  if (!files.tracks.empty())
    live_file_.emplace(files.tracks, record_format_of(files.tracks),
                       fields_of({}, 0, {}, {}, field<double>("time")));
  if (!files.lost.empty()) {
    if (lower_case(files.lost.extension().native()) != ".csv" && !is_standard_output(files.lost))
      throw FileError(files.lost, "the name must end in .csv");
    lost_file_.emplace(files.lost, RecordFormat::csv,
                       fields_of({}, 0, {}, {}, field<double>("reason")));
  }
  if (!files.draw.empty()) video_.emplace(files.draw, video);
}

void Recorder::add(Context& context, const VideoFrame& frame, const Tracks& tracks) {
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
    lost.add(context, frame.index - 1, tracks.lost_ids, tracks.lost_positions);
  if (live_file_ || keeps_rows_) live.add(context, frame.index, tracks.ids, tracks.positions);
  times.resize(live.size(), frame.time);

  // Many rows at once are formatted on all threads, but the reader of a pipe may be waiting.
  constexpr Index batch_rows = 1 << 17;
  const bool is_live =
      (live_file_ && live_file_->is_stream()) || (lost_file_ && lost_file_->is_stream());
  if (is_live || live.size() - written_live_ + std::ssize(reasons) - written_lost_ >= batch_rows)
    flush(context);
  if (!video_) return;
  require(frame.image.data != nullptr, "track_video: to draw, the reader needs the option color");
  video_->write(context, painter_.draw(context, frame.image, tracks), frame.time);
}

void Recorder::write_live(Context& context) {
  const Index first = std::exchange(written_live_, live.size());
  if (!live_file_ || first == live.size()) return;
  std::vector<float> xs;
  std::vector<float> ys;
  for (const Vec2f position : std::span(live.positions).subspan(first)) {
    xs.push_back(position.x);
    ys.push_back(position.y);
  }
  format_records(
      context, {{std::ssize(xs)}, fields_of(live, first, xs, ys, field("time", times, first)), ""},
      live_file_->format(), [&](std::string_view bytes) { live_file_->write_bytes(bytes); });
  live_file_->end_rows(std::ssize(xs));
}

void Recorder::write_lost() {
  const Index first = std::exchange(written_lost_, std::ssize(reasons));
  if (!lost_file_) return;
  std::string text;
  for (Index i = first; i < lost.size(); ++i) {
    text += fmt::format("{},{},{},{},{}\n", lost.frames[i], lost.ids[i], lost.positions[i].x,
                        lost.positions[i].y, name_of(reasons[i]));
  }
  lost_file_->write_bytes(text);
  lost_file_->end_rows(lost.size() - first);
}

void Recorder::flush(Context& context) {
  write_live(context);
  write_lost();
  if (keeps_rows_) return;
  live = lost = {};
  times.clear();
  reasons.clear();
  written_live_ = written_lost_ = 0;
}

void Recorder::finish(Context& context) {
  flush(context);
  if (summary.frames == 1) context.warn("there is only one frame, so nothing was followed");
  if (video_) video_->finish();
  for (std::optional<RecordFile>* file : {&live_file_, &lost_file_}) {
    if (*file) (*file)->commit();
  }
}

void Recorder::keep_partial(Context& context) {
  try {
    flush(context);
  } catch (const Error& error) {
    context.warn(error.what());
  }
  for (std::optional<RecordFile>* file : {&live_file_, &lost_file_}) {
    if (*file) (*file)->keep_partial(context);
  }
  if (video_) video_->keep_partial(context);
}

void record_video(Context& context, VideoReader& video, Tracker& tracker, Recorder& recorder,
                  const std::function<void(const VideoFrame&, const Tracks&)>& on_frame) {
  try {
    while (const std::optional<VideoFrame> frame = video.read(context)) {
      const Tracks tracks = tracker.update(context, frame->luma);
      recorder.add(context, *frame, tracks);
      if (on_frame) on_frame(*frame, tracks);
    }
    recorder.finish(context);
  } catch (...) {
    recorder.keep_partial(context);
    throw;
  }
}

}  // namespace trilume::track
