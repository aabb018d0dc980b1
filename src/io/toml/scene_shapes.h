#pragma once

// What any scene file may say of a mesh. All of these throw FileError, and add any file that they
// read to `files`.

#include "trilume/core/matrix.h"
#include "trilume/mesh/shapes.h"

#include "io/toml/toml_value.h"

namespace trilume {

struct SceneFiles {
  /// Such as "mm", which a header must not contradict.
  std::string_view length_unit;
  std::vector<std::filesystem::path> paths;

  /// The file that a node names.
  std::filesystem::path add(const TomlValue& node) { return paths.emplace_back(node.path()); }
};

/// The mesh file that a node names.
Mesh read_mesh_file(Context& context, const TomlValue& node, SceneFiles& files);

/// A table with a `type`, and that shape's arguments.
Mesh read_shape(Context& context, const TomlValue& node, SceneFiles& files);

/// A list of pairs, or a file of two columns.
Outline read_outline(const Context& context, const TomlValue& node, SceneFiles& files);

/// From the table's `scale`, `rotate` and `translate`, in that order.
Matrix4 read_mesh_transform(const TomlValue& node);

}  // namespace trilume
