#include <algorithm>

#include <fmt/format.h>

#include "core/text.h"
#include "softbody/files/run_cost.h"
#include "softbody/files/scene_reader.h"
#include "support/interruption.h"
#include "support/job.h"
#include "support/numbered_name.h"
#include "support/values.h"

namespace trilume::cli {
namespace {

namespace fs = std::filesystem;

double parse_positive(std::string_view text) {
  const double number = parse_number(text);
  if (!(number > 0 && std::isfinite(number))) refuse(text, "a positive number");
  return number;
}

Json to_json(Vec3d v) { return {v.x, v.y, v.z}; }

Json describe_body(const std::string& name, Index points, const softbody::Measures& measures) {
  return {{"name", name},
          {"points", points},
          {"volume", measures.volume},
          {"mass", measures.mass},
          {"center_of_mass", to_json(measures.center_of_mass)},
          {"momentum", to_json(measures.momentum)},
          {"angular_momentum", to_json(measures.angular_momentum)},
          {"kinetic_energy", measures.kinetic_energy},
          {"elastic_energy", measures.elastic_energy},
          {"bbox", {to_json(measures.bounds.min), to_json(measures.bounds.max)}},
          {"pieces", measures.pieces},
          {"broken_bonds", measures.broken_bonds},
          {"molten_points", measures.molten_points}};
}

class SimulateCommand final : public Command {
 public:
  Description describe() override {
    const auto path = [](fs::path& target) {
      return [&target](Text t) {
        if (t.empty()) throw UsageError("the name is empty");
        parse_numbered_name(t);
        target = t;
      };
    };
    const auto positive = [](std::optional<double>& target) {
      return [&target](Text t) { target = parse_positive(t); };
    };
    return {
        .name = "simulate",
        .summary = "Bend, dent, break and melt soft bodies",
        .examples = {"simulate bounce.toml -o final.obj --video bounce.mp4",
                     "simulate beam.toml -o beam_%04d.obj --points beam.csv --integrator implicit",
                     "simulate melt.toml --picture melt.png --duration 0.5 --size 1920x1080"},
        .options = {
            {"SCENE", "FILE", "A TOML file of bodies, obstacles and heaters",
             [this](Text t) { scene_ = t; }, true},
            {"-o,--output", "FILE", "The final surface, as a mesh; out_%04d.obj writes every frame",
             path(files_.surface)},
            {"--points", "FILE",
             "Each point's place, strain, stress and more, as NPY or CSV; may be numbered",
             path(files_.points)},
            {"--picture", "FILE", "A picture of the last frame; may be numbered",
             path(files_.picture)},
            {"--video", "VIDEO", "Every frame, as MP4, MOV, MKV, WebM or Y4M", path(files_.video)},
            {"--duration", "SECONDS", "In place of the scene's",
             [this](Text t) { overrides_.duration = parse_duration(t); }},
            {"--fps", "N", "Frames a second, in place of the scene's", positive(overrides_.fps)},
            {"--integrator", "NAME", "verlet, euler, rk4 or implicit, in place of the scene's",
             [this](Text t) {
               overrides_.integrator =
                   parse_choice<softbody::Integrator>(t, softbody::integrator_names);
             }},
            {"--time-step", "SECONDS", "The longest step (default: the stable one)",
             positive(overrides_.time_step)},
            {"--size", "WxH", "Of pictures, in pixels (default: the scene's, or 1280x720)",
             [this](Text t) { overrides_.size = parse_size(t); }},
            {"--eye", "X,Y,Z", "Where the camera stands (default: so as to frame the motion)",
             [this](Text t) { overrides_.eye = parse_vector(t); }},
            {"--look-at", "X,Y,Z", "What it looks at (default: the middle of what is shown)",
             [this](Text t) { overrides_.look_at = parse_vector(t); }},
            {"--fov", "DEG", "The vertical field of view (default: the scene's, or 30)",
             [this](Text t) { overrides_.fov = parse_number(t); }},
            {"--samples", "N", "For each pixel of a picture (default: the scene's, or 8)",
             [this](Text t) { overrides_.samples = parse_integer(t); }}}};
  }

  void run(Job& job) override {
    settle(job);
    const TomlValue scene = TomlValue::read(scene_);
    job.start(0, job.chooses_device() ? softbody::estimate_seconds(scene, files_, overrides_) : 0);
    const softbody::WorldFile read = softbody::read_world(job.context(), scene, overrides_);
    job.end_stage("read");
    defer_interruptions();
    softbody::Simulation simulation = softbody::simulate_scene(
        job.context(), scene, read, files_,
        [&](std::string_view stage) { job.end_stage(std::string(stage)); });
    report(job, simulation);
  }

 private:
  static double parse_duration(std::string_view text) {
    const double seconds = parse_non_negative(text);
    if (!std::isfinite(seconds)) refuse(text, "finite");
    return seconds;
  }

  void settle(Job& job) {
    const auto& given = overrides_;
    const bool shapes_picture =
        given.size || given.eye || given.look_at || given.fov || given.samples;
    if (shapes_picture && files_.picture.empty() && files_.video.empty())
      throw UsageError("--size, --eye, --look-at, --fov and --samples need --picture or --video");
    softbody::FilmOptions film;
    try {
      softbody::apply_overrides(overrides_, film);
    } catch (const ArgumentError& error) {
      throw UsageError(error.what());
    }
    job.set_inputs({scene_});
    files_.inputs = {scene_};
    for (const fs::path& path : {files_.surface, files_.points, files_.picture, files_.video}) {
      if (!path.empty()) job.claim_output(path);
    }
  }

  static void report(Job& job, softbody::Simulation& simulation) {
    const softbody::World& world = simulation.world();
    Json bodies = Json::array();
    Index points = 0;
    std::string changes;
    for (int i = 0; i < std::ssize(world.bodies); ++i) {
      const std::string& given = world.bodies[i].name;
      const std::string name = given.empty() ? fmt::format("body {}", i) : given;
      const softbody::Measures measures = simulation.measure(job.context(), i);
      bodies.push_back(describe_body(name, simulation.point_count(i), measures));
      points += simulation.point_count(i);
      if (measures.molten_points > 0) {
        changes += fmt::format("\n{}: {} molten", printable(name),
                               counted(measures.molten_points, "point"));
      } else if (measures.broken_bonds > 0) {
        changes +=
            fmt::format("\n{}: {} broken, in {}", printable(name),
                        counted(measures.broken_bonds, "bond"), counted(measures.pieces, "piece"));
      }
    }
    const Index frames = softbody::frame_count(world);
    job.result() = {{"points", points},
                    {"steps", simulation.steps()},
                    {"frames", frames},
                    {"duration", simulation.time()},
                    {"integrator", spelling_of(world.integrator, softbody::integrator_names)},
                    {"time_step", simulation.time_step()},
                    {"bodies", bodies}};
    job.report(fmt::format("{} through {:.6g} s, in {} and {}{}", counted(points, "point"),
                           simulation.time(), counted(simulation.steps(), "step"),
                           counted(frames, "frame"), changes));
  }

  fs::path scene_;
  softbody::OutputFiles files_;
  softbody::Overrides overrides_;
};

}  // namespace

std::unique_ptr<Command> make_simulate_command() { return std::make_unique<SimulateCommand>(); }

}  // namespace trilume::cli
