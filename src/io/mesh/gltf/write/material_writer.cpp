#include "io/mesh/gltf/write/material_writer.h"

#include <algorithm>

#include "core/math/srgb.h"
#include "io/mesh/gltf/gltf_material_table.h"

namespace trilume::gltf_writing {
namespace {

std::vector<Material> materials_in(const std::vector<PackedMaterial>& packed) {
  std::vector<Material> materials(packed.size());
  std::ranges::transform(packed, materials.begin(), &PackedMaterial::material);
  return materials;
}

/// Returns a channel in linear light, with the fewest decimals that give it back.
double linear_channel(float srgb) {
  const double linear = decode_srgb(srgb);
  for (int decimals = 0; decimals < 12; ++decimals) {
    const double power = std::pow(10.0, decimals);
    const double rounded = std::round(linear * power) / power;
    if (encode_srgb(rounded) == srgb) return rounded;
  }
  return std::min(linear, 1.0);
}

/// glTF's emissive colour ends at 1, and an index of refraction is 0 or at least 1.
Material with_gltf_factors(Material material) {
  if (const float peak = max_component(material.emissive); peak > 1 && std::isfinite(peak)) {
    material.emissive = material.emissive / peak;
    material.emissive_strength *= peak;
  }
  if (material.ior > 0 && material.ior < 1) material.ior = 1;
  material.attenuation_distance =
      std::max(material.attenuation_distance, std::numeric_limits<float>::min());
  return material;
}

}  // namespace

MaterialWriter::MaterialWriter(Document& document, const Model& model)
    : document_(document),
      is_from_gltf_(model.is_from_gltf),
      materials_(pack_textures(document, model.materials)),
      textures_(document, materials_in(materials_)) {
  // The reader's own material stands for none, and comes last.
  if (is_from_gltf_ && !materials_.empty() && materials_.back().material == gltf_color_material())
    materials_.pop_back();
  for (std::size_t i = 0; i < materials_.size(); ++i) document.add("materials", {});
}

bool MaterialWriter::shows(const Texture& texture, int uv_sets) const {
  return texture.mapping.uv_set >= 0 && texture.mapping.uv_set < uv_sets &&
         textures_.can_show(texture);
}

bool MaterialWriter::is_textured(std::int32_t material) const {
  return look_of(material, {.uv_sets = INT32_MAX}).uv_sets > 0;
}

bool MaterialWriter::shows_base_picture(std::int32_t material, int uv_sets) const {
  const PackedMaterial& packed = materials_[material];
  const std::optional<Texture> base = texture_of(packed.material, TextureSlot::base_color);
  return base && shows(*base, uv_sets) && !packed.has_white_texture;
}

bool MaterialWriter::hides_colors(std::int32_t material, const Surface& surface) const {
  return look_of(material, surface).material >= 0 &&
         !materials_[material].material.multiply_colors &&
         shows_base_picture(material, surface.uv_sets);
}

MaterialWriter::Look MaterialWriter::look_of(std::int32_t material, const Surface& surface) const {
  if (material < 0 || material == std::ssize(materials_))
    return {.is_white = surface.has_colors, .blends = surface.has_alpha && !is_from_gltf_};
  const Material& source = materials_[material].material;
  Look look{.material = material};
  bool has_alpha = surface.has_alpha || is_from_gltf_;
  for (const auto& [slot, texture] : textures_of(source)) {
    if (!shows(texture, surface.uv_sets)) continue;
    look.uv_sets = std::max(look.uv_sets, texture.mapping.uv_set + 1);
    if (slot == TextureSlot::base_color && textures_.has_alpha(texture)) has_alpha = true;
  }
  look.is_white = !source.multiply_colors &&
                  (surface.has_colors || shows_base_picture(material, surface.uv_sets));
  look.blends = source.texture_alpha != TextureAlpha::cut_out &&
                (source.opacity < 1 || (has_alpha && source.texture_alpha == TextureAlpha::blend));
  const auto shows_map = [&](TextureSlot slot) {
    const std::optional<Texture> texture = texture_of(source, slot);
    return texture && shows(*texture, surface.uv_sets);
  };
  look.needs_flat_normal_map = !surface.has_tangents && shows_map(TextureSlot::clearcoat_normal) &&
                               !shows_map(TextureSlot::normal);
  return look;
}

Index MaterialWriter::use(std::int32_t material, const Surface& surface) {
  const Look look = look_of(material, surface);
  // With no material, glTF draws rough metal, which only a model from glTF can mean.
  if (look.material < 0 && (is_from_gltf_ || !surface.is_lit) && !look.blends) return -1;
  const auto [known, is_new] = indices_.try_emplace(look, look.material);
  if (!is_new) return known->second;
  Json item = describe(look);
  if (look.material < 0 || !document_.root()["materials"][look.material].is_null())
    return known->second = document_.add("materials", std::move(item));
  document_.root()["materials"][look.material] = std::move(item);
  return look.material;
}

void MaterialWriter::finish() {
  for (std::int32_t i = 0; i < std::ssize(materials_); ++i) {
    if (document_.root()["materials"][i].is_null())
      use(i, {.uv_sets = INT32_MAX, .has_tangents = true});
  }
}

Json& MaterialWriter::block(Json& item, std::string_view name) {
  if (name.empty()) return item;
  return name == gltf_pbr ? item[std::string(name)] : document_.extension(item, name);
}

void MaterialWriter::put_factors(Json& item, const Material& material) {
  const auto number = [&](const auto& row, float value) {
    return document_.in_range(shortest(value), row.least, row.most, row.place.key);
  };
  for (const GltfFactor<float>& row : gltf_numbers) {
    if (const float value = material.*row.member; value != row.absent)
      block(item, row.place.block)[std::string(row.place.key)] = number(row, value);
  }
  for (const GltfFactor<Vec3f>& row : gltf_colors) {
    if (const Vec3f color = material.*row.member; color != row.absent) {
      block(item, row.place.block)[std::string(row.place.key)] = {
          number(row, color.x), number(row, color.y), number(row, color.z)};
    }
  }
}

void MaterialWriter::put_textures(Json& item, const Material& material, int uv_sets) {
  for (const GltfTextureRow& row : gltf_textures) {
    const std::optional<Texture> texture = texture_of(material, row.slot);
    if (!texture || !textures_.can_show(*texture)) continue;
    if (row.slot == TextureSlot::specular_glossiness && !material.specular_glossiness) continue;
    if (!shows(*texture, uv_sets)) {
      document_.loss("textures where it has no texture coordinates").raise();
      continue;
    }
    Json info = textures_.info(*texture);
    if (!row.strength.empty() && texture->strength != 1) {
      const bool is_fraction = row.slot == TextureSlot::occlusion;
      info[std::string(row.strength)] =
          document_.in_range(shortest(texture->strength), is_fraction ? 0 : -HUGE_VAL,
                             is_fraction ? 1 : HUGE_VAL, "a texture's strength");
    }
    block(item, row.place.block)[std::string(row.place.key)] = std::move(info);
  }
}

void MaterialWriter::put_base_color(Json& item, const Material& material, const Look& look) {
  const Vec3f color = look.is_white ? Vec3f{1, 1, 1} : material.color;
  const double opacity = document_.in_range(shortest(material.opacity), 0, 1, "an opacity");
  const auto channel = [&](float srgb) {
    return linear_channel(static_cast<float>(document_.in_range(srgb, 0, 1, "a base colour")));
  };
  if (color != Vec3f{1, 1, 1} || opacity != 1) {
    block(item, gltf_pbr)["baseColorFactor"] = {channel(color.x), channel(color.y),
                                                channel(color.z), opacity};
  }
  if (look.blends) item["alphaMode"] = "BLEND";
  if (material.texture_alpha != TextureAlpha::cut_out) return;
  item["alphaMode"] = "MASK";
  item["alphaCutoff"] =
      document_.in_range(shortest(material.alpha_cutoff), 0, HUGE_VAL, "alphaCutoff");
}

void MaterialWriter::put_glossiness(Json& item, const SpecularGlossiness& glossy) {
  const Json fallback = item.value(std::string(gltf_pbr), Json::object());
  Json& own = document_.extension(item, gltf_glossiness);
  if (fallback.contains("baseColorFactor")) own["diffuseFactor"] = fallback["baseColorFactor"];
  if (fallback.contains("baseColorTexture")) own["diffuseTexture"] = fallback["baseColorTexture"];
  const auto fraction = [&](float value) {
    return document_.in_range(shortest(value), 0, 1, "a specular colour or glossiness");
  };
  const Vec3f specular = glossy.specular;
  own["specularFactor"] = {fraction(specular.x), fraction(specular.y), fraction(specular.z)};
  own["glossinessFactor"] = fraction(glossy.glossiness);
}

Material MaterialWriter::material_of(const Look& look) const {
  if (look.material < 0) return {.name = "default"};
  Material material = with_gltf_factors(materials_[look.material].material);
  // Beside a texture, exporters write black or white, which is no colour to fall back on.
  const std::optional<Texture> base = texture_of(material, TextureSlot::base_color);
  if (base && !shows(*base, look.uv_sets) &&
      !(material.multiply_colors && textures_.can_show(*base)) &&
      (material.color == Vec3f{} || material.color == Vec3f{1, 1, 1})) {
    material.defined = false;
    material.color = Material{}.color;
  }
  if (look.needs_flat_normal_map) {
    Texture flat = material.maps.at(TextureSlot::clearcoat_normal);
    flat.strength = 0;
    set_texture(material, TextureSlot::normal, std::move(flat));
  }
  return material;
}

Json MaterialWriter::describe(const Look& look) {
  const Material material = material_of(look);
  Json item = document_.named(material.name, material.extras);
  put_factors(item, material);
  put_textures(item, material, look.uv_sets);
  put_base_color(item, material, look);
  if (material.specular_glossiness) put_glossiness(item, *material.specular_glossiness);
  if (material.unlit) document_.extension(item, gltf_unlit);
  if (material.double_sided) item["doubleSided"] = true;
  if (!material.defined && !look.is_white && material.color == Material{}.color &&
      material.extras.empty()) {
    item["extras"] = Json::parse(gltf_stand_in_extras);
  }
  return item;
}

}  // namespace trilume::gltf_writing
