// A whole run, from a world or a scene file to its outputs.

#include <algorithm>
#include <functional>
#include <utility>

#include <fmt/format.h>

#include "trilume/io/mesh_file.h"
#include "trilume/io/numbered_name.h"
#include "trilume/io/output_file.h"
#include "trilume/io/output_guard.h"
#include "trilume/mesh/measure.h"
#include "trilume/softbody/files.h"
#include "trilume/video/video_writer.h"

#include "core/context_state.h"
#include "core/text.h"
#include "core/warning_gatherer.h"
#include "io/image/image_writer.h"
#include "io/mesh/mesh_formats.h"
#include "softbody/files/frame_files.h"
#include "softbody/files/scene_reader.h"
#include "softbody/film/stage.h"
#include "softbody/setup/checks.h"

namespace trilume::softbody {
namespace {

namespace fs = std::filesystem;

constexpr Index most_numbered_files = 1'000'000;

/// Turns the frames of a run into its output files.
class Recorder {
 public:
  /// Checks every output, for a valid world. Throws FileError and ArgumentError.
  Recorder(const World& world, const OutputFiles& outputs, const FilmOptions& film,
           StageCallback on_stage)
      : world_(world), film_options_(film), on_stage_(std::move(on_stage)) {
    validate(film);
    for (const fs::path& input : outputs.inputs) {
      std::error_code error;  // a scene lists its missing textures too
      if (fs::exists(input, error)) guard_.add_inputs({input});
    }
    for (const Body& body : world.bodies) guard_.add_companions(companions_of({}, *body.mesh));
    for (const Obstacle& obstacle : world.obstacles)
      guard_.add_companions(companions_of({}, *obstacle.mesh));
    add_still(Kind::points, outputs.points);
    add_still(Kind::picture, outputs.picture);
    add_still(Kind::surface, outputs.surface);
    if (outputs.video.empty()) return;
    if (NumberedName::parse(outputs.video))
      throw FileError(outputs.video, "a video is one file, so its name takes no frame number");
    guard_.add_output_with_partial(outputs.video);
    video_.emplace(outputs.video, VideoInfo{.fps = world.fps});
  }

  /// Takes the simulation's state as the next frame.
  void record(Context& context, Simulation& simulation) {
    if (stills_.empty() && !video_) return;
    if (!film_ && (video_ || has(Kind::picture)))
      film_ = std::make_unique<Film>(context, simulation, film_options_);
    Frame frame = capture(context, simulation);
    for (const Still& still : stills_) {
      if (!still.numbered) continue;
      OutputFile file(still.numbered->with(frames_));
      write(context, still.kind, frame, file);
    }
    if (video_) {
      video_->write(context, picture_of(context, frame));
      end_stage("write");
    }
    ++frames_;
    if (std::ranges::none_of(stills_, [](const Still& still) { return still.file != nullptr; }))
      return;
    for (auto& surface : frame.surfaces)
      surface = std::make_shared<const Mesh>(to_device(context, *surface));
    last_ = std::move(frame);
    end_stage("surface");
  }

  /// Writes and closes the outputs, after the last frame.
  void finish(Context& context) {
    for (Still& still : stills_) {
      if (!still.file || !last_) continue;
      write(context, still.kind, *last_, *still.file);
      still.file.reset();
    }
    if (video_) video_->finish();
    end_stage("write");
  }

  /// Keeps what was recorded before a failure. It takes the place of `finish`, or of what is left
  /// of it.
  void keep_partial(Context& context) {
    if (video_) video_->keep_partial(context);
    if (!last_) return;
    Frame& frame = *last_;
    for (const Still& still : stills_) {
      if (!still.file || still.file->is_stream()) continue;
      try {
        OutputFile file(still.path);
        file.make_partial();
        write(context, still.kind, frame, file);
        context.warn(fmt::format("the last good frame, at {:.6g} s, is kept in {}", frame.time,
                                 printable(file.name().native())));
      } catch (const Error& error) {
        context.warn(error.what());
      }
    }
  }

 private:
  enum class Kind : std::uint8_t { surface, points, picture };

  /// An output that shows one frame to a file.
  struct Still {
    Kind kind;
    fs::path path;
    std::optional<NumberedName> numbered;
    /// The file is open from the start until the last frame is in it. It is null for a numbered
    /// output.
    std::unique_ptr<OutputFile> file;
  };

