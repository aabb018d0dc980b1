#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <span>

#include <assimp/material.h>

#include "core/math/srgb.h"
#include "io/mesh/assimp/program/convert.h"

namespace trilume {
namespace {

/// Returns the first of these properties that a material has, or else `fallback`.
template <class T>
T first_property(const aiMaterial& material, std::initializer_list<const char*> keys,
                 const T& fallback) {
  for (const char* key : keys) {
    if (T value{}; material.Get(key, 0, 0, value) == aiReturn_SUCCESS) return value;
  }
  return fallback;
}

Vec3f first_color(const aiMaterial& material, std::initializer_list<const char*> keys, float grey) {
  const aiColor3D color = first_property(material, keys, aiColor3D(grey));
  return {color.r, color.g, color.b};
}

std::string_view last_part(std::string_view path) {
  return path.substr(path.find_last_of("/\\") + 1);
}

/// Only the first use of an embedded picture may hold its bytes, so it is found by name.
std::int32_t picture_named(const aiScene& scene, std::string_view name) {
  const std::span pictures(scene.mTextures, scene.mNumTextures);
  auto found = std::ranges::find_if(
      pictures, [&](const aiTexture* picture) { return picture->mFilename.C_Str() == name; });
  if (found == pictures.end()) {
    found = std::ranges::find_if(pictures, [&](const aiTexture* picture) {
      return last_part(picture->mFilename.C_Str()) == last_part(name);
    });
  }
  return found == pictures.end() ? -1 : static_cast<std::int32_t>(found - pictures.begin());
}

TextureMapping mapping_of(const aiMaterial& material, aiTextureType type) {
  TextureMapping mapping;
  aiUVTransform transform;
  if (material.Get(AI_MATKEY_UVTRANSFORM(type, 0), transform) == aiReturn_SUCCESS) {
    mapping.scale = {transform.mScaling.x, transform.mScaling.y};
    mapping.offset = {transform.mTranslation.x, transform.mTranslation.y};
    // assimp passes on the file's degrees.
    mapping.rotation = transform.mRotation * std::numbers::pi_v<float> / 180;
  }
  material.Get(AI_MATKEY_UVWSRC(type, 0), mapping.uv_set);
  return mapping;
}

void add_textures(const aiScene& scene, const aiMaterial& given, bool is_from_blender,
                  ImportedMaterial& material, ImportedScene& result) {
  // The first kind that a material has fills a slot.
  constexpr auto slots = std::to_array<std::pair<aiTextureType, TextureSlot>>({
      {aiTextureType_BASE_COLOR, TextureSlot::base_color},
      {aiTextureType_DIFFUSE, TextureSlot::base_color},
      {aiTextureType_NORMAL_CAMERA, TextureSlot::normal},
      {aiTextureType_NORMALS, TextureSlot::normal},
      {aiTextureType_EMISSION_COLOR, TextureSlot::emissive},
      {aiTextureType_EMISSIVE, TextureSlot::emissive},
      {aiTextureType_METALNESS, TextureSlot::metallic},
      {aiTextureType_DIFFUSE_ROUGHNESS, TextureSlot::roughness},
      {aiTextureType_SHININESS, TextureSlot::roughness},
      {aiTextureType_AMBIENT_OCCLUSION, TextureSlot::occlusion},
      {aiTextureType_SPECULAR, TextureSlot::specular_color},
      {aiTextureType_OPACITY, TextureSlot::opacity},
      {aiTextureType_HEIGHT, TextureSlot::height},
  });
  for (const auto& [type, slot] : slots) {
    aiString name;
    if (given.GetTexture(type, 0, &name) != aiReturn_SUCCESS || name.length == 0) continue;
    if (std::ranges::count(material.textures, slot, &ImportedTexture::slot) > 0) continue;
    // Blender puts its roughness there, and other programs the opposite.
    if (type == aiTextureType_SHININESS && !is_from_blender) {
      result.omissions.emplace_back("glossiness maps");
      continue;
    }
    if (given.GetTextureCount(type) > 1)
      result.warnings.emplace_back("of a layered texture, only the first layer is kept");
    ImportedTexture texture{slot, name.C_Str(), picture_named(scene, name.C_Str()),
                            mapping_of(given, type)};
    if (slot == TextureSlot::height || (slot == TextureSlot::normal && is_from_blender))
      texture.strength = first_property(given, {"$mat.bumpscaling"}, 1.0f);
    material.textures.push_back(std::move(texture));
  }
}

/// Colours are in linear light. The properties of Maya's and 3ds Max's physical materials come
/// before the Phong ones that stand in for them.
ImportedMaterial material_of(const aiMaterial& given, bool is_from_blender) {
  const Vec3f linear =
      first_color(given,
                  {"$clr.base", "$raw.Maya|baseColor", "$raw.3dsMax|main|basecolor",
                   "$raw.3dsMax|Parameters|base_color", "$clr.diffuse"},
                  0.8f);
  ImportedMaterial material{
      .name = given.GetName().C_Str(),
      .color = {encode_srgb(linear.x), encode_srgb(linear.y), encode_srgb(linear.z)},
      .opacity = first_property(given, {"$mat.opacity"}, 1.0f),
      .emissive = first_color(given, {"$clr.emissive"}, 0)};
  material.metallic =
      first_property(given,
                     {"$mat.metallicFactor", "$raw.Maya|metalness", "$raw.3dsMax|main|metalness",
                      "$raw.3dsMax|Parameters|metalness"},
                     is_from_blender ? first_property(given, {"$mat.reflectivity"}, 0.0f) : 0.0f);
  // Blender's formula, which it reverses when it writes.
  const float shininess = first_property(given, {"$mat.shininess", "$raw.Shininess"}, 0.0f);
  material.roughness = first_property(
      given, {"$raw.Maya|specularRoughness", "$raw.3dsMax|Parameters|roughness"},
      is_from_blender ? 1 - std::sqrt(shininess) / 10 : roughness_of_exponent(shininess));
  if (first_property(given, {"$mat.metallicFactor"}, -1.0f) >= 0)
    material.roughness = first_property(given, {"$mat.roughnessFactor"}, material.roughness);
  if (is_from_blender)
    material.opacity = 1 - first_property(given, {"$mat.transparencyfactor"}, 0.0f);
  return material;
}

}  // namespace

void add_fbx_materials(const aiScene& scene, bool is_from_blender, ImportedScene& result) {
  for (const aiTexture* picture : std::span(scene.mTextures, scene.mNumTextures))
    result.pictures.emplace_back(reinterpret_cast<const char*>(picture->pcData), picture->mWidth);
  std::vector<std::int32_t> indices;
  for (const aiMaterial* given : std::span(scene.mMaterials, scene.mNumMaterials)) {
    // assimp makes this one for the faces that have none.
    const bool is_stand_in = given->GetName() == aiString(AI_DEFAULT_MATERIAL_NAME);
    indices.push_back(is_stand_in ? -1 : static_cast<std::int32_t>(result.materials.size()));
    if (is_stand_in) continue;
    result.materials.push_back(material_of(*given, is_from_blender));
    add_textures(scene, *given, is_from_blender, result.materials.back(), result);
  }
  renumber_materials(result, indices);
}

}  // namespace trilume
