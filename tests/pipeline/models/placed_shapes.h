#pragma once

#include <string>
#include <vector>

#include "trilume/spatial/scene.h"

#include "support/mesh_file_test.h"
#include "support/shapes.h"

namespace trilume {

/// Shapes and their placements, which give a model in memory, a glTF file or one flat shape.
struct PlacedShapes {
  std::vector<Shape> shapes;
  std::vector<Instance> placements;

  Model model(Context& context) const;
  /// Writes NAME.gltf and NAME.bin, and returns the path of the first.
  std::filesystem::path write(ScratchFolder& folder, const std::string& name) const;
  /// Has each placement in turn. The triangles of a mirrored one are reversed.
  Shape flat() const;
};

/// A grid of ellipsoids of 960 triangles, of which some are mirrored. A cube stands before, among
/// and after them, and two placements are singular.
PlacedShapes ellipsoids(int count);

}  // namespace trilume