  /// As much of a state as the outputs need.
  struct Frame {
    double time = 0;
    std::vector<std::shared_ptr<const Mesh>> surfaces;
    std::vector<Points> points;
    /// The picture is empty until it is needed.
    Image<std::uint8_t> picture;
  };

  void add_still(Kind kind, const fs::path& path) {
    if (path.empty()) return;
    Still still{kind, path, NumberedName::parse(path)};
    if (still.numbered) {
      const Index frames = frame_count(world_);
      if (frames > most_numbered_files)
        throw FileError(path, fmt::format("this would be {} files, and the limit is {}", frames,
                                          most_numbered_files));
      for (Index frame = 0; frame < frames; ++frame) guard_.add_output(still.numbered->with(frame));
    } else {
      guard_.add_output_with_partial(path);
    }
    auto file = std::make_unique<OutputFile>(still.numbered ? still.numbered->with(0) : path);
    if (kind == Kind::surface) output_format(*file, {});
    if (kind == Kind::points) require_point_format(*file);
    if (kind == Kind::picture && named_image_format(*file) == ImageFormat::pgm)
      throw FileError(path, "PGM cannot hold colours; PNG, JPEG and PPM can");
    if (!still.numbered) still.file = std::move(file);
    stills_.push_back(std::move(still));
  }

  bool has(Kind kind) const { return std::ranges::count(stills_, kind, &Still::kind) > 0; }

  bool draws_every_frame() const {
    return video_ || std::ranges::any_of(stills_, [](const Still& still) {
             return still.kind == Kind::picture && still.numbered;
           });
  }

  Frame capture(Context& context, Simulation& simulation) const {
    Frame frame{simulation.time()};
    for (int body = 0; body < std::ssize(world_.bodies); ++body) {
      if (film_ || has(Kind::surface)) frame.surfaces.push_back(simulation.surface(context, body));
      if (has(Kind::points)) frame.points.push_back(simulation.points(context, body));
    }
    end_stage("surface");
    return frame;
  }

  const Image<std::uint8_t>& picture_of(Context& context, Frame& frame) {
    if (!frame.picture.empty()) return frame.picture;
    if (!film_options_.camera.eye) {
      if (draws_every_frame()) {
        warn_of_lost_body(context, frame);
      } else {
        film_->reframe(context, frame.surfaces);
      }
    }
    frame.picture = film_->render(context, frame.surfaces);
    end_stage("render");
    return frame.picture;
  }

  void warn_of_lost_body(Context& context, const Frame& frame) {
    for (int body = 0; body < std::ssize(frame.surfaces) && !has_lost_body_; ++body) {
      const Box3d box = triangle_bounds(context, *frame.surfaces[body]);
      if (box.empty() || is_in_view(film_->camera(), box.center())) continue;
      has_lost_body_ = true;
      context.warn(fmt::format(
          "{} leaves the picture at {:.6g} s; to choose the view, set eye and look_at in [camera], "
          "or as options",
          describe_body(world_, body), frame.time));
    }
  }

  void write(Context& context, Kind kind, Frame& frame, OutputFile& file) {
    if (kind == Kind::surface) write_surfaces(context, world_, frame.surfaces, file);
    if (kind == Kind::points) write_point_records(context, frame.points, file);
    if (kind == Kind::picture) {
      write_image(context, picture_of(context, frame), file);
      file.commit();
    }
    end_stage("write");
  }

  void end_stage(std::string_view stage) const {
    if (on_stage_) on_stage_(stage);
  }

  World world_;
  FilmOptions film_options_;
  StageCallback on_stage_;
  OutputGuard guard_;
  std::vector<Still> stills_;
  std::optional<VideoWriter> video_;
  std::unique_ptr<Film> film_;
  bool has_lost_body_ = false;
  Index frames_ = 0;
  /// The last good frame, which shares nothing with the simulation.
  std::optional<Frame> last_;
};

/// While it lives, whatever reports progress on the context is seen as a part of one whole run.
class RunReports {
 public:
  explicit RunReports(Context& context)
      : on_progress_(context.state().on_progress, std::bind_front(&RunReports::report, this)) {}

