#include <fmt/format.h>

#include "trilume/ar/files.h"
#include "trilume/core/error.h"

#include "ar/spellings.h"
#include "support/interruption.h"
#include "support/job.h"
#include "support/values.h"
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

softbody::Material parse_material(Text text) {
  try {
    return softbody::preset(text);
  } catch (const ArgumentError& error) {
    throw UsageError(error.what());
  }
}

template <class Number>
auto take_number(Number& target) {
  return [&target](Text t) { target = parse_number(t); };
}

template <class Vector>
auto take_vector(Vector& target) {
  return [&target](Text t) { target = parse_vector(t); };
}

class ArCommand final : public Command {
 public:
  Description describe() override {
    Description description{
        .name = "ar",
        .summary = "Stand a model, rigid or soft, on a picture in a video",
        .examples = {"ar clip.mp4 --target cover.jpg --model statue.obj -o out.mp4",
                     "ar clip.mp4 --target cover.jpg --poses poses.csv --calibration camera.yml",
                     "ar clip.mp4 --corners 364,12,595,68,560,178,298,100 --model cow.obj --soft "
                     "-o out.mp4"},
        .reads_meshes = true,
        .options = {
            input_.inputs_option(),
            {"--target", "PICTURE", "What to look for: a flat picture, cropped to its edges",
             take_path(picture_)},
            {"--corners", "X0,Y0,...,Y3",
             "Or a rectangle in the first frame, clockwise from its top left",
             [this](Text t) { corners_ = parse_corners(t); }},
            {"--model", "MESH", "What to draw (default: the target's outline and axes)",
             take_path(model_)},
            {"-o,--output", "VIDEO",
             "MP4, MOV, MKV, WebM or Y4M, or PNG or JPEG for one frame; - for standard output",
             take_path(files_.output)},
            {"--poses", "FILE",
             "Each frame's corners, rvec and tvec, as CSV or NPY; - for standard output",
             take_path(files_.poses)},
            {"--use-poses", "FILE", "Draw at these poses, and do not track",
             take_path(files_.use_poses)},
            {"--focal", "PIXELS", "The focal length (default: estimated)",
             take_number(options_.focal)},
            {"--calibration", "FILE", "OpenCV's or ROS's camera matrix and distortion",
             take_path(calibration_)},
            {"--target-width", "M", "In metres (default 0.2)", take_number(options_.target_width)},
            {"--target-height", "M",
             "(default: by the picture's shape, or the corners' perspective)",
             take_number(options_.target_height)}}};
    add_noted(description, model_options(), model_option_);
    add_noted(description, soft_options(), soft_option_);
    input_.add_flags(description.options);
    return description;
  }

  void run(Job& job) override {
    settle(job);
    const double frame_seconds = files_.output.empty() ? 0.01 : is_soft_ ? 0.2 : 0.05;
    job.start(/*seconds_per_gigabyte=*/0, frame_seconds * input_.estimate_frames());
    Context& context = job.context();
    if (!calibration_.empty()) options_.calibration = load_calibration(calibration_);
    const std::optional<Mesh> model =
        model_.empty() ? std::nullopt : std::optional(job.load(model_));
    VideoReader video = input_.open(context, /*color=*/!files_.output.empty());
    options_.pixel_aspect = video.info().pixel_aspect;
    job.end_stage("open");

    job.show_only_progress_of("reading frames");
    const Target target = corners_ ? *corners_ : picture_.empty() ? Target() : picture_;
    Augmenter augmenter(context, target, model ? &*model : nullptr, options_);
    job.end_stage("prepare");

    defer_interruptions();
    const Summary summary = augment_video(context, video, augmenter, files_);
    job.end_stage("frames");
    report(job, video.info(), summary);
  }

