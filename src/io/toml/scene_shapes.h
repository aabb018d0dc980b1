#pragma once

// Reads the meshes of any kind of scene file. All of these functions throw FileError, and add any
// file that they read to `files`.

#include <optional>

#include "trilume/core/matrix.h"
#include "trilume/mesh/shapes.h"

#include "io/toml/toml_value.h"

namespace trilume {

struct SceneFiles {
  /// The scene's unit of length, such as "mm", which a table's header must not contradict.
  std::string_view length_unit;
  /// The `MeshLoadOptions` of these names, for the scene's meshes.
  std::filesystem::path asset_root;
  std::optional<double> time;
  std::vector<std::filesystem::path> paths;

  /// Records and returns the path that a value names.
  std::filesystem::path add(const TomlValue& node) { return paths.emplace_back(node.path()); }
};

/// Loads the mesh file that a value names.
Mesh read_mesh_file(Context& context, const TomlValue& node, SceneFiles& files);

/// Makes a shape from a table that has a `type` and that shape's arguments.
Mesh read_shape(Context& context, const TomlValue& node, SceneFiles& files);

/// Reads an outline from a list of pairs, or from a file of two columns.
Outline read_outline(const Context& context, const TomlValue& node, SceneFiles& files);

/// Composes the table's `scale`, `rotate` and `translate`, in that order.
Matrix4 read_mesh_transform(const TomlValue& node);

}  // namespace trilume
