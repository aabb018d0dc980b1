#pragma once

// The option tables of soft-body worlds, runs and results; see "trilume/core/options.h".

#include <array>
#include <cmath>
#include <optional>
#include <string_view>

#include "trilume/io/options.h"
#include "trilume/render/options.h"
#include "trilume/softbody/files.h"

namespace trilume {

template <>
inline const Choices choices<softbody::Integrator>{"verlet", "euler", "rk4", "implicit"};
template <>
inline const Choices choices<softbody::Law>{"neo_hookean", "stvk"};
template <>
inline const Choices choices<softbody::Surface>{"auto", "mesh", "rebuilt", "surfels"};

namespace softbody {

/// Reads `Pin::axes` from one or more of the letters x, y and z. Other text gives nothing.
std::optional<std::array<bool, 3>> axes_from_text(std::string_view text);

/// Kernels work in float32, where the squares of numbers within these limits still fit.
namespace limit {

constexpr Range size{-1e15, 1e15, "at most 1e+15 in size"};
constexpr Range scale{1e-9, 1e15, "from 1e-09 to 1e+15"};
constexpr Range threshold{1e-9, INFINITY};

}  // namespace limit

// clang-format off
void option_rows(Material& o, auto& row) {
  using namespace range;
  row(o.density, {.name = "density",
      .range = {{above_zero, largest, "positive, such as 1000 for water"}},
      .limits = limit::scale});
  row(o.young, {.name = "young",
      .range = {{above_zero, largest, "positive, such as 1e6 for rubber"}},
      .limits = limit::scale});
  row(o.poisson, {.name = "poisson"});
  row(o.law, {.name = "law"});
  row(o.damping, {.name = "damping", .range = not_negative, .limits = limit::size});
  row(o.yield_stress, {.name = "yield_stress",
      .range = {{above_zero, INFINITY, "positive, such as a hundredth of young"}},
      .limits = limit::threshold});
  row(o.hardening, {.name = "hardening", .range = not_negative, .limits = limit::size});
  row(o.fracture_strain, {.name = "fracture_strain",
      .range = {{above_zero, INFINITY, "positive, such as 0.03"}}, .limits = limit::threshold});
  row(o.diffusivity, {.name = "diffusivity", .range = not_negative, .limits = limit::size});
  row(o.solidus, {.name = "solidus"});
  row(o.liquidus, {.name = "liquidus"});
}
constexpr std::string_view python_class(const Material*) { return "softbody.Material"; }

void option_rows(Keyframe& o, auto& row) {
  row(o.time, {.name = "time", .range = range::finite, .limits = limit::size, .is_required = true});
  row(o.translate, {.name = "translate", .range = range::finite, .limits = limit::size});
  row(o.rotate, {.name = "rotate", .range = range::finite, .limits = limit::size});
}
constexpr std::string_view python_class(const Keyframe*) { return "softbody.Keyframe"; }

void option_rows(Pin& o, auto& row) {
  row(o.box.min, {.name = "min", .is_required = true});
  row(o.box.max, {.name = "max", .is_required = true});
  row(o.axes, {.name = "axes"});
  row(o.path, {.name = "path"});
  row(o.velocity, {.name = "velocity", .range = range::finite, .limits = limit::size});
  row(o.center, {.name = "center", .range = range::finite, .limits = limit::size});
  row(o.release, {.name = "release", .range = {{range::above_zero, INFINITY, "a time after 0"}}});
}
constexpr std::string_view python_class(const Pin*) { return "softbody.Pin"; }

void option_rows(Force& o, auto& row) {
  row(o.force, {.name = "force", .range = range::finite, .limits = limit::size,
      .is_required = true});
  row(o.box.min, {.name = "min"});
  row(o.box.max, {.name = "max"});
  row(o.start, {.name = "start", .range = range::not_negative, .limits = limit::size});
  row(o.stop, {.name = "stop"});
}
constexpr std::string_view python_class(const Force*) { return "softbody.Force"; }

void option_rows(Cut& o, auto& row) {
  row(o.center, {.name = "center", .range = range::finite, .limits = limit::size,
      .is_required = true});
  row(o.normal, {.name = "normal", .range = range::finite, .limits = limit::size,
      .is_required = true});
  row(o.radius, {.name = "radius",
      .range = {{range::above_zero, INFINITY, "positive, such as 0.1"}},
      .limits = limit::threshold});
  row(o.time, {.name = "time", .range = range::not_negative, .limits = limit::size});
}
constexpr std::string_view python_class(const Cut*) { return "softbody.Cut"; }

void option_rows(Body& o, auto& row) {
  // A scene file spreads the mesh and the material over several keys each.
  row(o.mesh, {.name = "mesh", .uses = OptionUse::keyword});
  row(o.material, {.name = "material", .uses = OptionUse::keyword});
  row(o.spacing, {.name = "spacing",
      .range = {{range::above_zero, range::largest, "positive, such as a sixth of the thinnest part"}},
      .limits = limit::scale, .is_required = true});
  row(o.name, {.name = "name"});
  row(o.drag, {.name = "drag", .range = range::not_negative, .limits = limit::size});
  row(o.friction, {.name = "friction", .range = range::not_negative, .limits = limit::size});
  row(o.self_contact, {.name = "self_contact"});
  row(o.velocity, {.name = "velocity", .range = range::finite, .limits = limit::size});
  row(o.spin, {.name = "spin", .range = range::finite, .limits = limit::size});
  row(o.temperature, {.name = "temperature", .range = range::finite, .limits = limit::size});
  row(o.pins, {.name = "pins"});
  row(o.forces, {.name = "forces"});
  row(o.cuts, {.name = "cuts"});
  row(o.surface, {.name = "surface"});
  row(o.refine, {.name = "refine"});
  row(o.color, {.name = "color", .range = range::fraction, .is_color = true});
}
constexpr std::string_view python_class(const Body*) { return "softbody.Body"; }

void option_rows(Ground& o, auto& row) {
  row(o.height, {.name = "height", .range = range::finite, .limits = limit::size});
  row(o.friction, {.name = "friction", .range = range::not_negative, .limits = limit::size});
  row(o.temperature, {.name = "temperature", .range = range::finite, .limits = limit::size});
}
constexpr std::string_view python_class(const Ground*) { return "softbody.Ground"; }

void option_rows(Obstacle& o, auto& row) {
  row(o.mesh, {.name = "mesh", .uses = OptionUse::keyword});
  row(o.friction, {.name = "friction", .range = range::not_negative, .limits = limit::size});
  row(o.temperature, {.name = "temperature", .range = range::finite, .limits = limit::size});
  row(o.color, {.name = "color", .range = range::fraction, .is_color = true});
}
constexpr std::string_view python_class(const Obstacle*) { return "softbody.Obstacle"; }

void option_rows(Heater& o, auto& row) {
  row(o.temperature, {.name = "temperature", .range = range::finite, .limits = limit::size,
      .is_required = true});
  row(o.box.min, {.name = "min"});
  row(o.box.max, {.name = "max"});
  row(o.rate, {.name = "rate", .range = {{range::above_zero, INFINITY, "positive, such as 1"}},
      .limits = limit::threshold});
  row(o.start, {.name = "start", .range = range::not_negative, .limits = limit::size});
  row(o.stop, {.name = "stop"});
}
constexpr std::string_view python_class(const Heater*) { return "softbody.Heater"; }

void option_rows(World& o, auto& row) {
  using namespace range;
  row(o.duration, {.name = "duration", .range = not_negative, .limits = limit::size});
  row(o.fps, {.name = "fps", .range = {{above_zero, largest, "positive, such as 30"}},
      .limits = limit::scale});
  row(o.gravity, {.name = "gravity", .range = range::finite, .limits = limit::size});
  row(o.integrator, {.name = "integrator"});
  row(o.time_step, {.name = "time_step",
      .range = {{above_zero, largest, "positive, or left out for a stable one"}}});
  row(o.ground, {.name = "ground"});
  row(o.heaters, {.name = "heaters"});
  row(o.bodies, {.name = "bodies"});
  row(o.obstacles, {.name = "obstacles"});
}

void option_rows(FilmOptions& o, auto& row) {
  // A film has the camera's rows, but up is always +z, and the size is one value in Python too.
  auto camera_row = [&](auto&& member, Option option) {
    const bool is_shown = (option.uses & OptionUse::scene_file) != 0 && option.name != "up";
    option.uses = is_shown ? OptionUse::all : 0;
    row(member, option);
  };
  option_rows(o.camera, camera_row);
  row(o.samples, {.name = "samples", .range = {{1, max_render_samples}}});
}

void option_rows(WorldFile& o, auto& row) {
  row(o.film, {.name = "camera"});
  option_rows(o.world, row);
  row(o.files, {.name = "files", .uses = OptionUse::keyword});
}
constexpr std::string_view python_class(const WorldFile*) { return "softbody.World"; }

void option_rows(OutputFiles& o, auto& row) {
  row(o.surface, {.name = "output", .flag = "-o,--output", .value = "FILE",
      .help = "The final surface, as a mesh; out_%04d.obj writes every frame"});
  row(o.points, {.name = "points", .value = "FILE",
      .help = "Each point's place, strain, stress and more, as NPY or CSV; may be numbered"});
  row(o.picture, {.name = "picture", .value = "FILE",
      .help = "A picture of the last frame; may be numbered"});
  row(o.video, {.name = "video", .value = "VIDEO",
      .help = "Every frame, as MP4, MOV, MKV, WebM or Y4M"});
  row(o.inputs, {.name = "inputs", .uses = 0});
}

void option_rows(Overrides& o, auto& row) {
  row(o.duration, {.name = "duration", .range = range::not_negative, .value = "SECONDS",
      .help = "In place of the scene's"});
  row(o.fps, {.name = "fps", .range = range::positive, .value = "N",
      .help = "Frames a second, in place of the scene's"});
  row(o.integrator, {.name = "integrator", .value = "NAME",
      .help = "verlet, euler, rk4 or implicit, in place of the scene's"});
  row(o.time_step, {.name = "time_step", .range = range::positive, .value = "SECONDS",
      .help = "The longest step (default: the stable one)"});
  row(o.size, {.name = "size", .value = "WxH",
      .help = "Of pictures, in pixels (default: the scene's, or 1280x720)", .needs = "picture"});
  row(o.eye, {.name = "eye", .value = "X,Y,Z",
      .help = "Where the camera stands (default: so as to frame the motion)", .needs = "picture"});
  row(o.look_at, {.name = "look_at", .value = "X,Y,Z",
      .help = "What it looks at (default: the middle of what is shown)", .needs = "picture"});
  row(o.fov, {.name = "fov", .value = "DEG",
      .help = "The vertical field of view (default: the scene's, or 30)", .needs = "picture"});
  row(o.samples, {.name = "samples", .value = "N",
      .help = "For each pixel of a picture (default: the scene's, or 8)", .needs = "picture"});
  row(o.asset_root, {.name = "asset_root", .value = "DIR", .help = asset_root_help});
  row(o.time, {.name = "time", .range = range::finite, .value = "SECONDS",
      .help = "Start from the shapes that animated models have then (default: at rest)",
      .uses = OptionUse::flag | OptionUse::keyword});
}
// clang-format on

void option_rows(Measures& o, auto& row) {
  row(o.volume, {.name = "volume"});
  row(o.mass, {.name = "mass"});
  row(o.center_of_mass, {.name = "center_of_mass"});
  row(o.momentum, {.name = "momentum"});
  row(o.angular_momentum, {.name = "angular_momentum"});
  row(o.kinetic_energy, {.name = "kinetic_energy"});
  row(o.elastic_energy, {.name = "elastic_energy"});
  row(o.bounds, {.name = "bounds"});
  row(o.pieces, {.name = "pieces"});
  row(o.broken_bonds, {.name = "broken_bonds"});
  row(o.molten_points, {.name = "molten_points"});
}
constexpr std::string_view python_class(const Measures*) { return "softbody.Measures"; }

}  // namespace softbody
}  // namespace trilume
