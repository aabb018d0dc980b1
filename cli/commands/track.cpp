#include <algorithm>

#include <fmt/format.h>

#include "trilume/track/options.h"

#include "support/command.h"
#include "support/interruption.h"
#include "support/video_input.h"

namespace trilume::cli {
namespace {

namespace fs = std::filesystem;

class TrackCommand final : public Command {
 public:
  TrackCommand() {
    description = {
        .name = "track",
        .summary = "Follow corners, or given points, through a video",
        .examples = {"track clip.mp4 -o tracks.csv --draw tracks.mp4",
                     "track frames/ -o tracks.npy --features 5000 --lost lost.csv",
                     "track left.png right.png -o tracks.csv --points start.csv --levels 5"},
        .options = {input_.inputs_option()}};
    std::vector<Flag>& flags = description.options;
    given_.add(flags, files_);
    given_.add(flags, options_);
    flags.insert(
        std::ranges::find(flags, "--features", &Flag::names) + 1,
        {{"--points", "FILE", "Follow these, from the columns x and y, as the ids 0, 1, ...",
          take_path(points_)},
         {"--mask", "PICTURE", "No track starts where it is black or transparent",
          take_path(mask_)}});
    input_.add_flags(flags);
  }

  void run(Job& job) override {
    settle(job);
    job.start(0.02 * input_.estimate_frames() * std::max(1.0, options_.corners.features / 1000.0));
    Context& context = job.context();
    VideoReader video = input_.open(context, /*color=*/!files_.draw.empty());
    const VideoInfo& info = video.info();
    if (!points_.empty())
      options_.points = load_track_points(context, points_, info.width, info.height);
    Tracker tracker(context, options_);
    if (!mask_.empty())
      tracker.set_mask(context, load_track_mask(context, mask_, info.width, info.height));
    job.end_stage("open");

    defer_interruptions();
    job.show_only_progress_of("reading frames");
    const TrackSummary summary = track_video(context, video, tracker, files_);
    job.end_stage("track");
    job.result() = {{"frames", summary.frames},
                    {"width", info.width},
                    {"height", info.height},
                    {"tracks", summary.tracks},
                    {"rows", summary.rows},
                    {"lost",
                     {{"left_image", summary.left_image},
                      {"too_little_texture", summary.too_little_texture},
                      {"failed_backward_check", summary.failed_backward_check},
                      {"changed_appearance", summary.changed_appearance}}}};
    job.report(fmt::format(
        "{} through {} of {}x{}, {:.0f} in each on average\nLost: {} left the image, {} had too "
        "little texture, {} failed the backward check, {} changed appearance",
        counted(summary.tracks, "track"), counted(summary.frames, "frame"), info.width, info.height,
        static_cast<double>(summary.rows) / static_cast<double>(summary.frames), summary.left_image,
        summary.too_little_texture, summary.failed_backward_check, summary.changed_appearance));
  }

 private:
  void settle(Job& job) {
    refuse_if(files_.output.empty() && files_.lost.empty() && files_.draw.empty(),
              "give --output, --lost or --draw");
    int& features = options_.corners.features;
    if (!given_.has("features")) features = default_features(!points_.empty());
    refuse_if(features == 0 && points_.empty(), "--features must be at least 1 without --points");
    as_usage([&] { validate(options_); }, as_flag_fault);
    job.set_inputs(input_.paths_and({points_, mask_}));
    job.claim_outputs({files_.output, files_.lost, files_.draw});
  }

  VideoInput input_;
  fs::path points_;
  fs::path mask_;
  TrackFiles files_;
  TrackerOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_track_command() { return std::make_unique<TrackCommand>(); }

}  // namespace trilume::cli
