#include <exception>
#include <optional>

#include <fmt/ranges.h>

#include "trilume/ar/files.h"
#include "trilume/io/output_guard.h"
#include "trilume/video/video_writer.h"

#include "ar/files/pose_table.h"
#include "core/math/vec2.h"
#include "core/require.h"
#include "core/text.h"
#include "image/scratch_image.h"
#include "io/table/record_writer.h"
#include "video/record_video.h"

namespace trilume::ar {
namespace {

static_assert(sizeof(PoseRow) == 19 * sizeof(double));

std::vector<RecordField> pose_fields() {
  const View<const std::int64_t> whole;
  std::vector<RecordField> fields{{"frame", whole}, {"found", whole}};
  for (const char* name : {"x0", "y0", "x1", "y1", "x2", "y2", "x3", "y3", "time", "rx", "ry", "rz",
                           "tx", "ty", "tz", "focal"})
    fields.push_back({name, View<const double>()});
  fields.push_back({"inliers", whole});
  return fields;
}

std::string csv_line(const PoseRow& row) {
  std::string line = fmt::format("{},{}", row.frame, row.found);
  for (const Vec2<double> corner : row.corners)
    line += fmt::format(",{:.3f},{:.3f}", corner.x, corner.y);
  const auto [r, t] = row.pose;
  const std::array numbers{row.time, r.x, r.y, r.z, t.x, t.y, t.z};
  return line + fmt::format(",{},{},{}\n", fmt::join(numbers, ","), row.focal, row.inliers);
}

/// Takes each frame through an augmenter to the files, for `record_video`.
class Recorder {
 public:
  Recorder(const Context& context, Augmenter& augmenter, const Files& files,
           const FrameSource& video, std::vector<PoseRow>* rows)
      : augmenter_(augmenter), poses_name_(files.use_poses), rows_(rows) {
    if (!files.use_poses.empty()) given_ = load_poses(context, files.use_poses);
    std::vector<std::filesystem::path> inputs = video.files();
    inputs.push_back(files.use_poses);
    inputs.insert(inputs.end(), files.other_inputs.begin(), files.other_inputs.end());
    require_distinct({files.output, files.poses}, inputs);
    if (!files.poses.empty())
      poses_.emplace(files.poses, record_format_of(files.poses), pose_fields());
    if (!files.output.empty()) video_.emplace(files.output, video.info());
  }

  /// Throws unless the frame has what `draw` needs.
  void check(const VideoFrame& frame) const {
    require(!video_ || frame.image.data != nullptr,
            "augment_video: to draw, the reader needs the option color");
  }

  /// Tracks the next frame, or looks its pose up.
  Sighting sight(Context& context, const VideoFrame& frame) {
    return given_ ? look_up(context, *given_, frame) : augmenter_.track(context, frame.luma);
  }

  void draw(Context& context, const VideoFrame& frame, const Sighting& sighting) {
    if (!video_) return;
    const MutableImageView drawn =
        drawn_.make(context, ScalarType::uint8, frame.image.width, frame.image.height, 3);
    augmenter_.draw(context, frame.image, sighting, frame.time, drawn);
    video_->write(context, drawn, frame.time);
  }

  void add_row(const Sighting& sighting, double time) {
    write_row(sighting, time);
    ++summary.frames;
    summary.frames_found += sighting.found ? 1 : 0;
    summary.losses += std::exchange(was_found_, sighting.found) && !sighting.found ? 1 : 0;
    if (sighting.found) summary.focal = sighting.calibration.fy;
  }

  void finish(Context& context) {
    require(summary.frames > 0, "ar: there are no frames");
    summary.target_size = augmenter_.target_size();
    given_ ? warn_of_poses(context, *given_) : warn_of_tracking(context);
    if (poses_) poses_->finish();
    if (video_) video_->finish();
    if (poses_) poses_->commit();
  }

  /// Takes the place of `finish` after a failure. It warns of what it keeps, and does not throw.
  void keep_partial(Context& context) {
    if (poses_) poses_->keep_partial(context);
    if (video_) video_->keep_partial(context);
  }

  Summary summary;

 private:
  Sighting look_up(Context& context, const PoseTable& table, const VideoFrame& frame) {
    const auto row = table.find(summary.frames);
    const std::optional<GivenPose> given = row == table.end() ? std::nullopt : row->second;
    if (!given) return {};
    const Sighting sighting = augmenter_.sighting_at(context, given->pose, frame.luma.width,
                                                     frame.luma.height, given->focal);
    // NaN, for what is behind the camera or not in the file, fails both comparisons.
    const double span = length(sighting.corners[0] - sighting.corners[2]);
    has_shown_target_ |= span > 4;
    for (int k = 0; k < 4; ++k) {
      const double distance = length(sighting.corners[k] - given->corners[k]);
      if (distance > 2 + 0.015 * span) worst_corner_ = std::max(worst_corner_, distance);
    }
    return sighting;
  }

  void write_row(const Sighting& sighting, double time) {
    const PoseRow row{summary.frames,   sighting.found ? 1 : 0,
                      sighting.corners, time,
                      sighting.pose,    sighting.found ? sighting.calibration.fy : NAN,
                      sighting.inliers};
    if (rows_ != nullptr) rows_->push_back(row);
    if (!poses_) return;
    const std::string record(reinterpret_cast<const char*>(&row), sizeof(row));
    poses_->write_bytes(poses_->format() == RecordFormat::csv ? csv_line(row) : record, 1);
  }

