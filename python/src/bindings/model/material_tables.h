#pragma once

// The names that Python gives to the members of a material; see "trilume/core/options.h".

#include "trilume/core/options.h"
#include "trilume/mesh/material.h"

namespace trilume {

template <>
inline const Choices choices<TextureWrap>{"repeat", "clamp", "mirror"};
template <>
inline const Choices choices<TextureFilter>{"linear", "nearest"};
template <>
inline const Choices choices<MipmapFilter>{"linear", "nearest", "none"};
template <>
inline const Choices choices<TextureAlpha>{"blend", "cut_out", "ignore"};
// clang-format off
template <>
inline const Choices choices<TextureSlot>{
    "base_color", "metallic_roughness", "normal", "occlusion", "emissive", "specular",
    "specular_color", "transmission", "thickness", "diffuse_transmission",
    "diffuse_transmission_color", "clearcoat", "clearcoat_roughness", "clearcoat_normal",
    "sheen_color", "sheen_roughness", "iridescence", "iridescence_thickness", "anisotropy",
    "specular_glossiness", "opacity", "metallic", "roughness", "height"};
// clang-format on

/// A picture, which Python holds in one field as a path or as the bytes of a file.
struct PictureMembers {
  std::filesystem::path& path;
  std::shared_ptr<const std::string>& bytes;
};

/// The rows that a texture and a material's base colour have under the same names.
void sampler_rows(TextureMapping& o, auto& row) {
  row(o.wrap_u, {.name = "wrap_u"});
  row(o.wrap_v, {.name = "wrap_v"});
  row(o.uv_set, {.name = "uv_set"});
  row(o.mag_filter, {.name = "mag_filter"});
  row(o.min_filter, {.name = "min_filter"});
  row(o.mipmap_filter, {.name = "mipmap_filter"});
}

void option_rows(Texture& o, auto& row) {
  row(PictureMembers{o.file, o.bytes}, {.name = "source"});
  row(o.mapping.scale, {.name = "scale"});
  row(o.mapping.offset, {.name = "offset"});
  row(o.mapping.rotation, {.name = "rotation"});
  sampler_rows(o.mapping, row);
  row(o.strength, {.name = "strength"});
  row(o.name, {.name = "name"});
}
constexpr std::string_view python_class(const Texture*) { return "Texture"; }

void option_rows(SpecularGlossiness& o, auto& row) {
  row(o.specular, {.name = "specular"});
  row(o.glossiness, {.name = "glossiness"});
}
constexpr std::string_view python_class(const SpecularGlossiness*) { return "SpecularGlossiness"; }

void option_rows(Material& o, auto& row) {
  row(PictureMembers{o.texture, o.embedded_texture}, {.name = "texture"});
  row(o.texture_mapping.scale, {.name = "texture_scale"});
  row(o.texture_mapping.offset, {.name = "texture_offset"});
  row(o.texture_mapping.rotation, {.name = "texture_rotation"});
  sampler_rows(o.texture_mapping, row);
  row(o.name, {.name = "name"});
  row(o.color, {.name = "color"});
  row(o.opacity, {.name = "opacity"});
  row(o.texture_alpha, {.name = "texture_alpha"});
  row(o.alpha_cutoff, {.name = "alpha_cutoff"});
  row(o.multiply_colors, {.name = "multiply_colors"});
  row(o.defined, {.name = "defined"});
  row(o.library, {.name = "library"});
  row(o.statements, {.name = "statements"});
  row(o.metallic, {.name = "metallic"});
  row(o.roughness, {.name = "roughness"});
  row(o.emissive, {.name = "emissive"});
  row(o.emissive_strength, {.name = "emissive_strength"});
  row(o.double_sided, {.name = "double_sided"});
  row(o.unlit, {.name = "unlit"});
  row(o.ior, {.name = "ior"});
  row(o.dispersion, {.name = "dispersion"});
  row(o.specular, {.name = "specular"});
  row(o.specular_color, {.name = "specular_color"});
  row(o.transmission, {.name = "transmission"});
  row(o.thickness, {.name = "thickness"});
  row(o.attenuation_distance, {.name = "attenuation_distance"});
  row(o.attenuation_color, {.name = "attenuation_color"});
  row(o.diffuse_transmission, {.name = "diffuse_transmission"});
  row(o.diffuse_transmission_color, {.name = "diffuse_transmission_color"});
  row(o.clearcoat, {.name = "clearcoat"});
  row(o.clearcoat_roughness, {.name = "clearcoat_roughness"});
  row(o.sheen_color, {.name = "sheen_color"});
  row(o.sheen_roughness, {.name = "sheen_roughness"});
  row(o.iridescence, {.name = "iridescence"});
  row(o.iridescence_ior, {.name = "iridescence_ior"});
  row(o.iridescence_thickness_min, {.name = "iridescence_thickness_min"});
  row(o.iridescence_thickness_max, {.name = "iridescence_thickness_max"});
  row(o.anisotropy, {.name = "anisotropy"});
  row(o.anisotropy_rotation, {.name = "anisotropy_rotation"});
  row(o.specular_glossiness, {.name = "specular_glossiness"});
  row(o.maps, {.name = "maps"});
  row(o.extras, {.name = "extras"});
  row(o.texture_name, {.name = "texture_name"});
}
constexpr std::string_view python_class(const Material*) { return "Material"; }

}  // namespace trilume
