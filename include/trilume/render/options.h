#pragma once

// The option tables of cameras, sensors and rendering; see "trilume/core/options.h".

#include "trilume/core/options.h"
#include "trilume/render/orbit.h"
#include "trilume/render/ray_bundle.h"
#include "trilume/render/render.h"
#include "trilume/render/surfels.h"

namespace trilume {

template <>
inline const Choices choices<Shading>{"studio", "headlight", "unlit"};
template <>
inline const Choices choices<Orbit>{"scattered", "turntable"};

// clang-format off
void option_rows(RenderOptions& o, auto& row) {
  constexpr int keyword = OptionUse::keyword;
  row(o.color, {.name = "color", .uses = keyword});
  row(o.depth, {.name = "depth", .uses = keyword});
  row(o.normals, {.name = "normals", .uses = keyword});
  row(o.ids, {.name = "ids", .uses = keyword});
  row(o.up, {.name = "up", .uses = keyword});
  row(o.warn_of_missing_textures, {.name = "warn_of_missing_textures", .uses = 0});
  row(o.smooth_normals, {.name = "smooth_normals",
      .help = "Interpolate the normal map, as the picture does", .is_always_stored = true});
  row(o.solid_maps, {.name = "solid_maps",
      .help = "Let maps show surfaces where they are cut out or wholly clear"});
  row(o.samples, {.name = "samples", .range = {{1, max_render_samples}}, .value = "N",
      .help = "For each pixel of the picture (default {})", .needs = "color",
      .is_always_stored = true});
  row(o.shading, {.name = "shading", .value = "NAME",
      .help = "studio, headlight or unlit (default {})", .needs = "color",
      .is_always_stored = true});
  row(o.floor_height, {.name = "floor_height", .range = range::finite, .value = "H",
      .help = "Along --up (default: that of the lowest point)", .needs = "color"});
  row(o.floor_shadow, {.name = "floor_shadow", .help = "Cast no shadow below the model",
      .needs = "color", .is_always_stored = true});
  row(o.shadows, {.name = "shadows", .help = "Cast no shadows at all", .needs = "color",
      .is_always_stored = true});
  row(o.background, {.name = "background", .range = range::fraction,
      .noun = "the background's numbers", .value = "COLOR",
      .help = "RRGGBB, white, black, or R,G,B from 0 to 1", .is_color = true, .needs = "color",
      .is_always_stored = true});
  row(o.transparent, {.name = "transparent", .help = "An alpha channel in place of the background",
      .needs = "color"});
  row(o.instance_colors, {.name = "instance_colors", .value = "LIST",
      .help = "RRGGBB, RRGGBBAA or own, for each mesh or for all", .needs = "color"});
  row(o.opacity, {.name = "opacity", .range = range::fraction, .value = "A",
      .help = "Multiplies the opacity of every surface (default {})", .needs = "color",
      .is_always_stored = true});
  row(o.layers, {.name = "layers", .range = {{1, max_render_layers}}, .value = "K",
      .help = "How many of the nearest surfaces are blended (default {})", .needs = "color",
      .is_always_stored = true});
}

void option_rows(CameraOptions& o, auto& row) {
  constexpr Range coordinates{-1e38, 1e38, "a finite point"};
  row(o.width, {.name = "width", .uses = OptionUse::keyword});
  row(o.height, {.name = "height", .uses = OptionUse::keyword});
  row(SizeMembers{o.width, o.height}, {.name = "size", .value = "WxH",
      .help = "Of pictures, in pixels (default {})", .uses = OptionUse::all & ~OptionUse::keyword,
      .is_always_stored = true});
  row(o.eye, {.name = "eye", .range = coordinates, .value = "X,Y,Z",
      .help = "Where the camera stands (default: so as to frame the scene)",
      .is_always_stored = true});
  row(o.look_at, {.name = "look_at", .range = coordinates, .value = "X,Y,Z",
      .help = "What it looks at (default: the scene's middle)", .is_always_stored = true});
  row(o.fov, {.name = "fov", .range = {{1e-9, 179.9, "from 1e-9 to 179.9 degrees"}},
      .noun = "the field of view", .value = "DEG",
      .help = "The vertical field of view (default {})", .is_always_stored = true});
  row(o.up, {.name = "up", .value = "X,Y,Z",
      .help = "The direction that is up (default: y for OBJ and glTF, and otherwise z)",
      .is_always_stored = true});
}

void option_rows(OrbitOptions& o, auto& row) {
  row(o.orbit, {.name = "orbit", .uses = OptionUse::keyword});
  row(o.views, {.name = "views", .range = {{1, max_orbit_views, "from 1 to a million views"}},
      .value = "N", .help = "Seeded views from all round the model"});
  row(o.seed, {.name = "seed", .value = "S", .help = "For those views (default {})"});
  row(o.elevation, {.name = "elevation", .value = "DEG[,DEG]",
      .help = "Their angle above the level, or its range (default -90,90; for a turntable, 22)"});
  row(o.distance, {.name = "distance", .range = range::positive,
      .limits = {{0, max_scene_coordinate}}, .noun = "the distance", .value = "D",
      .help = "Their distance (default: so as to frame the model from every side)"});
}

void option_rows(SurfelOptions& o, auto& row) {
  row(o.radius, {.name = "radius", .range = {{1e-30, 1e30, "positive, from 1e-30 to 1e30"}},
      .noun = "the radius", .flag = "--point-radius", .value = "R",
      .help = "Of the discs that show a point cloud (default: so as to close its gaps)"});
}
// clang-format on

void option_rows(Camera& o, auto& row) {
  row(o.width, {.name = "width"});
  row(o.height, {.name = "height"});
  row(o.fx, {.name = "fx"});
  row(o.fy, {.name = "fy"});
  row(o.cx, {.name = "cx"});
  row(o.cy, {.name = "cy"});
  row(o.world_to_camera, {.name = "world_to_camera"});
}
constexpr std::string_view python_class(const Camera*) { return "Camera"; }

void option_rows(OrthographicCamera& o, auto& row) {
  row(o.width, {.name = "width"});
  row(o.height, {.name = "height"});
  row(o.pixel_size, {.name = "pixel_size"});
  row(o.world_to_camera, {.name = "world_to_camera"});
}

void option_rows(Lidar& o, auto& row) {
  row(o.elevations, {.name = "elevations"});
  row(o.azimuth_steps, {.name = "azimuth_steps"});
  row(o.azimuth_start, {.name = "azimuth_start"});
  row(o.azimuth_sweep, {.name = "azimuth_sweep"});
  row(o.sensor_to_world, {.name = "sensor_to_world"});
}

}  // namespace trilume
