#pragma once

#include <optional>
#include <string>
#include <vector>

#include "trilume/mesh/check.h"
#include "trilume/pipeline/job.h"
#include "trilume/spatial/distance.h"

namespace trilume {

struct AnimationInfo {
  std::string name;
  /// In seconds.
  double duration = 0;
};

/// What a model has beside its geometry.
struct ModelInfo {
  Index nodes = 0;
  Index meshes = 0;
  /// The placements of meshes in the model's scene.
  Index instances = 0;
  Index skins = 0;
  /// Those of all meshes together.
  Index morph_targets = 0;
  std::vector<AnimationInfo> animations;
  Index lights = 0;
  Index cameras = 0;
  Vec3d up{0, 1, 0};
  std::optional<double> meters_per_unit;
};

/// The counts, measures and faults of a mesh.
struct MeshInfo {
  Index positions = 0;
  Index triangles = 0;
  /// The number of distinct corners, as `count_vertices` gives it.
  Index vertices = 0;
  /// The box round all positions, with the decimals of the file: 0.1, and not 0.10000000149.
  Box3d bbox;
  double area = 0;
  bool closed = false;
  /// The sizes of the mesh's arrays of these names.
  Index uvs = 0;
  Index normals = 0;
  Index colors = 0;
  Index segments = 0;
  Index points = 0;
  Vec3d origin{};
  /// The names of the mesh's parts, materials and attributes.
  std::vector<std::string> objects;
  std::vector<std::string> groups;
  std::vector<std::string> materials;
  std::vector<std::string> attributes;
  MeshCheck check;
  /// The rule that `choose_sign_rule` would give.
  SignRule sign_rule = SignRule::automatic;
  /// This is empty for a mesh, and for a file in a format that has no scene.
  std::optional<ModelInfo> model;
};

MeshInfo mesh_info(Context& context, const Mesh& mesh);
/// Describes the model's flattened mesh. Where that would be large, meshes that are placed many
/// times are not flattened but checked once, alone, and their faults count for each placement.
MeshInfo mesh_info(Context& context, const Model& model);
MeshInfo mesh_info(const JobContext& where, const std::filesystem::path& input,
                   const MeshLoadOptions& load = {});

/// Writes each model's `MeshInfo` as a JSON file.
BatchResult info_each(const JobContext& where, const Batch& batch);

}  // namespace trilume
