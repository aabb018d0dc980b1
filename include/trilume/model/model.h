#pragma once

// A model is a scene graph: nodes that place meshes, lights and cameras. It follows glTF 2.0, and
// every other format is read into the same form. An index of -1 means none, and each `extras` is
// the JSON text of what a glTF file holds under that name, or is empty.

#include <cstdint>
#include <filesystem>
#include <memory>
#include <numbers>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trilume/core/matrix.h"
#include "trilume/mesh/mesh.h"

namespace trilume {

/// The most placements of meshes that a model's scene can have.
constexpr Index max_model_instances = Index{1} << 22;

/// Scales, then rotates, and then translates.
struct NodeTransform {
  Vec3d translation{};
  /// A quaternion, as x, y, z and w.
  Vec4d rotation{0, 0, 0, 1};
  Vec3d scale{1, 1, 1};

  Matrix4 matrix() const;
  bool operator==(const NodeTransform&) const = default;
};

struct ModelNode {
  std::string name;
  /// A node has at most one parent.
  std::vector<std::int32_t> children;
  /// The transform to the parent's coordinates.
  NodeTransform transform;
  /// An affine matrix that replaces `transform`, in a node that no animation moves.
  std::optional<Matrix4> matrix;
  std::int32_t mesh = -1;
  /// The skin's joints place the mesh, and the node's own transform then does not.
  std::int32_t skin = -1;
  std::int32_t camera = -1;
  std::int32_t light = -1;
  /// If there are any, these replace the mesh's.
  std::vector<float> morph_weights;
  /// If there are any, the mesh is placed once for each, within the node's coordinates.
  std::vector<NodeTransform> instances;
  std::string extras;
};

/// What a morph target adds to a mesh at a weight of 1. Each array is empty, or has a row for each
/// of the mesh's.
struct MorphTarget {
  std::string name;
  Buffer<Vec3f> positions;
  Buffer<Vec3f> normals;
  Buffer<Vec3f> tangents;
};

/// How a mesh changes its shape. The normals of such a mesh, if it has any, belong to its positions
/// in order.
struct Deformation {
  /// How many joints act on each position; 0 for a mesh that cannot be skinned.
  std::int32_t influences = 0;
  /// For each position, that many indices into a skin's joints, and their weights. The weights
  /// count in proportion to their sum.
  Buffer<std::uint16_t> joints;
  Buffer<float> weights;
  std::vector<MorphTarget> targets;
  /// For each position, from 0 where its joints' matrices are blended to 1 where their dual
  /// quaternions are, which keeps a bent limb's volume. Without any, all are 0.
  Buffer<float> dual_quaternion_shares;
};

/// The material that one of a mesh's parts has in one of the model's variants.
struct VariantMaterial {
  std::int32_t part = 0;
  std::int32_t variant = 0;
  /// An index into the model's materials.
  std::int32_t material = 0;
};

struct ModelMesh {
  std::string name;
  /// The mesh at rest. It holds copies of the materials that it uses, so that it can stand alone.
  std::shared_ptr<const Mesh> mesh;
  /// For each of those copies, the index of the model's material. If they differ, the model's
  /// counts.
  std::vector<std::int32_t> materials;
  /// Null for a rigid mesh.
  std::shared_ptr<const Deformation> deformation;
  /// The weights of the morph targets at rest. Without any, all are 0.
  std::vector<float> morph_weights;
  std::vector<VariantMaterial> variants;
  std::string extras;
};

struct ModelSkin {
  std::string name;
  /// Indices of nodes.
  std::vector<std::int32_t> joints;
  /// For each joint, the transform from the mesh's coordinates to its own in the bind pose.
  std::vector<Matrix4> inverse_bind_matrices;
  /// The node at the root of the joints, if the file names one.
  std::int32_t skeleton = -1;
};

enum class AnimatedProperty : std::uint8_t { translation, rotation, scale, morph_weights };
enum class KeyframeInterpolation : std::uint8_t { linear, step, cubic_spline };

/// The keyframes of one property of one node. Channels often share their arrays.
struct AnimationChannel {
  std::int32_t node = 0;
  AnimatedProperty property = AnimatedProperty::translation;
  KeyframeInterpolation interpolation = KeyframeInterpolation::linear;
  /// Seconds, which never decrease. There is at least one.
  std::shared_ptr<const std::vector<float>> times;
  /// The property's numbers at each time. A cubic spline has three sets for each: the incoming
  /// tangent, the value and the outgoing tangent.
  std::shared_ptr<const std::vector<float>> values;
};

struct ModelAnimation {
  std::string name;
  std::vector<AnimationChannel> channels;
};

enum class LightType : std::uint8_t { point, spot, directional };

/// A light at its node's origin. One that has a direction shines along the node's -z.
struct ModelLight {
  std::string name;
  LightType type = LightType::point;
  /// The colour in linear light.
  Vec3f color{1, 1, 1};
  /// Lux for a directional light, and otherwise candela.
  float intensity = 1;
  /// The distance past which it gives no light.
  std::optional<float> range;
  /// Radians from a spot's axis to where its light starts to fade, and to where it ends.
  float inner_cone_angle = 0;
  float outer_cone_angle = std::numbers::pi_v<float> / 4;
};

/// A camera that looks along its node's -z, with +y up.
struct ModelCamera {
  std::string name;
  bool orthographic = false;
  /// A perspective camera's vertical field of view, in radians.
  double y_fov = std::numbers::pi / 4;
  /// Its width over its height. Without this, the picture decides.
  std::optional<double> aspect_ratio;
  /// Half the width and half the height that an orthographic camera sees.
  Vec2<double> half_size{1, 1};
  double z_near = 0.1;
  std::optional<double> z_far;
};

struct ModelScene {
  std::string name;
  /// Indices of nodes that have no parent.
  std::vector<std::int32_t> nodes;
  std::string extras;
};

/// Copies of a model share its meshes, pictures and keyframes.
struct Model {
  std::vector<ModelNode> nodes;
  std::vector<ModelScene> scenes;
  /// The scene that is drawn and measured. Without any scenes, all nodes are.
  std::int32_t scene = 0;
  std::vector<ModelMesh> meshes;
  std::vector<Material> materials;
  /// The names of the other sets of materials that the model offers.
  std::vector<std::string> variants;
  std::vector<ModelSkin> skins;
  std::vector<ModelAnimation> animations;
  std::vector<ModelLight> lights;
  std::vector<ModelCamera> cameras;

