#include <fmt/format.h>

#include "trilume/io/numbered_name.h"
#include "trilume/softbody/options.h"

#include "core/text.h"
#include "support/command.h"
#include "support/interruption.h"

namespace trilume::cli {
namespace {

namespace fs = std::filesystem;

Json describe_body(const std::string& name, Index points, const softbody::Measures& measures) {
  Json body{{"name", name}, {"points", points}};

  for_each_option(measures, OptionUse::all, [&](const auto& value, const Option& option) {
    body[option.name == "bounds" ? "bbox" : option.name] = as_json<Json>(value);
  });
  return body;
}

class SimulateCommand final : public Command {
 public:
  SimulateCommand() {
    description = {
        .name = "simulate",
        .summary = "Bend, dent, break and melt soft bodies",
        .examples = {"simulate bounce.toml -o final.obj --video bounce.mp4",
                     "simulate beam.toml -o beam_%04d.obj --points beam.csv --integrator implicit",
                     "simulate melt.toml --picture melt.png --duration 0.5 --size 1920x1080"},
        .options = {{"SCENE", "FILE", "A TOML file of bodies, obstacles and heaters",
                     [this](Text t) { scene_ = t; }, true}}};
    given_.add(description.options, files_, [](Text t, fs::path& path) {
      take_path(path)(t);
      as_usage([&] { return NumberedName::parse(t); });
    });
    given_.add(description.options, overrides_);
    check_each_flag(description.options, [this] { require_in_range(overrides_, "simulate"); });
  }

  void run(Job& job) override {
    settle(job);
    softbody::SceneFile scene(scene_, overrides_, job.memory_limit());
    job.start(job.chooses_device() ? scene.estimate_seconds(files_) : 0);
    // Until there are frames to keep, Ctrl-C ends the command at once.
    scene.load(job.context());
    defer_interruptions();
    softbody::Simulation simulation = scene.simulate(
        job.context(), files_, [&](std::string_view stage) { job.end_stage(stage); });
    report(job, simulation);
  }

 private:
  void settle(Job& job) {
    refuse_if(!given_.last_that_needs("picture").empty() && files_.picture.empty() &&
                  files_.video.empty(),
              "--size, --eye, --look-at, --fov and --samples need --picture or --video");
    softbody::FilmOptions film;
    as_usage([&] { softbody::apply_overrides(overrides_, film); }, whole_fault);
    job.set_inputs({scene_});
    files_.inputs = {scene_};
    job.claim_outputs({files_.surface, files_.points, files_.picture, files_.video});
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
                    {"integrator", choice_name(world.integrator)},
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
