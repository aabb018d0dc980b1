// Simulations, their films, and whole runs.

#include <algorithm>

#include "bindings/softbody/soft_world.h"
#include "core/text.h"
#include "support/held.h"

namespace trilume::python {
namespace {

namespace fs = std::filesystem;
namespace sb = softbody;

/// A simulation, with the rest of its Python `World`.
struct Run {
  sb::Simulation simulation;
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

/// A call of a simulation's method, with its keyword arguments.
class Method : public Call {
 public:
  Method(std::string_view function, Run& run, nb::handle values)
      : Call(function, run.simulation.device()),
        simulation(run.simulation),
        given(function, values) {}

  /// Reads the argument "body", which is a number or a name.
  int body() {
    const std::vector<sb::Body>& bodies = simulation.world().bodies;
    if (!nb::isinstance<nb::str>(given.find("body"))) return given.get<int>("body");
    const auto name = given.get<std::string>("body");
    const auto found = std::ranges::find(bodies, name, &sb::Body::name);
    if (!name.empty() && found != bodies.end()) return static_cast<int>(found - bodies.begin());
    std::vector<std::string_view> names;
    for (const sb::Body& body : bodies) {
      if (!body.name.empty()) names.push_back(body.name);
    }
    throw ArgumentError(fmt::format("{}: {}", function(), describe_unknown("body", name, names)));
  }