  /// The direction that stands the model upright, and the length of its unit if its file gives
  /// one. Both are recorded, and never applied to the coordinates.
  Vec3d up{0, 1, 0};
  std::optional<double> meters_per_unit;

  /// Whether the model was read from glTF. Saving as glTF then keeps each alpha mode, and leaves a
  /// surface that has no material to that format's default, which is a metal.
  bool is_from_gltf = false;

  std::string copyright;
  /// The extras of glTF's `asset`, where sites put a model's author and licence.
  std::string asset_extras;
  std::string extras;
  /// What the file held that a model cannot, as in "the extension KHR_animation_pointer". Saving
  /// names these in a warning.
  std::vector<std::string> omissions;
  /// Every other file that loading read or looked for; see `companions_of`.
  std::vector<std::filesystem::path> asset_paths;
};

/// Makes a model of one node with no name, which places the mesh as it is.
Model make_model(Mesh mesh);
Model make_model(std::shared_ptr<const Mesh> mesh);

/// Appends a mesh that has no materials of its own, and whose parts and runs index the model's. No
/// node places it yet.
ModelMesh& add_mesh(Model& model, Mesh mesh);

/// Throws ArgumentError unless every index is in range, the nodes form trees, every array has the
/// right size, and every mesh is valid on the context's device. Messages start with `name`.
void validate(Context& context, const Model& model, std::string_view name = "validate");

/// Copies to the context's device a model that is there or on the CPU.
Model to_device(Context& context, const Model& model);

/// Copies a model from the device of `context` to the CPU context `host`.
Model to_host(Context& context, const Model& model, Context& host);

}  // namespace trilume
