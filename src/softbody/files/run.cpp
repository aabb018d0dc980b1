// A whole run, from a world or a scene file to its outputs.

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include "core/context_state.h"
#include "softbody/files/recorder.h"
#include "softbody/files/scene_reader.h"

namespace trilume::softbody {
namespace {

/// While it lives, whatever reports progress on the context is seen as a part of one whole run.
class RunReports {
 public:
  explicit RunReports(Context& context)
      : on_progress_(context.state().on_progress, std::bind_front(&RunReports::report, this)),
        on_warning_(context.state().on_warning, std::bind_front(&RunReports::warn, this)) {}

  /// Takes the fractions of the run at which the next `advance_to` starts and ends.
  void begin_advance(double from, double to) {
    from_ = from;
    to_ = to;
    is_writing_ = false;
  }

  /// Until the next advance, a warning is dropped if an earlier frame drew the same one.
  void begin_output() {
    from_ = to_;
    is_writing_ = true;
    earlier_warnings_.merge(frame_warnings_);
    frame_warnings_.clear();
  }

  /// Lets outputs still be written after the run has been cancelled.
  void stop_cancelling() { can_cancel_ = false; }

 private:
  bool report(const ProgressCallback& earlier, const Progress& progress) {
    if (!earlier || !can_cancel_) return true;
    const double share = progress.stage == "simulating" ? progress.fraction : 0;
    done_ = std::max(done_, std::min(from_ + (to_ - from_) * share, to_));
    return earlier({"simulating", done_});
  }

  void warn(const WarningCallback& earlier, const std::string& message) {
    if (is_writing_) {
      std::string words = message;
      std::erase_if(words, [](char c) { return c >= '0' && c <= '9'; });
      if (earlier_warnings_.contains(words)) return;
      frame_warnings_.insert(std::move(words));
    }
    if (earlier) earlier(message);
  }

  CallbackFilter<ProgressCallback> on_progress_;
  CallbackFilter<WarningCallback> on_warning_;
  double from_ = 0;
  double to_ = 0;
  double done_ = 0;
  bool is_writing_ = false;
  bool can_cancel_ = true;
  /// Warnings are remembered without their digits, which hold the frame's number.
  std::set<std::string> earlier_warnings_;
  std::set<std::string> frame_warnings_;
};

void run_frames(Context& context, Simulation& simulation, Recorder& recorder,
                const StageCallback& on_stage) {
  const World& world = simulation.world();
  const Index frames = frame_count(world);
  const auto share_at = [&](double time) { return frames > 1 ? time / world.duration : 1; };
  RunReports reports(context);
  try {
    for (Index frame = 0; frame < frames; ++frame) {
      const double time = frame_time(world, frame);
      reports.begin_advance(share_at(simulation.time()), share_at(time));
      if (frame > 0) simulation.advance_to(context, time);
      if (on_stage) on_stage("simulate");
      reports.begin_output();
      recorder.record(context, simulation);
      context.report_progress("simulating", 1);
    }
    recorder.finish(context);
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
  return SceneFile(scene, overrides).simulate(context, outputs, on_stage);
}

WorldFile load_world(Context& context, const std::filesystem::path& path) {
  return read_world(context, TomlValue::read(path));
}

SceneFile::SceneFile(const std::filesystem::path& path, const Overrides& overrides)
    : root_(std::make_shared<const TomlValue>(TomlValue::read(path))), overrides_(overrides) {}

const WorldFile& SceneFile::load(Context& context) {
  if (loaded_) return *loaded_;
  WorldFile read = read_world(context, *root_);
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
