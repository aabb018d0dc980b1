#pragma once

// The option tables of soft-body worlds, runs and results; see "trilume/core/options.h".

#include <array>
#include <cmath>
#include <optional>
#include <string_view>

#include "trilume/render/options.h"
#include "trilume/softbody/files.h"

namespace trilume {
namespace softbody {

/// Reads `Pin::axes` from one or more of the letters x, y and z. Other text gives nothing.
std::optional<std::array<bool, 3>> axes_from_text(std::string_view text);

/// Kernels work in float32, where the squares of numbers within these limits still fit.
namespace limits {

constexpr Range size{-1e15, 1e15, "at most 1e+15 in size"};
constexpr Range scale{1e-9, 1e15, "from 1e-09 to 1e+15"};
constexpr Range threshold{1e-9, INFINITY};

}  // namespace limits
}  // namespace softbody

template <>
inline const Choices choices<softbody::Integrator>{"verlet", "euler", "rk4", "implicit"};
template <>
inline const Choices choices<softbody::Law>{"neo_hookean", "stvk"};
template <>
inline const Choices choices<softbody::Surface>{"auto", "mesh", "rebuilt", "surfels"};

// clang-format off
template <>
struct OptionTable<softbody::Material> {
  static constexpr std::string_view python_class = "softbody.Material";
  static void rows(softbody::Material& o, auto& row) {
    using namespace range;
    using namespace softbody::limits;
    row(o.density, {.name = "density",
        .range = {{above_zero, largest, "positive, such as 1000 for water"}}, .limits = scale});
    row(o.young, {.name = "young",
        .range = {{above_zero, largest, "positive, such as 1e6 for rubber"}}, .limits = scale});
    row(o.poisson, {.name = "poisson"});
    row(o.law, {.name = "law"});
    row(o.damping, {.name = "damping", .range = not_negative, .limits = size});
    row(o.yield_stress, {.name = "yield_stress",
        .range = {{above_zero, INFINITY, "positive, such as a hundredth of young"}}, .limits = threshold});
    row(o.hardening, {.name = "hardening", .range = not_negative, .limits = size});
    row(o.fracture_strain, {.name = "fracture_strain",
        .range = {{above_zero, INFINITY, "positive, such as 0.03"}}, .limits = threshold});
    row(o.diffusivity, {.name = "diffusivity", .range = not_negative, .limits = size});
    row(o.solidus, {.name = "solidus"});
    row(o.liquidus, {.name = "liquidus"});
  }
};

template <>
struct OptionTable<softbody::Keyframe> {
  static constexpr std::string_view python_class = "softbody.Keyframe";
  static void rows(softbody::Keyframe& o, auto& row) {
    using softbody::limits::size;
    row(o.time, {.name = "time", .range = range::finite, .limits = size, .is_required = true});
    row(o.translate, {.name = "translate", .range = range::finite, .limits = size});
    row(o.rotate, {.name = "rotate", .range = range::finite, .limits = size});
  }
};

template <>
struct OptionTable<softbody::Pin> {
  static constexpr std::string_view python_class = "softbody.Pin";
  static void rows(softbody::Pin& o, auto& row) {
    using softbody::limits::size;
    row(o.box.min, {.name = "min", .is_required = true});
    row(o.box.max, {.name = "max", .is_required = true});
    row(o.axes, {.name = "axes"});
    row(o.path, {.name = "path"});
    row(o.velocity, {.name = "velocity", .range = range::finite, .limits = size});
    row(o.center, {.name = "center", .range = range::finite, .limits = size});
    row(o.release, {.name = "release", .range = {{range::above_zero, INFINITY, "a time after 0"}}});
  }
};

template <>
struct OptionTable<softbody::Force> {
  static constexpr std::string_view python_class = "softbody.Force";
  static void rows(softbody::Force& o, auto& row) {
    using softbody::limits::size;
    row(o.force, {.name = "force", .range = range::finite, .limits = size, .is_required = true});
    row(o.box.min, {.name = "min"});
    row(o.box.max, {.name = "max"});
    row(o.start, {.name = "start", .range = range::not_negative, .limits = size});
    row(o.stop, {.name = "stop"});
  }
};

template <>
struct OptionTable<softbody::Cut> {
  static constexpr std::string_view python_class = "softbody.Cut";
  static void rows(softbody::Cut& o, auto& row) {
    using namespace softbody::limits;
    row(o.center, {.name = "center", .range = range::finite, .limits = size, .is_required = true});
    row(o.normal, {.name = "normal", .range = range::finite, .limits = size, .is_required = true});
    row(o.radius, {.name = "radius",
        .range = {{range::above_zero, INFINITY, "positive, such as 0.1"}}, .limits = threshold});
    row(o.time, {.name = "time", .range = range::not_negative, .limits = size});
  }
};

template <>
struct OptionTable<softbody::Body> {
  static constexpr std::string_view python_class = "softbody.Body";
  static void rows(softbody::Body& o, auto& row) {
    using namespace softbody::limits;
    // A scene file spreads the mesh and the material over several keys each.
    row(o.mesh, {.name = "mesh", .uses = OptionUse::keyword});
    row(o.material, {.name = "material", .uses = OptionUse::keyword});
    row(o.spacing, {.name = "spacing",
        .range = {{range::above_zero, range::largest, "positive, such as a sixth of the thinnest part"}},
        .limits = scale, .is_required = true});
    row(o.name, {.name = "name"});
    row(o.drag, {.name = "drag", .range = range::not_negative, .limits = size});
    row(o.friction, {.name = "friction", .range = range::not_negative, .limits = size});
    row(o.self_contact, {.name = "self_contact"});
    row(o.velocity, {.name = "velocity", .range = range::finite, .limits = size});
    row(o.spin, {.name = "spin", .range = range::finite, .limits = size});
    row(o.temperature, {.name = "temperature", .range = range::finite, .limits = size});
    row(o.pins, {.name = "pins"});
    row(o.forces, {.name = "forces"});
    row(o.cuts, {.name = "cuts"});
    row(o.surface, {.name = "surface"});
    row(o.refine, {.name = "refine"});
    row(o.color, {.name = "color", .range = range::fraction, .is_color = true});
  }
};

template <>
struct OptionTable<softbody::Ground> {
  static constexpr std::string_view python_class = "softbody.Ground";
  static void rows(softbody::Ground& o, auto& row) {
    using softbody::limits::size;
    row(o.height, {.name = "height", .range = range::finite, .limits = size});
    row(o.friction, {.name = "friction", .range = range::not_negative, .limits = size});
    row(o.temperature, {.name = "temperature", .range = range::finite, .limits = size});
  }
};

template <>
struct OptionTable<softbody::Obstacle> {
  static constexpr std::string_view python_class = "softbody.Obstacle";
  static void rows(softbody::Obstacle& o, auto& row) {
    using softbody::limits::size;
    row(o.mesh, {.name = "mesh", .uses = OptionUse::keyword});
    row(o.friction, {.name = "friction", .range = range::not_negative, .limits = size});
    row(o.temperature, {.name = "temperature", .range = range::finite, .limits = size});
    row(o.color, {.name = "color", .range = range::fraction, .is_color = true});
  }
};

template <>
struct OptionTable<softbody::Heater> {
  static constexpr std::string_view python_class = "softbody.Heater";
  static void rows(softbody::Heater& o, auto& row) {
    using namespace softbody::limits;
    row(o.temperature, {.name = "temperature", .range = range::finite, .limits = size,
        .is_required = true});
    row(o.box.min, {.name = "min"});
    row(o.box.max, {.name = "max"});
    row(o.rate, {.name = "rate",
        .range = {{range::above_zero, INFINITY, "positive, such as 1"}}, .limits = threshold});
    row(o.start, {.name = "start", .range = range::not_negative, .limits = size});
    row(o.stop, {.name = "stop"});
  }
};

template <>
struct OptionTable<softbody::World> {
  static void rows(softbody::World& o, auto& row) {
    using namespace range;
    using namespace softbody::limits;
    row(o.duration, {.name = "duration", .range = not_negative, .limits = size});
    row(o.fps, {.name = "fps", .range = {{above_zero, largest, "positive, such as 30"}}, .limits = scale});
    row(o.gravity, {.name = "gravity", .range = range::finite, .limits = size});
    row(o.integrator, {.name = "integrator"});
    row(o.time_step, {.name = "time_step",
        .range = {{above_zero, largest, "positive, or left out for a stable one"}}});
    row(o.ground, {.name = "ground"});
    row(o.heaters, {.name = "heaters"});
    row(o.bodies, {.name = "bodies"});
    row(o.obstacles, {.name = "obstacles"});
  }
};

template <>
struct OptionTable<softbody::FilmOptions> {
  static void rows(softbody::FilmOptions& o, auto& row) {
    // A film has the camera's rows, but up is always +z, and the size is one value in Python too.
    auto camera_row = [&](auto&& member, Option option) {
      const bool is_shown = (option.uses & OptionUse::scene_file) != 0 && option.name != "up";
      option.uses = is_shown ? OptionUse::all : 0;
      row(member, option);
    };
    OptionTable<CameraOptions>::rows(o.camera, camera_row);
    row(o.samples, {.name = "samples", .range = {{1, max_render_samples}}});
  }
};

template <>
struct OptionTable<softbody::WorldFile> {
  static constexpr std::string_view python_class = "softbody.World";
  static void rows(softbody::WorldFile& o, auto& row) {
    row(o.film, {.name = "camera"});
    OptionTable<softbody::World>::rows(o.world, row);
    row(o.files, {.name = "files", .uses = OptionUse::keyword});
  }
};

template <>
struct OptionTable<softbody::OutputFiles> {
  static void rows(softbody::OutputFiles& o, auto& row) {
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
};

template <>
struct OptionTable<softbody::Overrides> {
  static void rows(softbody::Overrides& o, auto& row) {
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
  }
};
// clang-format on

template <>
struct OptionTable<softbody::Measures> {
  static constexpr std::string_view python_class = "softbody.Measures";
  static void rows(softbody::Measures& o, auto& row) {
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
};

}  // namespace trilume
