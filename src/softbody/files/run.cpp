// A whole run, from a world or a scene file to its outputs.

#include "softbody/files/recorder.h"
#include "softbody/files/run_reports.h"
#include "softbody/files/scene_reader.h"

namespace trilume::softbody {
namespace {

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

Simulation simulate_scene(Context& context, const TomlValue& scene, const WorldFile& read,
                          OutputFiles outputs, const StageCallback& on_stage) {
  outputs.inputs.insert(outputs.inputs.end(), read.files.begin(), read.files.end());
  return run(context, read.world, outputs, read.film, on_stage, [&](World valid) {
    try {
      return Simulation(context, std::move(valid));
    } catch (const BodyError& error) {
      refuse_body(scene, error);
    } catch (const ArgumentError& error) {
      scene.refuse_entry(error.what());
    }
  });
}

Simulation simulate(Context& context, const std::filesystem::path& scene,
                    const OutputFiles& outputs, const Overrides& overrides,
                    const StageCallback& on_stage) {
  const TomlValue root = TomlValue::read(scene);
  const WorldFile read = read_world(context, root, overrides);
  if (on_stage) on_stage("read");
  return simulate_scene(context, root, read, outputs, on_stage);
}

}  // namespace trilume::softbody