 private:
  std::vector<Flag> model_options() {
    ModelOptions& model = options_.model;
    return {
        {"--size", "M", "The model's longest side (default: 2/3 of the target's shorter one)",
         take_number(model.size)},
        {"--scale", "S", "Or the metres in one of its units", take_number(model.scale)},
        {"--up", "X,Y,Z", "Its direction that is up (default: y for OBJ and glTF, and otherwise z)",
         take_vector(model.up)},
        {"--rotate", "X,Y,Z", "Degrees about the target's x, then y, then z, before it is set down",
         take_vector(model.rotate)},
        {"--translate", "X,Y,Z",
         "Metres from the target's centre: right, to its top, and out of it",
         take_vector(model.translate)},
        {"--as-is", "", "Its coordinates are the target's: do not stand, fit or centre it",
         [&model](Text) { model.as_is = true; }},
        {"--color", "COLOR", "RRGGBB, or R,G,B from 0 to 1, in place of its own",
         [&model](Text t) { model.color = parse_color(t); }},
        {"--light", "X,Y,Z", "Toward the main light (default -0.7,-0.3,1)",
         take_vector(model.light)},
        {"--shadow", "WHERE", "It falls on the plane (the default), the target, or none",
         [&model](Text t) { model.shadow = parse_choice<ShadowReach>(t, shadow_names); }},
        {"--samples", "N", "For each pixel on an edge (default 8)",
         [&model](Text t) { model.samples = parse_count(t); }},
        {"--soft", "", "Make it a soft body, which feels gravity and the target's motion",
         [this](Text) { is_soft_ = true; }}};
  }

  std::vector<Flag> soft_options() {
    return {{"--material", "NAME",
             "Such as jelly, rubber or clay (default: a jelly that suits its size)",
             [this](Text t) { soft_.material = parse_material(t); }},
            {"--young", "PA", "In place of the material's modulus", take_number(soft_.young)},
            {"--spacing", "M", "Between its points (default: for a few thousand)",
             take_number(soft_.spacing)},
            {"--loose", "", "Let it slide, roll and fall over; otherwise its base is glued down",
             [this](Text) { soft_.loose = true; }}};
  }

  /// Each leaves its name in `given`.
  static void add_noted(Description& description, const std::vector<Flag>& options,
                        std::string& given) {
    for (const Flag& option : options) {
      description.options.push_back(option);
      description.options.back().take = [option, &given](Text t) {
        given = option.names;
        option.take(t);
      };
    }
  }

  void settle(Job& job) {
    const auto refuse_if = [](bool condition, Text cause) {
      if (condition) throw UsageError(cause);
    };
    refuse_if(files_.output.empty() && files_.poses.empty(), "give --output or --poses");
    refuse_if(corners_ && !picture_.empty(), "give --target or --corners, not both");
    refuse_if(!corners_ && picture_.empty() && files_.use_poses.empty(),
              "give --target, --corners or --use-poses");
    refuse_if(corners_ && !files_.use_poses.empty(),
              "--use-poses takes the place of --corners; give --target-height for the shape");
    refuse_if(options_.focal && !calibration_.empty(), "give --focal or --calibration, not both");
    refuse_if(!soft_option_.empty() && !is_soft_, soft_option_ + " needs --soft");
    refuse_if(!model_option_.empty() && model_.empty(), model_option_ + " needs --model");
    if (is_soft_) options_.model.soft = soft_;
    options_.model.warn_of_missing_textures = false;
    try {
      validate(options_);
      if (corners_) const Augmenter trial(job.host(), *corners_);
    } catch (const ArgumentError& error) {
      throw UsageError(as_flag_fault(error));
    }
    std::vector<fs::path> all = input_.paths();
    for (const fs::path& path : {picture_, model_, calibration_, files_.use_poses}) {
      if (!path.empty()) all.push_back(path);
    }
    job.set_inputs(all);
    for (const fs::path& path : {files_.output, files_.poses}) {
      if (!path.empty()) job.claim_output(path);
    }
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
  bool is_soft_ = false;
  SoftModelOptions soft_;
  /// The last of each kind that was given.
  std::string model_option_;
  std::string soft_option_;
};

}  // namespace

std::unique_ptr<Command> make_ar_command() { return std::make_unique<ArCommand>(); }

}  // namespace trilume::cli
