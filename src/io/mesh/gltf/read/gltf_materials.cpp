#include "io/mesh/gltf/read/gltf_materials.h"

#include <algorithm>

#include <fmt/format.h>

#include "core/math/srgb.h"
#include "io/mesh/gltf/gltf_material_table.h"
#include "io/mesh/gltf/read/gltf_textures.h"

namespace trilume {
namespace {

GltfValue value_at(const GltfValue& material, const GltfPlace& place) {
  if (place.block.empty()) return material[place.key];
  return (place.block == gltf_pbr ? material[gltf_pbr]
                                  : material.extension(place.block))[place.key];
}

/// Some writers give a colour alpha where it has none, or leave it out where it has.
std::array<double, 4> read_rgba(const GltfValue& value, Vec3f absent) {
  if (value.is_list() && value.size() == 4) return value.numbers<4>({});
  const Vec3d rgb = value.vector(cast<double>(absent));
  return {rgb.x, rgb.y, rgb.z, 1};
}

Vec3f read_rgb(const GltfValue& value, Vec3f absent, float most) {
  const std::array<double, 4> rgba = read_rgba(value, absent);
  const auto channel = [&](int i) { return std::clamp(clamp_to_float(rgba[i]), 0.0f, most); };
  return {channel(0), channel(1), channel(2)};
}

void read_factors(const GltfValue& source, Material& material) {
  for (const GltfFactor<float>& row : gltf_numbers) {
    material.*row.member =
        std::clamp(value_at(source, row.place).number32(row.absent), row.least, row.most);
  }
  for (const GltfFactor<Vec3f>& row : gltf_colors)
    material.*row.member = read_rgb(value_at(source, row.place), row.absent, row.most);
  // Before there was an extension for its strength, exporters took the emissive colour past 1.
  const Vec3f emissive = read_rgb(source["emissiveFactor"], {}, gltf_unbounded);
  if (const float peak = max_component(emissive); peak > 1) {
    material.emissive = emissive / peak;
    material.emissive_strength = clamp_to_float(double{material.emissive_strength} * peak);
  }
}

void read_base_color(const GltfValue& source, const GltfValue& factor, Material& material) {
  const std::string_view mode = source["alphaMode"].text();
  material.texture_alpha = mode == "BLEND"  ? TextureAlpha::blend
                           : mode == "MASK" ? TextureAlpha::cut_out
                                            : TextureAlpha::ignore;
  material.alpha_cutoff = std::max(source["alphaCutoff"].number32(0.5f), 0.0f);
  const auto [red, green, blue, alpha] = read_rgba(factor, {1, 1, 1});
  material.color = {encode_srgb(red), encode_srgb(green), encode_srgb(blue)};
  if (material.texture_alpha != TextureAlpha::ignore)
    material.opacity = ramp(clamp_to_float(alpha));
}

void read_glossiness(const GltfValue& source, const GltfValue& block, Material& material) {
  const float glossiness = ramp(block["glossinessFactor"].number32(1));
  material.specular_glossiness =
      SpecularGlossiness{read_rgb(block["specularFactor"], {1, 1, 1}, 1), glossiness};
  // glTF's defaults, of a rough metal, would be a poor fallback.
  if (!source[gltf_pbr]["metallicFactor"]) material.metallic = 0;
  if (!source[gltf_pbr]["roughnessFactor"]) material.roughness = 1 - glossiness;
}

Material read_material(const GltfValue& source, std::size_t index, GltfTextureReader& textures) {
  Material material{.name = source["name"].label(),
                    .defined = true,
                    .multiply_colors = true,
                    .double_sided = source["doubleSided"].flag(),
                    .unlit = static_cast<bool>(source.extension(gltf_unlit)),
                    .extras = source["extras"].to_json()};
  if (material.name.empty()) material.name = fmt::format("material{}", index);
  if (material.extras == gltf_stand_in_extras) {
    material.defined = false;
    material.extras.clear();
  }
  read_factors(source, material);
  const GltfValue glossy = source.extension(gltf_glossiness);
  read_base_color(source, glossy ? glossy["diffuseFactor"] : source[gltf_pbr]["baseColorFactor"],
                  material);
  if (glossy) read_glossiness(source, glossy, material);
  for (const GltfTextureRow& row : gltf_textures) {
    const GltfValue info = glossy && row.slot == TextureSlot::base_color
                               ? glossy["diffuseTexture"]
                               : value_at(source, row.place);
    if (info["index"].number(-1) == -1) continue;
    Texture texture = textures.read(info, material.name);
    if (!row.strength.empty()) texture.strength = info[row.strength].number32(1);
    const TextureMapping mapping = texture.mapping;
    set_texture(material, row.slot, std::move(texture));
    // The texture coordinates follow this mapping even if the picture is missing.
    if (row.slot == TextureSlot::base_color) material.texture_mapping = mapping;
  }
  return material;
}

}  // namespace

std::vector<Material> read_gltf_materials(GltfDocument& document, GltfBuffers& buffers,
                                          AssetFinder& assets) {
  const GltfValue sources = document["materials"];
  document.make_room(sources, sources.size(), 2 * sizeof(Material));
  GltfTextureReader textures(document, buffers, assets);
  std::vector<Material> materials;
  for (const GltfValue& source : sources)
    materials.push_back(read_material(source, materials.size(), textures));
  textures.read_pictures();
  return materials;
}

bool is_material_extension(std::string_view name) {
  const auto is_block = [&](const auto& row) { return row.place.block == name; };
  return name == gltf_unlit || std::ranges::any_of(gltf_numbers, is_block) ||
         std::ranges::any_of(gltf_textures, is_block);
}

}  // namespace trilume
