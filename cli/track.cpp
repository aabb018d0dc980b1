#include <fmt/format.h>

#include "trilume/core/error.h"
#include "trilume/track/files.h"

#include "interruption.h"
#include "job.h"
#include "values.h"

namespace trilume::cli {
namespace {

namespace fs = std::filesystem;

class TrackCommand final : public Command {
 public:
  Description describe() override {
    using Text = const std::string&;
    const auto path = [](fs::path& target) {
      return [&target](Text t) {
        if (t.empty()) throw UsageError("the name is empty");
        target = t;
      };
    };
    const auto count = [](int& target) { return [&target](Text t) { target = parse_count(t); }; };
    const auto number = [](double& target) {
      return [&target](Text t) { target = parse_non_negative(t); };
    };
    return {
        .name = "track",
        .summary = "Follow corners, or given points, through a video",
        .examples = {"track clip.mp4 -o tracks.csv --draw tracks.mp4",
                     "track frames/ -o tracks.npy --features 5000 --lost lost.csv",
                     "track left.png right.png -o tracks.csv --points start.csv --levels 5"},
        .options = {
            {"INPUT", "FILE",
             "A video, a folder of frames, an NPY stack, or pictures; - for standard input",
             [this](Text t) { inputs_.emplace_back(t); }, true, true},
            {"-o,--output", "FILE", "frame,id,x,y,time as CSV or NPY; - for standard output",
             path(files_.output)},
            {"--lost", "FILE", "Where and why each track ended, as CSV", path(files_.lost)},
            {"--draw", "VIDEO", "The tracks over the frames, as MP4, MOV, MKV, WebM or Y4M",
             path(files_.draw)},
            {"--features", "N", "How many tracks to keep alive (default 1000, or 0 with --points)",
             [this](Text t) { features_ = parse_count(t); }},
            {"--points", "FILE", "Follow these, from the columns x and y, as the ids 0, 1, ...",
             path(points_)},
            {"--mask", "PICTURE", "No track starts where it is black or transparent", path(mask_)},
            {"--quality", "Q", "The least score of a corner, as a share of the best (default 0.01)",
             number(options_.corners.quality)},
            {"--min-distance", "PIXELS", "Of a new corner from the others (default 7)",
             number(options_.corners.min_distance)},
            {"--block-size", "N", "The side that a corner is scored over: 3 (the default), 5 or 7",
             count(options_.corners.block_size)},
            {"--window", "N", "The side that is matched: odd, from 5 to 31 (default 21)",
             count(options_.flow.window)},
            {"--levels", "N",
             "Of the pyramid; each doubles the motion that is followed (default 4)",
             count(options_.flow.levels)},
            {"--max-backward-error", "PIXELS",
             "Of a track followed back (default 0.5; inf for no check)",
             number(options_.flow.max_backward_error)},
            {"--min-similarity", "R",
             "A track's least correlation with its first look (default 0.8)",
             number(options_.min_similarity)},
            {"--no-appearance-check", "", "Keep tracks whose look changes, at the price of drift",
             [this](Text) { options_.check_appearance = false; }},
            {"--frame-rate", "FPS", "In place of a video's own times, or of 30 for pictures",
             [this](Text t) { video_.frame_rate = parse_number(t); }},
            {"--allow-damage", "", "Go on past damage that ffmpeg can patch up, with a warning",
             [this](Text) { video_.allow_damage = true; }}}};
  }

  void run(Job& job) override {
    settle(job);
    job.start(0, estimate_seconds());
    Context& context = job.context();
    VideoReader video(context, inputs_, video_);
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
        "little "
        "texture, {} failed the backward check, {} changed appearance",
        counted(summary.tracks, "track"), counted(summary.frames, "frame"), info.width, info.height,
        static_cast<double>(summary.rows) / static_cast<double>(summary.frames), summary.left_image,
        summary.too_little_texture, summary.failed_backward_check, summary.changed_appearance));
  }

 private:
  void settle(Job& job) {
    if (files_.output.empty() && files_.lost.empty() && files_.draw.empty())
      throw UsageError("give --output, --lost or --draw");
    if (features_ == 0 && points_.empty())
      throw UsageError("--features must be at least 1 without --points");
    options_.corners.features = features_.value_or(points_.empty() ? options_.corners.features : 0);
    video_.color = !files_.draw.empty();
    if (const double rate = video_.frame_rate.value_or(1); !(rate >= 1e-6 && rate <= 1e9))
      throw UsageError("--frame-rate must be from 1e-6 to 1e9");
    try {
      const Tracker trial(job.host(), options_);
    } catch (const ArgumentError& error) {
      throw UsageError(as_flag_fault(error));
    }
    std::vector<fs::path> all = inputs_;
    for (const fs::path& path : {points_, mask_}) {
      if (!path.empty()) all.push_back(path);
    }
    job.set_inputs(all);
    for (const fs::path& path : {files_.output, files_.lost, files_.draw}) {
      if (!path.empty()) job.claim_output(path);
    }
  }

  /// "Tracker: min_distance must be" becomes "--min-distance must be".
  static std::string as_flag_fault(const ArgumentError& error) {
    std::string cause = error.what();
    cause.replace(0, cause.find(": ") + 2, "--");
    std::replace(cause.begin(), std::ranges::find(cause, ' '), '_', '-');
    return cause;
  }

  /// On one core, from the inputs' sizes alone. A pipe may go on for any time.
  double estimate_seconds() const {
    constexpr double seconds_per_frame = 0.02;
    constexpr double raw_frame_bytes = 1e6;
    constexpr double compressed_frame_bytes = 1e4;
    std::error_code error;
    double frames = static_cast<double>(inputs_.size());
    const fs::path& first = inputs_[0];
    if (first == "-" || fs::is_other(first, error)) return INFINITY;
    if (fs::is_directory(first, error)) {
      frames = static_cast<double>(std::distance(fs::directory_iterator(first, error), {}));
    } else if (const auto bytes = fs::file_size(first, error); !error && inputs_.size() == 1) {
      const bool is_raw = first.extension() == ".y4m" || first.extension() == ".npy";
      frames = static_cast<double>(bytes) / (is_raw ? raw_frame_bytes : compressed_frame_bytes);
    }
    return frames * seconds_per_frame * std::max(1.0, options_.corners.features / 1000.0);
  }

  std::vector<fs::path> inputs_;
  fs::path points_;
  fs::path mask_;
  std::optional<int> features_;
  TrackFiles files_;
  TrackerOptions options_;
  VideoOptions video_;
};

}  // namespace

std::unique_ptr<Command> make_track_command() { return std::make_unique<TrackCommand>(); }

}  // namespace trilume::cli
