#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "trilume/core/vec.h"

namespace trilume {

/// What a texture shows outside 0 to 1: itself again, its edge, or its mirror image.
enum class TextureWrap : std::uint8_t { repeat, clamp, mirror };

enum class TextureFilter : std::uint8_t { linear, nearest };
enum class MipmapFilter : std::uint8_t { linear, nearest, none };

/// A texture is read at `uv * scale`, turned by `rotation`, plus `offset`. As in OBJ, v runs from
/// the bottom of the picture to its top.
struct TextureMapping {
  Vec2f scale{1, 1};
  Vec2f offset{0, 0};
  TextureWrap wrap_u = TextureWrap::repeat;
  TextureWrap wrap_v = TextureWrap::repeat;
  /// Radians from u toward v.
  float rotation = 0;
  /// 0 is the mesh's `uvs`, and n is its `extra_uvs[n - 1]`.
  std::int32_t uv_set = 0;
  TextureFilter mag_filter = TextureFilter::linear;
  TextureFilter min_filter = TextureFilter::linear;
  MipmapFilter mipmap_filter = MipmapFilter::linear;

  bool operator==(const TextureMapping&) const = default;
};

enum class TextureAlpha : std::uint8_t {
  /// The texture's alpha multiplies the material's opacity.
  blend,
  /// An alpha test: the surface is opaque where that product reaches the material's `alpha_cutoff`,
  /// and is missing elsewhere.
  cut_out,
  ignore,
};

/// What a texture is for. It multiplies the material's factor of the same name, and its channels
/// mean what they do in glTF.
enum class TextureSlot : std::uint8_t {
  base_color,
  metallic_roughness,
  normal,
  occlusion,
  emissive,
  specular,
  specular_color,
  transmission,
  thickness,
  diffuse_transmission,
  diffuse_transmission_color,
  clearcoat,
  clearcoat_roughness,
  clearcoat_normal,
  sheen_color,
  sheen_roughness,
  iridescence,
  iridescence_thickness,
  anisotropy,
  specular_glossiness,
  // glTF lacks the rest, which are grey pictures.
  /// If this picture has alpha that is not 1 everywhere, that is read in place of its grey. It
  /// replaces the alpha of the base colour's texture.
  opacity,
  metallic,
  roughness,
  /// A bump map.
  height,
};

/// A picture on a surface. It stays encoded until it is needed.
struct Texture {
  /// The picture's file, unless it has `bytes`.
  std::filesystem::path file;
  /// The contents of a picture file that the model's own file holds. The textures that show one
  /// picture share these.
  std::shared_ptr<const std::string> bytes;
  TextureMapping mapping;
  /// The scale of a normal map or a bump map, or the strength of an occlusion map.
  float strength = 1;
  /// What the model's file calls the picture, or empty.
  std::string name;

  bool operator==(const Texture&) const = default;
};

/// The older form of a glTF material, whose diffuse colour is the base colour.
struct SpecularGlossiness {
  Vec3f specular{1, 1, 1};
  float glossiness = 1;

  bool operator==(const SpecularGlossiness&) const = default;
};

/// A metallic-roughness material, as glTF and its extensions define it. Every colour but `color` is
/// in linear light.
struct Material {
  std::string name;
  /// False when the mesh names the material but no library defines it.
  bool defined = false;
  /// The base colour in sRGB, from 0 to 1.
  Vec3f color{0.8f, 0.8f, 0.8f};
  float opacity = 1;
  /// The picture that gives the base colour; empty when there is none.
  std::filesystem::path texture;
  /// In place of `texture`, the bytes of a picture that the mesh's file holds itself.
  std::shared_ptr<const std::string> embedded_texture;
  TextureMapping texture_mapping;
  /// This also governs the alpha of vertex and face colours.
  TextureAlpha texture_alpha = TextureAlpha::blend;
  float alpha_cutoff = 0.5f;
  /// Whether the texture, the vertex colours and `color` multiply, as in glTF. Otherwise the first
  /// of them that a triangle has is its colour.
  bool multiply_colors = false;
  /// The MTL file that defines the material, and its lines there, which saving carries over.
  std::filesystem::path library;
  std::vector<std::string> statements;

  float metallic = 0;
  float roughness = 1;
  Vec3f emissive{};
  float emissive_strength = 1;
  bool double_sided = true;
  bool unlit = false;
  /// The index of refraction.
  float ior = 1.5f;
  float dispersion = 0;
  float specular = 1;
  Vec3f specular_color{1, 1, 1};
  float transmission = 0;
  /// The thickness of the volume under the surface, which is a thin wall at 0.
  float thickness = 0;
  float attenuation_distance = std::numeric_limits<float>::infinity();
  Vec3f attenuation_color{1, 1, 1};
  float diffuse_transmission = 0;
  Vec3f diffuse_transmission_color{1, 1, 1};
  float clearcoat = 0;
  float clearcoat_roughness = 0;
  Vec3f sheen_color{};
  float sheen_roughness = 0;
  float iridescence = 0;
  float iridescence_ior = 1.3f;
  /// The film's thickness, in nanometres.
  float iridescence_thickness_min = 100;
  float iridescence_thickness_max = 400;
  float anisotropy = 0;
  /// Radians from the tangent.
  float anisotropy_rotation = 0;
  /// With this, `metallic` and `roughness` are only a fallback.
  std::optional<SpecularGlossiness> specular_glossiness;

  /// The textures other than the base colour's. `texture_of` and `set_texture` reach them all.
  std::map<TextureSlot, Texture> maps;
  /// The JSON text of glTF's `extras`, or empty.
  std::string extras;
  /// What the model's file calls the base colour's picture, or empty.
  std::string texture_name;

  bool operator==(const Material&) const = default;
};

std::optional<Texture> texture_of(const Material& material, TextureSlot slot);
/// Returns all of a material's textures, that of the base colour included.
std::map<TextureSlot, Texture> textures_of(const Material& material);
/// A texture with neither a file nor bytes empties the slot.
void set_texture(Material& material, TextureSlot slot, Texture texture);

}  // namespace trilume
