#include <fmt/format.h>

#include "trilume/ar/options.h"
#include "trilume/core/error.h"

#include "support/command.h"
#include "support/interruption.h"
#include "support/video_input.h"

namespace trilume::cli {
namespace {

namespace fs = std::filesystem;
using namespace ar;

TargetCorners parse_corners(Text text) {
  const std::vector<double> n = parse_numbers(text);
  if (n.size() != 8) refuse(text, "eight numbers, x0,y0,x1,y1,x2,y2,x3,y3");
  return {{{n[0], n[1]}, {n[2], n[3]}, {n[4], n[5]}, {n[6], n[7]}}};
}

/// Reads the flags whose types only this command has.
struct ArValues {
  fs::path& calibration_path;

  /// A valid camera stands in for the file's, which is loaded once the job has started.
  void operator()(Text text, Calibration& camera) const {
    take_path(calibration_path)(text);
    camera = {.fx = 1, .fy = 1};
  }
  void operator()(Text /*none*/, SoftModelOptions& /*filled_later*/) const {}
  void operator()(Text text, softbody::Material& material) const {
    material = as_usage([&] { return softbody::preset(text); }, whole_fault);
  }
};

/// Spells as flags the arguments that the library's rules for a target name.
std::string with_target_flags(const ArgumentError& error) {
  std::string cause = error.what();
  for (std::string name : {" target ", " target,", " corners", " use_poses", " target_height"}) {
    const std::size_t at = cause.find(name);
    std::ranges::replace(name, '_', '-');
    if (at != std::string::npos) cause.replace(at, name.size(), " --" + name.substr(1));
  }
  return cause.substr(cause.find(": ") + 2);
}

class ArCommand final : public Command {
 public:
  ArCommand() {
    description = {
        .name = "ar",
        .summary = "Stand a model, rigid or soft, on a picture in a video",
        .examples = {"ar clip.mp4 --target cover.jpg --model statue.obj -o out.mp4",
                     "ar clip.mp4 --target cover.jpg --poses poses.csv --calibration camera.yml",
                     "ar clip.mp4 --corners 364,12,595,68,560,178,298,100 --model cow.obj --soft "
                     "-o out.mp4"},
        .reads_meshes = true,
        .options = {input_.inputs_option(),
                    {"--target", "PICTURE",
                     "What to look for: a flat picture, cropped to its edges", take_path(picture_)},
                    {"--corners", "X0,Y0,...,Y3",
                     "Or a rectangle in the first frame, clockwise from its top left",
                     [this](Text t) { corners_ = parse_corners(t); }},
                    {"--model", "MESH", "What to draw (default: the target's outline and axes)",
                     take_path(model_)}}};
    given_.add(description.options, files_);
    given_.add(description.options, options_, ArValues{calibration_});
    given_.add(description.options, soft_, ArValues{calibration_});
    input_.add_flags(description.options);
  }

  void run(Job& job) override {
    settle(job);
    const double frame_seconds = files_.output.empty() ? 0.01 : options_.model.soft ? 0.2 : 0.05;
    job.start(frame_seconds * input_.estimate_frames());
    Context& context = job.context();
    if (options_.calibration)
      options_.calibration = load_calibration(calibration_, options_.lens, job.memory_limit());
    const std::optional<Mesh> model =
        model_.empty() ? std::nullopt : std::optional(job.load(model_));
    VideoReader video = input_.open(context, /*color=*/!files_.output.empty());
    options_.pixel_aspect = video.info().pixel_aspect;
    job.end_stage("open");

    job.show_only_progress_of("reading frames");
    Augmenter augmenter(context, target_, model ? &*model : nullptr, options_);
    job.end_stage("prepare");

    defer_interruptions();
    const Summary summary = augment_video(context, video, augmenter, files_);
    job.end_stage("frames");
    report(job, video.info(), summary);
  }

 private:
  void settle(Job& job) {
    refuse_if(files_.output.empty() && files_.poses.empty(), "give --output or --poses");
    const Target picture = picture_.empty() ? Target() : picture_;
    target_ = as_usage([&] { return choose_target(picture, corners_); }, with_target_flags);
    as_usage([&] { validate(files_, target_); }, with_target_flags);
    const std::string soft_flag = given_.last_that_needs("soft");
    refuse_if(!soft_flag.empty() && !given_.has("soft"), soft_flag + " needs --soft");
    const std::string model_flag = given_.last_that_needs("model");
    refuse_if(!model_flag.empty() && model_.empty(), model_flag + " needs --model");
    if (options_.model.soft) options_.model.soft = soft_;
    options_.model.warn_of_missing_textures = false;
    if (options_.calibration && options_.lens) options_.calibration->lens = *options_.lens;
    as_usage([&] { validate(options_); }, as_flag_fault);

    job.set_inputs(input_.paths_and({picture_, model_, calibration_, files_.use_poses}));
    job.claim_outputs({files_.output, files_.poses});
    if (!model_.empty() && files_.output.empty()) {
      job.warn("--model has no effect without --output");
      model_.clear();
      options_.model = {};
    }
  }

  void report(Job& job, const VideoInfo& video, const Summary& summary) const {
    const Vec2<double> size = summary.target_size;
    job.result() = {{"frames", summary.frames},       {"width", video.width},
                    {"height", video.height},         {"frames_found", summary.frames_found},
                    {"losses", summary.losses},       {"focal", summary.focal},
                    {"target_size", {size.x, size.y}}};
    std::string done = fmt::format(
        "{} in {} of {} of {}x{}", files_.use_poses.empty() ? "Found the target" : "Had a pose",
        summary.frames_found, counted(summary.frames, "frame"), video.width, video.height);
    if (summary.losses > 0)
      done += fmt::format(", and lost it {}", counted(summary.losses, "time"));
    if (summary.frames_found > 0)
      done += fmt::format("\nFocal length: {:.1f} pixels", summary.focal);
    job.report(done);
  }

  VideoInput input_;
  fs::path picture_;
  std::optional<TargetCorners> corners_;
  fs::path model_;
  fs::path calibration_;
  Files files_;
  AugmenterOptions options_;
  SoftModelOptions soft_;
  Target target_;
};

}  // namespace

std::unique_ptr<Command> make_ar_command() { return std::make_unique<ArCommand>(); }

}  // namespace trilume::cli
