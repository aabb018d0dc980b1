#include <algorithm>
#include <cfloat>
#include <ranges>
#include <tuple>

#include "trilume/model/pose.h"

#include "core/host_memory.h"
#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "core/require.h"
#include "mesh/arrays.h"
#include "mesh/origin.h"
#include "model/deform_kernels.h"
#include "model/graph.h"

namespace trilume {
namespace {

/// All that decides the shape of a node's mesh.
struct MeshShape {
  std::int32_t mesh;
  std::int32_t skin;
  /// There is one for each morph target, or none if all are 0.
  std::vector<float> weights;

  bool is_at_rest() const { return skin < 0 && weights.empty(); }
  bool operator<(const MeshShape& other) const {
    return std::tie(mesh, skin, weights) < std::tie(other.mesh, other.skin, other.weights);
  }
};

MeshShape shape_of(const Model& model, const ModelNode& node) {
  const ModelMesh& entry = model.meshes[node.mesh];
  if (!entry.deformation) return {node.mesh, -1};
  std::vector<float> weights =
      node.morph_weights.empty() ? entry.morph_weights : node.morph_weights;
  if (!weights.empty()) weights.resize(entry.deformation->targets.size());
  if (std::ranges::count(weights, 0.0f) == std::ssize(weights)) weights.clear();
  return {node.mesh, entry.deformation->influences > 0 ? node.skin : -1, std::move(weights)};
}

/// Returns the matrices that take a mesh's positions to its posed ones, and sets the origin that
/// those will have.
std::vector<Affine<double>> joint_matrices(const ModelSkin& skin, const std::vector<Matrix4>& world,
                                           Vec3d& origin) {
  const Matrix4 from_positions = Matrix4::translation(origin);
  const Vec3d root = translation_part(world[skin.joints.front()]);
  origin = max_component(absolute(root)) < coarse_coordinate ? Vec3d{} : root;
  std::vector<Affine<double>> matrices;
  matrices.reserve(skin.joints.size());
  for (std::size_t k = 0; k < skin.joints.size(); ++k) {
    matrices.push_back(Affine<double>::from(Matrix4::translation(-origin) * world[skin.joints[k]] *
                                            skin.inverse_bind_matrices[k] * from_positions));
  }
  return matrices;
}

/// Returns the transform of the lowest node that lies above all of a skin's joints. Dual
/// quaternions are blended within that, so that stretching a whole rig stretches its mesh in the
/// same way.
Matrix4 rig_frame(const Model& model, const ModelSkin& skin, const std::vector<Matrix4>& world) {
  std::vector<Index> own(model.nodes.size());
  std::vector<Index> below(model.nodes.size());
  for (const std::int32_t joint : skin.joints) ++own[joint];
  const std::vector<std::int32_t> order = depth_first(model, root_nodes(model));
  for (const std::int32_t node : order | std::views::reverse) {
    for (const std::int32_t child : model.nodes[node].children)
      below[node] += own[child] + below[child];
    if (below[node] == std::ssize(skin.joints) && is_finite(world[node]) &&
        !is_singular(world[node]))
      return world[node];
  }
  return {};
}

void deform(Context& context, const Model& model, const MeshShape& shape,
            const std::vector<Matrix4>& world, Mesh& mesh) {
  const Index joints = shape.skin < 0 ? 0 : std::ssize(model.skins[shape.skin].joints);
  require_deformation(context, model, shape.mesh, joints, "place_meshes");
  const Deformation& deformation = *model.meshes[shape.mesh].deformation;
  std::vector<WeightedTarget> targets;
  for (std::size_t k = 0; k < shape.weights.size(); ++k) {
    const MorphTarget& target = deformation.targets[k];
    if (shape.weights[k] != 0)
      targets.push_back({target.positions, target.normals, target.tangents, shape.weights[k]});
  }
  std::vector<Affine<double>> matrices;
  if (joints > 0) matrices = joint_matrices(model.skins[shape.skin], world, mesh.origin);
  std::vector<DualQuaternionTransform> motions;
  Matrix4 frame;
  if (joints > 0 && !deformation.dual_quaternion_shares.empty()) {
    frame = Matrix4::translation(-mesh.origin) * rig_frame(model, model.skins[shape.skin], world);
    const Matrix4 to_frame = affine_inverse(frame);
    for (const Affine<double>& matrix : matrices) {
      motions.push_back(DualQuaternionTransform::from(
          Affine<double>::from(to_frame * affine_matrix(matrix, matrix.offset))));
    }
  }
  const Buffer<DualQuaternionTransform> device_motions = queue_upload(context, motions);
  const Buffer<WeightedTarget> device_targets = queue_upload(context, targets);
  const Buffer<Affine<double>> device_matrices = queue_upload(context, matrices);
  for_each(
      context, mesh.positions.size(),
      DeformVertices{device_targets, device_matrices, deformation.joints, deformation.weights,
                     deformation.influences, device_motions, deformation.dual_quaternion_shares,
                     Affine<double>::from(frame), mesh.positions, mesh.normals, mesh.tangents});
  mesh.exact.positions = {};
  mesh.exact.normals = {};
  const auto mirrors = [](const Affine<double>& matrix) { return determinant(matrix) < 0; };
  if (2 * std::ranges::count_if(matrices, mirrors) > joints) reverse_triangles(context, mesh);
}

std::shared_ptr<const Mesh> shaped_mesh(Context& context, const Model& model,
                                        const MeshShape& shape, const std::vector<Matrix4>& world) {
  const ModelMesh& entry = model.meshes[shape.mesh];
  const auto of_model = [&](std::int32_t index) -> const Material& {
    return model.materials[index];
  };
  if (shape.is_at_rest() && entry.mesh->up == model.up &&
      std::ranges::equal(entry.mesh->materials, entry.materials, {}, {}, of_model))
    return entry.mesh;
  require_array_sizes(context, *entry.mesh, "place_meshes");
  Mesh mesh = to_device(context, *entry.mesh);
  std::ranges::transform(entry.materials, mesh.materials.begin(), of_model);
  mesh.up = model.up;
  if (!shape.is_at_rest()) deform(context, model, shape, world, mesh);
  return std::make_shared<Mesh>(std::move(mesh));
}

bool fits_float32(const Matrix4& matrix) {
  return std::ranges::all_of(matrix.rows, [](const auto& row) {
    return std::ranges::all_of(row, [](double value) { return std::fabs(value) <= FLT_MAX; });
  });
}

}  // namespace

PlacedMeshes place_meshes(Context& context, const Model& model) {
  const std::vector<Matrix4> world = world_transforms(model);
  std::vector<std::int32_t> nodes = scene_nodes(model);
  std::erase_if(nodes, [&](std::int32_t node) { return model.nodes[node].mesh < 0; });
  Index count = 0;
  for (const std::int32_t node : nodes)
    count += std::max<Index>(std::ssize(model.nodes[node].instances), 1);
  require(count <= max_model_instances, "the scene has {} instances, and the limit is {}", count,
          max_model_instances);
  const Reservation room = HostMemory(context).reserve(count, sizeof(MeshPlacement));

  PlacedMeshes placed;
  placed.placements.reserve(count);
  std::map<MeshShape, std::int32_t> known;
  for (const std::int32_t index : nodes) {
    const ModelNode& node = model.nodes[index];
    const auto [found, is_new] = known.emplace(shape_of(model, node), known.size());
    const auto& [shape, mesh] = *found;
    if (is_new) {
      placed.meshes.push_back(shaped_mesh(context, model, shape, world));
      placed.sources.push_back(node.mesh);
    }
    const Matrix4 transform = shape.skin < 0 ? world[index] : Matrix4{};
    if (node.instances.empty()) placed.placements.push_back({mesh, index, transform});
    for (const NodeTransform& instance : node.instances)
      placed.placements.push_back({mesh, index, transform * instance.matrix()});
  }
  for (const MeshPlacement& placement : placed.placements) {
    require(fits_float32(placement.transform),
            "the transforms that place node {} are beyond the range of float32", placement.node);
  }
  return placed;
}

}  // namespace trilume
