#pragma once

// The option tables of augmented reality; see "trilume/core/options.h".

#include "trilume/ar/files.h"
#include "trilume/core/options.h"

namespace trilume {

template <>
inline const Choices choices<ar::ShadowReach>{"plane", "target", "none"};
template <>
inline const Choices choices<ar::LensModel>{"pinhole", "fisheye"};

namespace ar {

// clang-format off
void option_rows(SoftModelOptions& o, auto& row) {
  row(o.material, {.name = "material", .value = "NAME",
      .help = "Such as jelly, rubber or clay (default: a jelly that suits its size)",
      .needs = "soft"});
  row(o.young, {.name = "young", .range = {{1e-3, 1e13, "from 0.001 to 1e+13"}}, .value = "PA",
      .help = "In place of the material's modulus", .needs = "soft"});
  row(o.spacing, {.name = "spacing", .range = {{1e-9, 1e6, "from 1e-09 to 1e+06"}}, .value = "M",
      .help = "Between its points (default: for a few thousand)", .needs = "soft"});
  row(o.loose, {.name = "loose",
      .help = "Let it slide, roll and fall over; otherwise its base is glued down",
      .needs = "soft"});
}

void option_rows(ModelOptions& o, auto& row) {
  row(o.size, {.name = "size", .range = {{1e-6, 1e6, "from 1e-06 to 1e+06"}}, .value = "M",
      .help = "The model's longest side (default: 2/3 of the target's shorter one)",
      .needs = "model"});
  row(o.scale, {.name = "scale", .range = {{1e-30, 1e30}}, .value = "S",
      .help = "Or the metres in one of its units", .needs = "model"});
  row(o.up, {.name = "up", .value = "X,Y,Z",
      .help = "Its direction that is up (default: y for OBJ and glTF, and otherwise z)",
      .needs = "model"});
  row(o.rotate, {.name = "rotate", .range = range::finite, .value = "X,Y,Z",
      .help = "Degrees about the target's x, then y, then z, before it is set down",
      .needs = "model"});
  row(o.translate, {.name = "translate", .range = range::finite, .value = "X,Y,Z",
      .help = "Metres from the target's centre: right, to its top, and out of it",
      .needs = "model"});
  row(o.as_is, {.name = "as_is",
      .help = "Its coordinates are the target's: do not stand, fit or centre it",
      .needs = "model"});
  row(o.color, {.name = "color", .range = range::fraction, .value = "COLOR",
      .help = "RRGGBB, or R,G,B from 0 to 1, in place of its own", .is_color = true,
      .needs = "model"});
  row(o.light, {.name = "light", .value = "X,Y,Z", .help = "Toward the main light (default {})",
      .needs = "model"});
  row(o.shadow, {.name = "shadow", .value = "WHERE",
      .help = "It falls on the plane (the default), the target, or none", .needs = "model"});
  row(o.samples, {.name = "samples", .range = {{1, 64}}, .value = "N",
      .help = "For each pixel on an edge (default {})", .needs = "model"});
  row(o.warn_of_missing_textures, {.name = "warn_of_missing_textures", .uses = 0});
  // This row is a switch. The options that it brings stand beside it, and not inside it.
  row(o.soft, {.name = "soft",
      .help = "Make it a soft body, which feels gravity and the target's motion",
      .needs = "model"});
}

void option_rows(AugmenterOptions& o, auto& row) {
  constexpr Range side{1e-4, 1e4};
  row(o.focal, {.name = "focal",
      .range = {{60, 1e7, "from 60 to 1e7, in pixels and not millimetres"}}, .value = "PIXELS",
      .help = "The focal length (default: estimated)"});
  row(o.calibration, {.name = "calibration", .value = "FILE",
      .help = "The camera matrix and distortion, from OpenCV, ROS, Kalibr, COLMAP or MATLAB"});
  row(o.lens, {.name = "lens", .value = "MODEL",
      .help = "pinhole or fisheye, for a calibration that does not say which it is"});
  row(o.target_width, {.name = "target_width", .range = side, .value = "M",
      .help = "In metres (default {})"});
  row(o.target_height, {.name = "target_height", .range = side, .value = "M",
      .help = "(default: by the picture's shape, or the corners' perspective)"});
  row(o.pixel_aspect, {.name = "pixel_aspect", .range = {{0.1, 10}}});
  option_rows(o.model, row);
}

void option_rows(Files& o, auto& row) {
  row(o.output, {.name = "output", .flag = "-o,--output", .value = "VIDEO",
      .help = "MP4, MOV, MKV, WebM or Y4M, or a picture for one frame; - for standard output"});
  row(o.poses, {.name = "poses", .value = "FILE",
      .help = "Each frame's corners, rvec and tvec, as CSV or NPY; - for standard output"});
  row(o.use_poses, {.name = "use_poses", .value = "FILE",
      .help = "Draw at these poses, and do not track"});
  row(o.other_inputs, {.name = "other_inputs", .uses = 0});
}
// clang-format on

}  // namespace ar
}  // namespace trilume