  sb::Simulation& simulation;
  Options given;
};

template <class Result>
void bind_method(nb::class_<HeldRun>& type, const char* name, Result (*method)(Method&)) {
  type.def(name, [=](HeldRun& held, const nb::kwargs& values) {
    const HeldRun::Use run(held, name);
    Method call(name, *run, values);
    return method(call);
  });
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
  const sb::Simulation& simulation = run->simulation;
  nb::list counts;
  for (int body = 0; body < std::ssize(simulation.world().bodies); ++body)
    counts.append(simulation.point_count(body));
  return named("device"_a = simulation.device().name(), "time"_a = simulation.time(),
               "steps"_a = simulation.steps(), "time_step"_a = simulation.time_step(),
               "point_counts"_a = nb::tuple(counts));
}

PackageObject<"softbody.World"> world_of(HeldRun& held) {
  const HeldRun::Use run(held, "world");
  Call call("world", run->simulation.device());
  return to_python(sb::WorldFile{run->simulation.world(), run->film, run->files}, SoftValues{call});
}

void advance_to(Method& call) {
  const auto time = call.given.get<double>("time");
  call.run([&](Context& context) { call.simulation.advance_to(context, time); });
}

Tensor adopt_tensors(Buffer<sb::Symmetric3f> buffer, Device device) {
  constexpr Index width = std::tuple_size_v<sb::Symmetric3f>;
  const Index count = buffer.size();
  const View<const float> numbers(reinterpret_cast<const float*>(buffer.data()), count * width,
                                  device);
  return Tensor::over(std::make_shared<Buffer<sb::Symmetric3f>>(std::move(buffer)), numbers,
                      {count, width});
}

Record points_of(Method& call) {
  const int body = call.body();
  sb::Points points =
      call.run([&](Context& context) { return call.simulation.points(context, body); });
  const auto adopt = [&](auto& buffer) { return Tensor::adopt(std::move(buffer), call.device()); };
  return named("origin"_a = points.origin, "rest"_a = adopt(points.rest),
               "position"_a = adopt(points.position), "velocity"_a = adopt(points.velocity),
               "force"_a = adopt(points.force), "volume"_a = adopt(points.volume),
               "von_mises"_a = adopt(points.von_mises),
               "plastic_strain"_a = adopt(points.plastic_strain),
               "temperature"_a = adopt(points.temperature), "piece"_a = adopt(points.piece),
               "strain"_a = adopt_tensors(std::move(points.strain), call.device()),
               "stress"_a = adopt_tensors(std::move(points.stress), call.device()));
}

Record measure_body(Method& call) {
  const int body = call.body();
  return to_record(
      call.run([&](Context& context) { return call.simulation.measure(context, body); }));
}

Record reaction_of(Method& call) {
  const int body = call.body();
  const auto pin = call.given.get<int>("pin");
  const sb::Reaction reaction =
      call.run([&](Context& context) { return call.simulation.reaction(context, body, pin); });
  return named("force"_a = reaction.force, "torque"_a = reaction.torque);
}

/// Returns a copy, because the simulation moves its own.
MeshHandle surface_of(Method& call) {
  const int body = call.body();
  return call.run([&](Context& context) {
    const std::shared_ptr<const Mesh> surface = call.simulation.surface(context, body);
    return make_handle(to_device(context, *surface), call.device());
  });
}

template <class T>
Tensor for_each_point(Method& call, const char* name, int body) {
  const nb::handle values = call.given.find(name);
  if (values.is_none()) return {};
  return conform<T>(call, borrow(call, values, name), {call.simulation.point_count(body)});
}

void set_points(Method& call) {
  const int body = call.body();
  const Tensor displacement = for_each_point<Vec3f>(call, "displacement", body);
  const Tensor velocity = for_each_point<Vec3f>(call, "velocity", body);
  const Tensor temperature = for_each_point<float>(call, "temperature", body);
  call.run([&](Context& context) {
    call.simulation.set_points(context, body,
                               {displacement.view<const Vec3f>(), velocity.view<const Vec3f>(),
                                temperature.view<const float>()});
  });
}

void set_gravity(Method& call) { call.simulation.set_gravity(call.given.get<Vec3d>("gravity")); }

void move_pin(Method& call) {
  call.simulation.move_pin(call.body(), call.given.get<int>("pin"),
                           soft_part_from<sb::Keyframe>(call, call.given.find("target"), "target"));
}

void cut_body(Method& call) {
  const int body = call.body();
  const auto cut = soft_part_from<sb::Cut>(call, call.given.find("cut"), "cut");
  call.run([&](Context& context) { call.simulation.cut(context, body, cut); });
}

HeldFilm make_film(HeldRun& held, const Record& values) {
  const HeldRun::Use run(held, "Film");
  Method call("Film", *run, values);
  const sb::FilmOptions options = options_from("Film", values, run->film);
  return HeldFilm(call.run([&](Context& context) {
    return std::make_unique<sb::Film>(context, call.simulation, options);
  }));
}

Tensor render_frame(HeldFilm& held_film, HeldRun& held_run) {
  const HeldFilm::Use film(held_film, "render");
  const HeldRun::Use run(held_run, "render");
  Call call("render", run->simulation.device());
  return adopt_image(
      call.run([&](Context& context) { return film->render(context, run->simulation); }),
      {film->camera().height, film->camera().width});
}

Record preset_material(nb::handle name) {
  return to_record(sb::preset(value_of<std::string>(name, {"preset", "name"})));
}

PackageObject<"softbody.World"> load_scene_file(nb::handle device, const nb::kwargs& values) {
  Call call("load_world", device_of(device));
  const auto path = value_of<fs::path>(values["path"], call.argument("path"));
  return to_python(call.run([&](Context& context) { return sb::load_world(context, path); }),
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
    return HeldRun(call.run([&](Context& context) {
      sb::SceneFile file(path, overrides);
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
  nb::class_<HeldRun> type(module, "Simulation");
  type.def_static("make", make_simulation, "device"_a, "world"_a.none())
      .def("status", status_of)
      .def("world", world_of)
      .def("frame_count",
           [](HeldRun& held) {
             return frame_count(HeldRun::Use(held, "frames")->simulation.world());
           })
      .def("frame_time", [](HeldRun& held, Index frame) {
        return frame_time(HeldRun::Use(held, "frames")->simulation.world(), frame);
      });
  bind_method(type, "advance_to", advance_to);
  bind_method(type, "points", points_of);
  bind_method(type, "measure", measure_body);
  bind_method(type, "reaction", reaction_of);
  bind_method(type, "surface", surface_of);
  bind_method(type, "set_points", set_points);
  bind_method(type, "set_gravity", set_gravity);
  bind_method(type, "move_pin", move_pin);
  bind_method(type, "cut", cut_body);

  nb::class_<HeldFilm>(module, "Film")
      .def_static("make", make_film)
      .def("camera",
           [](HeldFilm& held) { return to_python(HeldFilm::Use(held, "camera")->camera()); })
      .def("render", render_frame);

  module.def("preset_names", sb::preset_names);
  module.def("preset", preset_material, "name"_a.none());
  module.def("load_world", load_scene_file);
  module.def("simulate", run_to_files, "device"_a, "scene"_a.none(), "outputs"_a, "overrides"_a);
}

}  // namespace trilume::python
