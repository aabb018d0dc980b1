#pragma once

// The names that Python gives to the members of a model; see "trilume/core/options.h".

#include "trilume/core/options.h"
#include "trilume/model/model.h"

namespace trilume {

template <>
inline const Choices choices<AnimatedProperty>{"translation", "rotation", "scale", "morph_weights"};
template <>
inline const Choices choices<KeyframeInterpolation>{"linear", "step", "cubic_spline"};
template <>
inline const Choices choices<LightType>{"point", "spot", "directional"};

/// An index for which Python has None in place of -1.
struct OptionalIndex {
  std::int32_t& index;
};

/// The values of a channel, which Python holds with a row for each keyframe.
struct KeyframeValues {
  std::shared_ptr<const std::vector<float>>& values;
  const AnimationChannel& channel;
};

void option_rows(ModelNode& o, auto& row) {
  row(o.name, {.name = "name"});
  row(o.children, {.name = "children"});
  row(o.transform.translation, {.name = "translation"});
  row(o.transform.rotation, {.name = "rotation"});
  row(o.transform.scale, {.name = "scale"});
  row(o.matrix, {.name = "matrix"});
  row(OptionalIndex{o.mesh}, {.name = "mesh"});
  row(OptionalIndex{o.skin}, {.name = "skin"});
  row(OptionalIndex{o.camera}, {.name = "camera"});
  row(OptionalIndex{o.light}, {.name = "light"});
  row(o.morph_weights, {.name = "morph_weights"});
  row(o.instances, {.name = "instances"});
  row(o.extras, {.name = "extras"});
}
constexpr std::string_view python_class(const ModelNode*) { return "Node"; }

void option_rows(VariantMaterial& o, auto& row) {
  row(o.part, {.name = "part"});
  row(o.variant, {.name = "variant"});
  row(o.material, {.name = "material"});
}
constexpr std::string_view python_class(const VariantMaterial*) { return "VariantMaterial"; }

void option_rows(ModelSkin& o, auto& row) {
  row(o.name, {.name = "name"});
  row(o.joints, {.name = "joints"});
  row(o.inverse_bind_matrices, {.name = "inverse_bind_matrices"});
  row(OptionalIndex{o.skeleton}, {.name = "skeleton"});
}
constexpr std::string_view python_class(const ModelSkin*) { return "Skin"; }

void option_rows(AnimationChannel& o, auto& row) {
  row(o.node, {.name = "node"});
  row(o.property, {.name = "property"});
  row(o.interpolation, {.name = "interpolation"});
  row(o.times, {.name = "times"});
  row(KeyframeValues{o.values, o}, {.name = "values"});
}
constexpr std::string_view python_class(const AnimationChannel*) { return "AnimationChannel"; }

void option_rows(ModelAnimation& o, auto& row) {
  row(o.name, {.name = "name"});
  row(o.channels, {.name = "channels"});
}
constexpr std::string_view python_class(const ModelAnimation*) { return "Animation"; }

void option_rows(ModelLight& o, auto& row) {
  row(o.name, {.name = "name"});
  row(o.type, {.name = "type"});
  row(o.color, {.name = "color"});
  row(o.intensity, {.name = "intensity"});
  row(o.range, {.name = "range"});
  row(o.inner_cone_angle, {.name = "inner_cone_angle"});
  row(o.outer_cone_angle, {.name = "outer_cone_angle"});
}
constexpr std::string_view python_class(const ModelLight*) { return "Light"; }

void option_rows(ModelCamera& o, auto& row) {
  row(o.name, {.name = "name"});
  row(o.orthographic, {.name = "orthographic"});
  row(o.y_fov, {.name = "y_fov"});
  row(o.aspect_ratio, {.name = "aspect_ratio"});
  row(o.half_size, {.name = "half_size"});
  row(o.z_near, {.name = "z_near"});
  row(o.z_far, {.name = "z_far"});
}
constexpr std::string_view python_class(const ModelCamera*) { return "ModelCamera"; }

void option_rows(ModelScene& o, auto& row) {
  row(o.name, {.name = "name"});
  row(o.nodes, {.name = "nodes"});
  row(o.extras, {.name = "extras"});
}
constexpr std::string_view python_class(const ModelScene*) { return "ModelScene"; }

void option_rows(Model& o, auto& row) {
  row(o.nodes, {.name = "nodes"});
  row(o.scenes, {.name = "scenes"});
  row(o.scene, {.name = "scene"});
  row(o.materials, {.name = "materials"});
  row(o.variants, {.name = "variants"});
  row(o.skins, {.name = "skins"});
  row(o.animations, {.name = "animations"});
  row(o.lights, {.name = "lights"});
  row(o.cameras, {.name = "cameras"});
  row(o.up, {.name = "up"});
  row(o.meters_per_unit, {.name = "meters_per_unit"});
  row(o.copyright, {.name = "copyright"});
  row(o.asset_extras, {.name = "asset_extras"});
  row(o.extras, {.name = "extras"});
  row(o.omissions, {.name = "omissions"});
  row(o.asset_paths, {.name = "asset_paths"});
  row(o.is_from_gltf, {.name = "is_from_gltf"});
  // Python holds o.meshes as two lists, of the meshes and of their details, so it has no row.
}

}  // namespace trilume