  void warn_of_poses(const Context& context, const PoseTable& table) const {
    const auto warn = [&](const std::string& warning) {
      context.warn(printable(poses_name_.native()) + ": " + warning);
    };
    if (const Index last = table.rbegin()->first; last != summary.frames - 1)
      warn(fmt::format("its last row is of frame {}, but the last frame is {}", last,
                       summary.frames - 1));
    if (summary.frames_found == 0) {
      warn("it has a pose for none of the frames");
    } else if (!has_shown_target_) {
      warn("the target is always tiny or behind the camera; tz must be positive, and in metres");
    }
    if (worst_corner_ > 0) {
      warn(
          fmt::format("its corners lie up to {:.0f} pixels from where its poses put them; give the "
                      "calibration and the target's size that it was made with",
                      worst_corner_));
    }
  }

  void warn_of_tracking(const Context& context) const {
    if (summary.frames_found == 0) {
      context.warn(
          fmt::format("the target was not found in any of the {} frames; it must be flat, "
                      "not mirrored, and span 80 pixels and a twelfth of the frame",
                      summary.frames));
    } else if (!augmenter_.knows_focal()) {
      context.warn(
          fmt::format("the focal length of {:.0f} pixels is a guess, and so are distances and "
                      "the shape of corners, because the target was never seen well at a "
                      "slant; give it, or a calibration",
                      summary.focal));
    }
  }

  Augmenter& augmenter_;
  std::filesystem::path poses_name_;
  std::vector<PoseRow>* rows_;
  std::optional<PoseTable> given_;
  std::optional<RecordFile> poses_;
  std::optional<VideoWriter> video_;
  ScratchImage drawn_;
  bool was_found_ = false;
  /// Whether any given pose has shown the target, and the farthest that one has put a corner from
  /// where its own row has it.
  bool has_shown_target_ = false;
  double worst_corner_ = 0;
};

/// A recording that has been tracked to its end. As a source, it gives those frames again, and then
/// throws whatever ended the tracking. Unless their pixels are wanted, it decodes nothing.
class TrackedRecording final : public FrameSource {
 public:
  TrackedRecording(Context& context, FrameSource& video, Augmenter& augmenter,
                   const Recorder& recorder, bool wants_pixels)
      : video_(video), has_pixels_(wants_pixels) {
    try {
      while (const std::optional<VideoFrame> frame = video.read(context)) {
        recorder.check(*frame);
        augmenter.track_ahead(context, frame->luma);
        if (times_.empty()) first_index_ = frame->index;
        times_.push_back(frame->time);
      }
    } catch (const FileError&) {
      failure_ = std::current_exception();
    } catch (const ArgumentError&) {
      failure_ = std::current_exception();
    } catch (...) {
      // The frames before a bad one are still drawn, but a job that is cancelled must end at once.
      failure_ = std::current_exception();
      has_pixels_ = false;
    }
    sightings_ = augmenter.take_sightings();
  }

  const VideoInfo& info() const override { return video_.info(); }
  bool has_pixels() const { return has_pixels_; }
  /// Returns the sighting in the frame that was read last.
  const Sighting& sighting() const { return sightings_[next_ - 1]; }

  std::optional<VideoFrame> read(Context& context) override {
    if (next_ == std::ssize(times_)) {
      if (failure_) std::rethrow_exception(failure_);
      // This leaves the source at its end, and completes its progress.
      if (has_pixels_ && next_ > 0) video_.read(context);
      return std::nullopt;
    }
    const Index k = next_++;
    if (!has_pixels_) return VideoFrame{first_index_ + k, times_[k]};
    if (k == 0) video_.rewind(context);
    std::optional<VideoFrame> frame = video_.read(context);
    // The caller may have read some frames before the job began.
    while (k == 0 && frame && frame->index < first_index_) frame = video_.read(context);
    require(frame.has_value(), "ar: the video changed while it was read, and now ends at frame {}",
            first_index_ + k);
    return frame;
  }

 private:
  FrameSource& video_;
  bool has_pixels_;
  Index first_index_ = 0;
  std::vector<double> times_;
  std::vector<Sighting> sightings_;
  std::exception_ptr failure_;
  Index next_ = 0;
};

}  // namespace

Summary augment_video(Context& context, FrameSource& video, Augmenter& augmenter,
                      const Files& files,
                      const std::function<void(const VideoFrame&, const Sighting&)>& on_frame,
                      std::vector<PoseRow>* rows) {
  Recorder recorder(context, augmenter, files, video, rows);
  const auto add = [&](const VideoFrame& frame, const Sighting& sighting) {
    recorder.draw(context, frame, sighting);
    recorder.add_row(sighting, frame.time);
    if (on_frame) on_frame(frame, sighting);
  };
  if (files.use_poses.empty() && augmenter.estimates_focal() && video.can_rewind()) {
    TrackedRecording tracked(context, video, augmenter, recorder,
                             /*wants_pixels=*/!files.output.empty() || on_frame);
    record_video(context, tracked, recorder, [&](const VideoFrame& frame) {
      tracked.has_pixels() ? add(frame, tracked.sighting())
                           : recorder.add_row(tracked.sighting(), frame.time);
    });
  } else {
    record_video(context, video, recorder, [&](const VideoFrame& frame) {
      recorder.check(frame);
      add(frame, recorder.sight(context, frame));
    });
  }
  return recorder.summary;
}

}  // namespace trilume::ar
