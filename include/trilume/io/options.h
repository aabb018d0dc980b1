#pragma once

// The option tables of mesh and image files; see "trilume/core/options.h".

#include "trilume/core/options.h"
#include "trilume/io/image_file.h"
#include "trilume/io/mesh_file.h"

namespace trilume {

template <>
inline const Choices choices<MeshFormat>{"obj", "ply", "stl", "gltf", "csv", "xyz", "glb",
                                         "pcd", "pts", "fbx", "dae",  "3mf", "off"};
template <>
inline const Choices choices<MeshPrecision>{"float32", "survey", "exact"};

constexpr std::string_view asset_root_help =
    "One more folder from which a model may take its materials, textures and buffers";

// clang-format off
void option_rows(MeshLoadOptions& o, auto& row) {
  row(o.read_budget, {.name = "read_budget", .value = "BYTES",
      .help = "Device memory for a file's bytes, which stream through it",
      .uses = OptionUse::flag | OptionUse::keyword});
  row(o.format, {.name = "format", .flag = "--input-format", .value = "NAME",
      .help = "obj, ply, stl, gltf, fbx, dae, 3mf, off, pcd, pts, csv or xyz (default: by contents and name)",
      .uses = OptionUse::flag | OptionUse::keyword});
  row(o.asset_root, {.name = "asset_root", .value = "DIR", .help = asset_root_help,
      .uses = OptionUse::flag | OptionUse::keyword});
  row(o.batch_folder, {.name = "batch_folder", .uses = 0});
  row(o.precision, {.name = "precision", .uses = OptionUse::keyword});
  row(o.time, {.name = "time", .range = range::finite, .value = "SECONDS",
      .help = "Pose the model as its first animation has it then (default: at rest)",
      .uses = OptionUse::flag | OptionUse::keyword});
  // No flag or manifest can hold the bytes in o.files, so it has no row.
}

void option_rows(MeshSaveOptions& o, auto& row) {
  row(o.format, {.name = "format", .value = "NAME",
      .help = "The output's format (default: by its name; with --each, the input's, but OBJ for glTF)"});
  row(o.ascii, {.name = "ascii", .help = "Write PLY, STL and PCD as text"});
}
// clang-format on

void option_rows(ImageLoadOptions& o, auto& row) {
  row(o.apply_orientation, {.name = "apply_orientation"});
}

}  // namespace trilume
