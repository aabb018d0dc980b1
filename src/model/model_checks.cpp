#include <algorithm>
#include <set>

#include "core/parallel/parallel.h"
#include "core/require.h"
#include "model/deform_kernels.h"
#include "model/graph.h"

namespace trilume {
namespace {

/// One item of a model, which messages name as in "validate: node 3".
struct CheckedItem {
  std::string_view function;
  std::string_view kind;
  Index index;

  void that(bool condition, std::string_view fault) const {
    require(condition, "{}: {} {} {}", function, kind, index, fault);
  }
  void names(Index value, std::size_t count, std::string_view target) const {
    require(value >= 0 && value < static_cast<Index>(count),
            "{}: {} {} names {} {}, but there are {}", function, kind, index, target, value, count);
  }
  void may_name(Index value, std::size_t count, std::string_view target) const {
    if (value != -1) names(value, count, target);
  }
};

bool all_finite(const std::vector<float>& values) {
  return std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
}

void check_meshes(const Model& model, std::string_view function) {
  for (Index i = 0; i < std::ssize(model.meshes); ++i) {
    const CheckedItem item{function, "mesh", i};
    const ModelMesh& mesh = model.meshes[i];
    item.that(mesh.mesh != nullptr, "is null");
    item.that(mesh.materials.size() == mesh.mesh->materials.size(),
              "needs an index for each of its materials");
    for (const std::int32_t material : mesh.materials)
      item.names(material, model.materials.size(), "material");
    item.that(all_finite(mesh.morph_weights), "has a morph weight that is not finite");
    for (const VariantMaterial& choice : mesh.variants) {
      item.names(choice.part, mesh.mesh->parts.size(), "part");
      item.names(choice.variant, model.variants.size(), "variant");
      item.names(choice.material, model.materials.size(), "material");
    }
  }
}

void check_node(const Model& model, const ModelNode& node, const CheckedItem& item) {
  item.may_name(node.mesh, model.meshes.size(), "mesh");
  item.may_name(node.skin, model.skins.size(), "skin");
  item.may_name(node.camera, model.cameras.size(), "camera");
  item.may_name(node.light, model.lights.size(), "light");
  const Matrix4 local = local_transform(node);
  item.that(is_finite(local) && is_affine(local), "needs a transform that is finite and affine");
  item.that(all_finite(node.morph_weights), "has a morph weight that is not finite");
  for (const NodeTransform& instance : node.instances)
    item.that(is_finite(instance.matrix()), "has an instance that is not finite");
}

void check_nodes(const Model& model, std::string_view function) {
  std::vector<bool> has_parent(model.nodes.size());
  for (Index i = 0; i < std::ssize(model.nodes); ++i) {
    const CheckedItem item{function, "node", i};
    check_node(model, model.nodes[i], item);
    for (const std::int32_t child : model.nodes[i].children) {
      item.names(child, model.nodes.size(), "node");
      require(!has_parent[child], "{}: node {} has two parents", function, child);
      has_parent[child] = true;
    }
  }
  require(depth_first(model, root_nodes(model)).size() == model.nodes.size(),
          "{}: a node is its own ancestor", function);
  for (Index i = 0; i < std::ssize(model.scenes); ++i) {
    const CheckedItem item{function, "scene", i};
    std::set<std::int32_t> seen;
    for (const std::int32_t node : model.scenes[i].nodes) {
      item.names(node, model.nodes.size(), "node");
      require(!has_parent[node] && seen.insert(node).second,
              "{}: scene {} has node {} twice, or has it although it has a parent", function, i,
              node);
    }
  }
  require(model.scenes.empty() || (model.scene >= 0 && model.scene < std::ssize(model.scenes)),
          "{}: scene {} does not exist", function, model.scene);
}

void check_skins(const Model& model, std::string_view function) {
  for (Index i = 0; i < std::ssize(model.skins); ++i) {
    const CheckedItem item{function, "skin", i};
    const ModelSkin& skin = model.skins[i];
    item.that(!skin.joints.empty(), "has no joints");
    item.that(skin.inverse_bind_matrices.size() == skin.joints.size(),
              "needs an inverse bind matrix for each joint");
    item.that(std::ranges::all_of(skin.inverse_bind_matrices,
                                  [](const Matrix4& matrix) { return is_finite(matrix); }),
              "has a matrix that is not finite");
    for (const std::int32_t joint : skin.joints) item.names(joint, model.nodes.size(), "node");
    item.may_name(skin.skeleton, model.nodes.size(), "node");
  }
}

}  // namespace

void require_structure(const Model& model, std::string_view function) {
  check_meshes(model, function);
  check_nodes(model, function);
  check_skins(model, function);
  require(is_finite(model.up) && model.up != Vec3d{}, "{}: the model's up is not a direction",
          function);
  const double unit = model.meters_per_unit.value_or(1);
  require(unit > 0 && std::isfinite(unit), "{}: meters_per_unit must be above 0", function);
}

void require_animation(const Model& model, std::int32_t animation, std::string_view function) {
  require(animation >= 0 && animation < std::ssize(model.animations),
          "{}: there is no animation {}; the model has {}", function, animation,
          model.animations.size());
  const CheckedItem item{function, "animation", animation};
  // Any number of channels may share an array, which is read once.
  std::set<const void*> sound_times;
  std::set<const void*> sound_values;
  for (const AnimationChannel& channel : model.animations[animation].channels) {
    item.names(channel.node, model.nodes.size(), "node");
    item.that(channel.times && channel.values && !channel.times->empty(),
              "has a channel with no keyframes");
    if (sound_times.insert(channel.times.get()).second) {
      item.that(all_finite(*channel.times) && std::ranges::is_sorted(*channel.times),
                "has times that decrease, or are not finite");
    }
    if (sound_values.insert(channel.values.get()).second)
      item.that(all_finite(*channel.values), "has a value that is not finite");
    const std::size_t sets = channel.times->size() *
                             (channel.interpolation == KeyframeInterpolation::cubic_spline ? 3 : 1);
    std::size_t width = channel.property == AnimatedProperty::rotation ? 4 : 3;
    if (channel.property == AnimatedProperty::morph_weights) width = channel.values->size() / sets;
    item.that(channel.values->size() == sets * width,
              "has a channel whose values and times differ in number");
  }
}

void require_deformation(Context& context, const Model& model, std::int32_t mesh, Index joints,
                         std::string_view function) {
  const CheckedItem item{function, "mesh", mesh};
  const Mesh& rest = *model.meshes[mesh].mesh;
  const Deformation& deformation = *model.meshes[mesh].deformation;
  const Index count = rest.positions.size();
  item.that(rest.normals.empty() || rest.normals.size() == count,
            "changes its shape, and so needs a normal for each position, or none");
  const RowCheck rows{context, function, "positions", count};
  for (const MorphTarget& target : deformation.targets) {
    rows.require_all_or_none(target.positions, "a morph target's positions");
    rows.require_all_or_none(target.normals, "a morph target's normals");
    rows.require_all_or_none(target.tangents, "a morph target's tangents");
  }
  const RowCheck influences{context, function, "positions times influences",
                            count * deformation.influences};
  influences.require_all(deformation.joints, "joints");
  influences.require_all(deformation.weights, "weights");
  const Buffer<float>& shares = deformation.dual_quaternion_shares;
  rows.require_all_or_none(shares, "dual_quaternion_shares");
  if (joints == 0) return;
  item.that(
      shares.empty() || reduce(context, count, FindBadShare{{}, shares}).item == FindFirst::none,
      "has a dual quaternion share that is not from 0 to 1");
  const Index fault = reduce(context, influences.count,
                             FindBadInfluence{{}, deformation.joints, deformation.weights, joints})
                          .item;
  if (fault == FindFirst::none) return;
  throw ArgumentError(fmt::format(
      "{}: position {} of mesh {} has a weight that is not finite, or a joint beyond its skin's {}",
      function, fault / deformation.influences, mesh, joints));
}

void validate(Context& context, const Model& model, std::string_view name) {
  require_structure(model, name);
  for (std::int32_t i = 0; i < std::ssize(model.animations); ++i) require_animation(model, i, name);
  std::vector<Index> fewest_joints(model.meshes.size());
  for (const ModelNode& node : model.nodes) {
    if (node.mesh < 0 || node.skin < 0) continue;
    const Index joints = std::ssize(model.skins[node.skin].joints);
    Index& fewest = fewest_joints[node.mesh];
    fewest = fewest == 0 ? joints : std::min(fewest, joints);
  }
  for (std::int32_t i = 0; i < std::ssize(model.meshes); ++i) {
    validate(context, *model.meshes[i].mesh,
             model.meshes.size() == 1 ? std::string(name) : fmt::format("{}: mesh {}", name, i));
    if (model.meshes[i].deformation) require_deformation(context, model, i, fewest_joints[i], name);
  }
}

}  // namespace trilume
