#pragma once

// Where glTF keeps each part of a `Material`, for both the reader and the writer. The base colour,
// the alpha mode, `doubleSided`, and the extensions for unlit and specular-glossiness materials
// need more than a row.

#include <array>
#include <string_view>

#include "trilume/mesh/material.h"

namespace trilume {

/// `block` is empty for the material itself, "pbrMetallicRoughness", or the name of an extension.
struct GltfPlace {
  std::string_view block;
  std::string_view key;
};

template <class T>
struct GltfFactor {
  GltfPlace place;
  T Material::* member;
  /// The value that a file means when it leaves the key out.
  T absent;
  /// The range that the format allows, for each component.
  float least = 0;
  float most = 1;
};

struct GltfTextureRow {
  GltfPlace place;
  TextureSlot slot;
  /// The key of `Texture::strength`, if the texture has one.
  std::string_view strength;
};

constexpr std::string_view gltf_pbr = "pbrMetallicRoughness";
constexpr std::string_view gltf_unlit = "KHR_materials_unlit";
constexpr std::string_view gltf_glossiness = "KHR_materials_pbrSpecularGlossiness";
constexpr float gltf_unbounded = std::numeric_limits<float>::infinity();

/// The extras of a material that only stands in for one that its model lacked or did not define.
constexpr std::string_view gltf_stand_in_extras = R"({"trilume":{"defined":false}})";

/// It is a material that makes vertex colours follow glTF's rules, so the reader gives this one to
/// coloured primitives that have none.
inline Material gltf_color_material() {
  return {.name = "default",
          .defined = true,
          .color = {1, 1, 1},
          .texture_alpha = TextureAlpha::ignore,
          .multiply_colors = true};
}

// clang-format off
constexpr auto gltf_numbers = std::to_array<GltfFactor<float>>({
    {{gltf_pbr, "metallicFactor"}, &Material::metallic, 1},
    {{gltf_pbr, "roughnessFactor"}, &Material::roughness, 1},
    {{"KHR_materials_emissive_strength", "emissiveStrength"}, &Material::emissive_strength, 1, 0, gltf_unbounded},
    {{"KHR_materials_ior", "ior"}, &Material::ior, 1.5f, 0, gltf_unbounded},
    {{"KHR_materials_dispersion", "dispersion"}, &Material::dispersion, 0, 0, gltf_unbounded},
    {{"KHR_materials_specular", "specularFactor"}, &Material::specular, 1},
    {{"KHR_materials_transmission", "transmissionFactor"}, &Material::transmission, 0},
    {{"KHR_materials_volume", "thicknessFactor"}, &Material::thickness, 0, 0, gltf_unbounded},
    {{"KHR_materials_volume", "attenuationDistance"}, &Material::attenuation_distance, gltf_unbounded, 0, gltf_unbounded},
    {{"KHR_materials_diffuse_transmission", "diffuseTransmissionFactor"}, &Material::diffuse_transmission, 0},
    {{"KHR_materials_clearcoat", "clearcoatFactor"}, &Material::clearcoat, 0},
    {{"KHR_materials_clearcoat", "clearcoatRoughnessFactor"}, &Material::clearcoat_roughness, 0},
    {{"KHR_materials_sheen", "sheenRoughnessFactor"}, &Material::sheen_roughness, 0},
    {{"KHR_materials_iridescence", "iridescenceFactor"}, &Material::iridescence, 0},
    {{"KHR_materials_iridescence", "iridescenceIor"}, &Material::iridescence_ior, 1.3f, 1, gltf_unbounded},
    {{"KHR_materials_iridescence", "iridescenceThicknessMinimum"}, &Material::iridescence_thickness_min, 100, 0, gltf_unbounded},
    {{"KHR_materials_iridescence", "iridescenceThicknessMaximum"}, &Material::iridescence_thickness_max, 400, 0, gltf_unbounded},
    {{"KHR_materials_anisotropy", "anisotropyStrength"}, &Material::anisotropy, 0},
    {{"KHR_materials_anisotropy", "anisotropyRotation"}, &Material::anisotropy_rotation, 0, -gltf_unbounded, gltf_unbounded},
});

constexpr auto gltf_colors = std::to_array<GltfFactor<Vec3f>>({
    {{"", "emissiveFactor"}, &Material::emissive, {0, 0, 0}},
    {{"KHR_materials_specular", "specularColorFactor"}, &Material::specular_color, {1, 1, 1}, 0, gltf_unbounded},
    {{"KHR_materials_volume", "attenuationColor"}, &Material::attenuation_color, {1, 1, 1}},
    {{"KHR_materials_diffuse_transmission", "diffuseTransmissionColorFactor"}, &Material::diffuse_transmission_color, {1, 1, 1}},
    {{"KHR_materials_sheen", "sheenColorFactor"}, &Material::sheen_color, {0, 0, 0}},
});

constexpr auto gltf_textures = std::to_array<GltfTextureRow>({
    {{gltf_pbr, "baseColorTexture"}, TextureSlot::base_color},
    {{gltf_pbr, "metallicRoughnessTexture"}, TextureSlot::metallic_roughness},
    {{"", "normalTexture"}, TextureSlot::normal, "scale"},
    {{"", "occlusionTexture"}, TextureSlot::occlusion, "strength"},
    {{"", "emissiveTexture"}, TextureSlot::emissive},
    {{"KHR_materials_specular", "specularTexture"}, TextureSlot::specular},
    {{"KHR_materials_specular", "specularColorTexture"}, TextureSlot::specular_color},
    {{"KHR_materials_transmission", "transmissionTexture"}, TextureSlot::transmission},
    {{"KHR_materials_volume", "thicknessTexture"}, TextureSlot::thickness},
    {{"KHR_materials_diffuse_transmission", "diffuseTransmissionTexture"}, TextureSlot::diffuse_transmission},
    {{"KHR_materials_diffuse_transmission", "diffuseTransmissionColorTexture"}, TextureSlot::diffuse_transmission_color},
    {{"KHR_materials_clearcoat", "clearcoatTexture"}, TextureSlot::clearcoat},
    {{"KHR_materials_clearcoat", "clearcoatRoughnessTexture"}, TextureSlot::clearcoat_roughness},
    {{"KHR_materials_clearcoat", "clearcoatNormalTexture"}, TextureSlot::clearcoat_normal, "scale"},
    {{"KHR_materials_sheen", "sheenColorTexture"}, TextureSlot::sheen_color},
    {{"KHR_materials_sheen", "sheenRoughnessTexture"}, TextureSlot::sheen_roughness},
    {{"KHR_materials_iridescence", "iridescenceTexture"}, TextureSlot::iridescence},
    {{"KHR_materials_iridescence", "iridescenceThicknessTexture"}, TextureSlot::iridescence_thickness},
    {{"KHR_materials_anisotropy", "anisotropyTexture"}, TextureSlot::anisotropy},
    {{gltf_glossiness, "specularGlossinessTexture"}, TextureSlot::specular_glossiness},
});
// clang-format on

}  // namespace trilume
