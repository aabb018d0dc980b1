// Simulations, their films, and whole runs.

#include <algorithm>

#include "bindings/softbody/soft_world.h"
#include "core/text.h"
#include "support/held.h"
#include "support/runtime.h"

namespace trilume::python {
namespace {

namespace fs = std::filesystem;
namespace sb = softbody;

/// A simulation, with the rest of its Python `World`.
struct Run : sb::Simulation {
  sb::FilmOptions film;
  std::vector<fs::path> files;
};
using HeldRun = Held<Run>;
using HeldFilm = Held<sb::Film>;

/// `start(context)` makes the simulation of `read`.
template <class Start>
HeldRun hold(Call& call, const sb::WorldFile& read, const Start& start) {
  return HeldRun(call.run([&](Context& context) {
    return std::make_unique<Run>(Run{start(context), read.film, read.files});
  }));
}

/// Reads the argument "body", which is a number or a name.
int body_of(const Run& run, Options& given) {
  const std::vector<sb::Body>& bodies = run.world().bodies;
  if (!nb::isinstance<nb::str>(given.find("body"))) return given.get<int>("body");
  const auto name = given.get<std::string>("body");
  const auto found = std::ranges::find(bodies, name, &sb::Body::name);
  if (!name.empty() && found != bodies.end()) return static_cast<int>(found - bodies.begin());
  std::vector<std::string_view> names;
  for (const sb::Body& body : bodies) {
    if (!body.name.empty()) names.push_back(body.name);
  }
  throw ArgumentError(
      fmt::format("{}: {}", given.function(), describe_unknown("body", name, names)));
}

sb::WorldFile world_from(Call& call, nb::handle world) {
  auto read = soft_part_from<sb::WorldFile>(call, world, "world");
  validate(read.film);
  return read;
}

HeldRun make_simulation(nb::handle device, nb::handle world) {
  Call call("Simulation", device_of(device));
  const sb::WorldFile read = world_from(call, world);
  return hold(call, read, [&](Context& context) { return sb::Simulation(context, read.world); });
}

Record status_of(HeldRun& held) {
  const HeldRun::Use run(held, "Simulation");
  nb::list counts;
  for (int body = 0; body < std::ssize(run->world().bodies); ++body)
    counts.append(run->point_count(body));
  return named("device"_a = run->device().name(), "time"_a = run->time(), "steps"_a = run->steps(),
               "time_step"_a = run->time_step(), "point_counts"_a = nb::tuple(counts));
}

PackageObject<"softbody.World"> world_of(Call& call, Run& run, Options& /*given*/) {
  return to_python(sb::WorldFile{run.world(), run.film, run.files}, SoftValues{call});
}

void advance_to(Call& call, Run& run, Options& given) {
  const auto time = given.get<double>("time");
  call.run([&](Context& context) { run.advance_to(context, time); });
}

Record points_of(Call& call, Run& run, Options& given) {
  const int body = body_of(run, given);
  sb::Points points = call.run([&](Context& context) { return run.points(context, body); });
  const auto adopt = [&](auto& buffer) { return Tensor::adopt(std::move(buffer), call.device()); };
  return named("origin"_a = points.origin, "rest"_a = adopt(points.rest),
               "position"_a = adopt(points.position), "velocity"_a = adopt(points.velocity),
               "force"_a = adopt(points.force), "volume"_a = adopt(points.volume),
               "von_mises"_a = adopt(points.von_mises),
               "plastic_strain"_a = adopt(points.plastic_strain),
               "temperature"_a = adopt(points.temperature), "piece"_a = adopt(points.piece),
               "strain"_a = adopt(points.strain), "stress"_a = adopt(points.stress));
}

Record measure_body(Call& call, Run& run, Options& given) {
  const int body = body_of(run, given);
  return to_record(call.run([&](Context& context) { return run.measure(context, body); }));
}

Record reaction_of(Call& call, Run& run, Options& given) {
  const int body = body_of(run, given);
  const auto pin = given.get<int>("pin");
  const sb::Reaction reaction =
      call.run([&](Context& context) { return run.reaction(context, body, pin); });
  return named("force"_a = reaction.force, "torque"_a = reaction.torque);
}

/// Returns a copy, because the simulation moves its own.
MeshHandle surface_of(Call& call, Run& run, Options& given) {
  const int body = body_of(run, given);
  return call.run([&](Context& context) {
    const std::shared_ptr<const Mesh> surface = run.surface(context, body);
    return make_handle(to_device(context, *surface), call.device());
  });
}

void set_points(Call& call, Run& run, Options& given) {
  const int body = body_of(run, given);
  const auto for_each_point = [&]<class T>(const char* name, T /*type*/) {
    const nb::handle values = given.find(name);
    if (values.is_none()) return Tensor{};
    return conform<T>(call, borrow(call, values, name), {run.point_count(body)});
  };
  const Tensor displacement = for_each_point("displacement", Vec3f{});
  const Tensor velocity = for_each_point("velocity", Vec3f{});
  const Tensor temperature = for_each_point("temperature", float{});
  call.run([&](Context& context) {
    run.set_points(context, body,
                   {displacement.view<const Vec3f>(), velocity.view<const Vec3f>(),
                    temperature.view<const float>()});
  });
}

void set_gravity(Call& /*call*/, Run& run, Options& given) {
  run.set_gravity(given.get<Vec3d>("gravity"));
}

void move_pin(Call& call, Run& run, Options& given) {
  run.move_pin(body_of(run, given), given.get<int>("pin"),
               soft_part_from<sb::Keyframe>(call, given.find("target"), "target"));
}

void cut_body(Call& call, Run& run, Options& given) {
  const int body = body_of(run, given);
  const auto cut = soft_part_from<sb::Cut>(call, given.find("cut"), "cut");
  call.run([&](Context& context) { run.cut(context, body, cut); });
}

HeldFilm make_film(Call& call, Run& run, Options& given) {
  const sb::FilmOptions options = read_keywords(given, run.film);
  given.refuse_others();
  return HeldFilm(call.run(
      [&](Context& context) { return std::make_unique<sb::Film>(context, run, options); }));
}

Tensor render_frame(HeldFilm& held_film, HeldRun& held_run) {
  const HeldFilm::Use film(held_film, "render");
  const HeldRun::Use run(held_run, "render");
  Call call("render", run->device());
  return adopt_image(call.run([&](Context& context) { return film->render(context, *run); }),
                     {film->camera().height, film->camera().width});
}

Record preset_material(nb::handle name) {
  return to_record(sb::preset(value_of<std::string>(name, {"preset", "name"})));
}

PackageObject<"softbody.World"> load_scene_file(Call& call, Options& given) {
  const auto path = given.get<fs::path>("path");
  const auto load = read_keywords<MeshLoadOptions>(given);
  return to_python(call.run([&](Context& context) {
    return sb::load_world(context, path, load.asset_root, load.time);
  }),
                   SoftValues{call});
}

/// Runs `scene`, which is a `World` or the path of a scene file.
HeldRun run_to_files(nb::handle device, nb::handle scene, const Record& outputs,
                     const Record& values) {
  Call call("simulate", device_of(device));
  auto files = options_from<sb::OutputFiles>("simulate", outputs);
  const auto overrides = options_from<sb::Overrides>("simulate", values);
  // Warnings are given before the run starts, since one may be that it will take hours.
  const auto warn_early = [&](std::string_view stage) {
    if (stage == "sample") call.give_warnings_so_far();
  };

  if (!nb::isinstance(scene, PackageClass<"softbody.World">::get())) {
    const auto path = value_of<fs::path>(scene, call.argument("scene"));
    const std::size_t memory_limit = Runtime::get().settings().memory_limit;
    return HeldRun(call.run([&](Context& context) {
      sb::SceneFile file(path, overrides, memory_limit);
      const sb::WorldFile& read = file.load(context);
      return std::make_unique<Run>(
          Run{file.simulate(context, files, warn_early), read.film, read.files});
    }));
  }
  sb::WorldFile read = world_from(call, scene);
  apply_overrides(overrides, read.world);
  apply_overrides(overrides, read.film);
  files.inputs = read.files;
  return hold(call, read, [&](Context& context) {
    return sb::simulate(context, read.world, files, read.film, warn_early);
  });
}

}  // namespace

void bind_soft_bodies(nb::module_& module) {
  nb::class_<HeldRun>(module, "Simulation")
      .def_static("make", make_simulation, "device"_a, "world"_a.none())
      .def("status", status_of)
      .def("world", on_held("world", world_of))
      .def("frame_count",
           [](HeldRun& held) { return frame_count(HeldRun::Use(held, "frames")->world()); })
      .def("frame_time",
           [](HeldRun& held, Index frame) {
             return frame_time(HeldRun::Use(held, "frames")->world(), frame);
           })
      .def("advance_to", on_held("advance_to", advance_to))
      .def("points", on_held("points", points_of))
      .def("measure", on_held("measure", measure_body))
      .def("reaction", on_held("reaction", reaction_of))
      .def("surface", on_held("surface", surface_of))
      .def("set_points", on_held("set_points", set_points))
      .def("set_gravity", on_held("set_gravity", set_gravity))
      .def("move_pin", on_held("move_pin", move_pin))
      .def("cut", on_held("cut", cut_body));

  nb::class_<HeldFilm>(module, "Film")
      .def_static("make", on_held("Film", make_film))
      .def("camera",
           [](HeldFilm& held) { return to_python(HeldFilm::Use(held, "camera")->camera()); })
      .def("render", render_frame);

  module.def("preset_names", sb::preset_names);
  module.def("preset", preset_material, "name"_a.none());
  module.def("load_world", on_device("load_world", load_scene_file));
  module.def("simulate", run_to_files, "device"_a, "scene"_a.none(), "outputs"_a, "overrides"_a);
}

}  // namespace trilume::python
