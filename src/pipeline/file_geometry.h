#pragma once

// A job treats a model as its flattened mesh. That is also the fastest to trace, so the instances
// are kept only where flattening would take much more memory.

#include <vector>

#include "trilume/model/pose.h"

#include "core/host_memory.h"
#include "io/mesh/mesh_formats.h"
#include "spatial/scene_parts.h"

namespace trilume {

/// Flags the meshes that stay instanced. The others, copied for each of their placements, add at
/// most `allowance` positions and triangles, or else half as many as the meshes hold.
std::vector<bool> choose_instanced(const PlacedMeshes& placed, Index allowance);

/// Returns `work()` on a file's model, and names the file in any fault that it finds there.
template <class Work>
auto blaming_model(const std::filesystem::path& path, const Work& work) {
  const std::filesystem::path name = path == "-" ? "standard input" : path;
  try {
    return on_behalf_of(name, work);
  } catch (const ArgumentError& error) {
    throw ParseError(name, 0, error.what());
  }
}

/// What a job draws or queries of one file: a mesh, or else instances whose triangles, in order,
/// are those of the flattened mesh.
class FileGeometry {
 public:
  FileGeometry(Context& context, FileContents contents, const std::filesystem::path& name);

  const std::filesystem::path& name() const { return name_; }
  /// Returns null if there are instances, which always have triangles.
  Mesh* mesh() { return std::get_if<Mesh>(&held_); }

  void transform(Context& context, const Matrix4& matrix);
  /// Moves the geometry by its `normalizing_matrix`, and returns that.
  Matrix4 normalize(Context& context);

  SceneParts into_parts() &&;

 private:
  std::filesystem::path name_;
  std::variant<Mesh, SceneParts> held_;
};

}  // namespace trilume