  /// Takes the fractions of the run at which the next `advance_to` starts and ends.
  void begin_advance(double from, double to) {
    from_ = from;
    to_ = to;
  }

  void begin_output() { from_ = to_; }

  /// Lets outputs still be written after the run has been cancelled.
  void stop_cancelling() { can_cancel_ = false; }

 private:
  bool report(const ProgressCallback& earlier, const Progress& progress) {
    if (!earlier || !can_cancel_) return true;
    const double share = progress.stage == "simulating" ? progress.fraction : 0;
    done_ = std::max(done_, std::min(from_ + (to_ - from_) * share, to_));
    return earlier({"simulating", done_});
  }

  CallbackFilter<ProgressCallback> on_progress_;
  double from_ = 0;
  double to_ = 0;
  double done_ = 0;
  bool can_cancel_ = true;
};

void run_frames(Context& context, Simulation& simulation, Recorder& recorder,
                const StageCallback& on_stage) {
  const World& world = simulation.world();
  const Index frames = frame_count(world);
  const auto share_at = [&](double time) { return frames > 1 ? time / world.duration : 1; };
  RunReports reports(context);
  WarningGatherer warnings;
  try {
    for (Index frame = 0; frame < frames; ++frame) {
      const double time = frame_time(world, frame);
      reports.begin_advance(share_at(simulation.time()), share_at(time));
      if (frame > 0) simulation.advance_to(context, time);
      if (on_stage) on_stage("simulate");
      reports.begin_output();
      warnings.during(context, [&] { recorder.record(context, simulation); });
      context.report_progress("simulating", 1);
    }
    warnings.during(context, [&] { recorder.finish(context); });
  } catch (...) {
    reports.stop_cancelling();
    reports.begin_output();
    recorder.keep_partial(context);
    throw;
  }
}

/// `start` makes the simulation.
template <class Start>
Simulation run(Context& context, World world, const OutputFiles& outputs, const FilmOptions& film,
               const StageCallback& on_stage, const Start& start) {
  require_valid(world);
  Recorder recorder(world, outputs, film, on_stage);
  Simulation simulation = start(std::move(world));
  if (on_stage) on_stage("sample");
  run_frames(context, simulation, recorder, on_stage);
  return simulation;
}

}  // namespace

Simulation simulate(Context& context, World world, const OutputFiles& outputs,
                    const FilmOptions& film, const StageCallback& on_stage) {
  return run(context, std::move(world), outputs, film, on_stage,
             [&](World valid) { return Simulation(context, std::move(valid)); });
}

Simulation simulate(Context& context, const std::filesystem::path& scene,
                    const OutputFiles& outputs, const Overrides& overrides,
                    const StageCallback& on_stage) {
  return SceneFile(scene, overrides, HostMemory(context).limit())
      .simulate(context, outputs, on_stage);
}

WorldFile load_world(Context& context, const std::filesystem::path& path,
                     const std::filesystem::path& asset_root, std::optional<double> time) {
  return read_world(context, TomlValue::read(HostMemory(context), path), asset_root, time);
}

SceneFile::SceneFile(const std::filesystem::path& path, const Overrides& overrides,
                     std::size_t memory_limit)
    : root_(std::make_shared<const TomlValue>(TomlValue::read(HostMemory(memory_limit), path))),
      overrides_(overrides),
      memory_limit_(memory_limit) {}

const WorldFile& SceneFile::load(Context& context) {
  if (loaded_) return *loaded_;
  WorldFile read = read_world(context, *root_, overrides_.asset_root, overrides_.time);
  apply_overrides(overrides_, read.world);
  apply_overrides(overrides_, read.film);
  return loaded_.emplace(std::move(read));
}

Simulation SceneFile::simulate(Context& context, OutputFiles outputs,
                               const StageCallback& on_stage) {
  const WorldFile& read = load(context);
  if (on_stage) on_stage("read");
  outputs.inputs.insert(outputs.inputs.end(), read.files.begin(), read.files.end());
  return run(context, read.world, outputs, read.film, on_stage, [&](World valid) {
    try {
      return Simulation(context, std::move(valid));
    } catch (const BodyError& error) {
      refuse_body(*root_, error);
    } catch (const ArgumentError& error) {
      root_->refuse_entry(error.what());
    }
  });
}

}  // namespace trilume::softbody
