#pragma once

// The option tables of jobs and their results; see "trilume/core/options.h". A member that has a
// table of its own is walked by itself, so its row here has no uses.

#include "trilume/io/options.h"
#include "trilume/pipeline/convert.h"
#include "trilume/pipeline/info.h"
#include "trilume/pipeline/queries.h"
#include "trilume/pipeline/views.h"
#include "trilume/render/options.h"
#include "trilume/spatial/options.h"

namespace trilume {

template <>
inline const Choices choices<ViewMap>{"color", "depth", "normals", "ids"};

constexpr std::string_view normalize_help =
    "Centre the model's box at zero and scale its longest side to 1";

// clang-format off
void option_rows(Batch& o, auto& row) {
  row(o.source, {.name = "source", .flag = "--each", .value = "PATH",
      .help = "Many models: a folder, or a file with one path on each line"});
  row(o.files, {.name = "files", .uses = 0});
  row(o.out_dir, {.name = "out_dir", .value = "DIR",
      .help = "Where their outputs and a manifest go; a restart skips what is done"});
  row(o.shard, {.name = "shard", .value = "I/N",
      .help = "Take only every Nth model, from number I, counted from 0"});
  row(o.load.format, {.name = "input_format"});
  row(o.load.read_budget, {.name = "read_budget"});
  row(o.load.asset_root, {.name = "asset_root"});
  row(o.load.time, {.name = "time"});
}

void option_rows(RenderJob& o, auto& row) {
  row(o.maps, {.name = "maps", .value = "LIST",
      .help = "What an NPZ holds, of color, depth, normals and ids (default depth,normals)",
      .is_always_stored = true});
  row(o.normalize, {.name = "normalize", .help = normalize_help, .is_always_stored = true});
  row(o.cameras, {.name = "cameras", .flag = "--use-cameras", .value = "FILE",
      .help = "Take the views from JSON such as --cameras writes",
      .uses = OptionUse::all & ~OptionUse::manifest});
  row(o.surfels.radius, {.name = "point_radius", .uses = OptionUse::keyword});
  row(o.camera, {.name = "camera", .uses = 0});
  row(o.orbit, {.name = "orbit", .uses = 0});
  row(o.render, {.name = "render", .uses = 0});
}

void option_rows(RaycastJob& o, auto& row) {
  constexpr Range not_negative{0, INFINITY, "0 or more"};
  row(o.rays, {.name = "rays", .uses = 0});
  row(o.count, {.name = "count", .help = "Add crossings: how often each ray crosses the surface"});
  row(o.any, {.name = "any", .help = "Write only whether each ray hits anything, which is faster"});
  row(o.all, {.name = "all", .help = "Write every hit, in order, with the number of its ray"});
  row(o.t_min, {.name = "t_min", .range = not_negative, .value = "T",
      .help = "Ignore nearer hits, in units of the direction (default: only the surface that a ray starts on)"});
  row(o.t_max, {.name = "t_max", .range = not_negative, .value = "T",
      .help = "Ignore farther hits"});
  row(o.skip, {.name = "skip", .value = "FILE",
      .help = "A triangle for each ray to pass through: integers, or earlier hits"});
}

void option_rows(DistanceJob& o, auto& row) {
  row(o.normalize, {.name = "normalize", .help = normalize_help, .is_always_stored = true});
  row(o.points, {.name = "points", .value = "FILE", .help = "N x 3, as NPY or CSV",
      .uses = OptionUse::flag});
  row(o.grid, {.name = "grid", .range = {{1, INFINITY}}, .value = "N",
      .help = "A grid of N points along each axis, or of X,Y,Z points"});
  row(o.samples, {.name = "samples", .range = range::not_negative, .value = "N",
      .help = "Random points on the surface, near it and in the box"});
  row(o.distance, {.name = "distance", .uses = 0});
  row(o.mix, {.name = "mix", .uses = 0});
  row(o.region, {.name = "region", .uses = 0});
}

void option_rows(ConvertJob& o, auto& row) {
  // A manifest holds only the product of the transforms.
  constexpr int flag_or_keyword = OptionUse::all & ~OptionUse::manifest;
  row(o.scale, {.name = "scale", .value = "S",
      .help = "One factor, or x,y,z; mirroring keeps faces outward", .uses = flag_or_keyword});
  row(o.rotate, {.name = "rotate", .value = "X,Y,Z", .help = "Degrees about x, then y, then z",
      .uses = flag_or_keyword});
  row(o.translate, {.name = "translate", .value = "X,Y,Z", .help = "An offset",
      .uses = flag_or_keyword});
  row(o.matrix, {.name = "matrix", .value = "NUMBERS",
      .help = "An affine 4x4, row by row, with the translation in the last column",
      .is_always_stored = true});
  row(o.weld, {.name = "weld", .help = "Merge positions of equal value", .is_always_stored = true});
  row(o.simplify, {.name = "simplify", .range = {{1, range::largest, "1 or more"}}, .value = "N",
      .help = "Collapse edges until at most N triangles remain"});
  row(o.save, {.name = "save", .uses = 0});
}
// clang-format on

void option_rows(BatchResult& o, auto& row) {
  row(o.models, {.name = "models"});
  row(o.done, {.name = "done"});
  row(o.skipped, {.name = "skipped"});
  row(o.failed, {.name = "failed"});
  row(o.manifest, {.name = "manifest"});
  row(o.unread, {.name = "unread"});
}
constexpr std::string_view python_class(const BatchResult*) { return "BatchResult"; }

void option_rows(AnimationInfo& o, auto& row) {
  row(o.name, {.name = "name"});
  row(o.duration, {.name = "duration"});
}

void option_rows(ModelInfo& o, auto& row) {
  row(o.nodes, {.name = "nodes"});
  row(o.meshes, {.name = "meshes"});
  row(o.instances, {.name = "instances"});
  row(o.skins, {.name = "skins"});
  row(o.morph_targets, {.name = "morph_targets"});
  row(o.animations, {.name = "animations"});
  row(o.lights, {.name = "lights"});
  row(o.cameras, {.name = "cameras"});
  row(o.up, {.name = "up"});
  row(o.meters_per_unit, {.name = "meters_per_unit"});
}

void option_rows(MeshInfo& o, auto& row) {
  row(o.positions, {.name = "positions"});
  row(o.triangles, {.name = "triangles"});
  row(o.vertices, {.name = "vertices"});
  row(o.bbox, {.name = "bbox"});
  row(o.area, {.name = "area"});
  row(o.closed, {.name = "closed"});
  row(o.uvs, {.name = "uvs"});
  row(o.normals, {.name = "normals"});
  row(o.colors, {.name = "colors"});
  row(o.segments, {.name = "segments"});
  row(o.points, {.name = "points"});
  row(o.origin, {.name = "origin"});
  row(o.objects, {.name = "objects"});
  row(o.groups, {.name = "groups"});
  row(o.materials, {.name = "materials"});
  row(o.attributes, {.name = "attributes"});
  row(o.check.open_edges, {.name = "open_edges"});
  row(o.check.flipped_edges, {.name = "flipped_edges"});
  row(o.check.non_manifold_edges, {.name = "non_manifold_edges"});
  row(o.check.duplicate_faces, {.name = "duplicate_faces"});
  row(o.check.degenerate_faces, {.name = "degenerate_faces"});
  row(o.sign_rule, {.name = "sign_rule"});
  row(o.model, {.name = "model"});
}

}  // namespace trilume
