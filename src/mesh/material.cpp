#include "trilume/mesh/material.h"

namespace trilume {

std::optional<Texture> texture_of(const Material& material, TextureSlot slot) {
  if (slot != TextureSlot::base_color) {
    const auto found = material.maps.find(slot);
    return found == material.maps.end() ? std::nullopt : std::optional(found->second);
  }
  if (material.texture.empty() && !material.embedded_texture) return std::nullopt;
  return Texture{.file = material.texture,
                 .bytes = material.embedded_texture,
                 .mapping = material.texture_mapping,
                 .name = material.texture_name};
}

std::map<TextureSlot, Texture> textures_of(const Material& material) {
  std::map<TextureSlot, Texture> textures = material.maps;
  textures.erase(TextureSlot::base_color);
  if (std::optional<Texture> base = texture_of(material, TextureSlot::base_color))
    textures[TextureSlot::base_color] = std::move(*base);
  return textures;
}

void set_texture(Material& material, TextureSlot slot, Texture texture) {
  if (slot == TextureSlot::base_color) {
    material.texture = std::move(texture.file);
    material.embedded_texture = std::move(texture.bytes);
    material.texture_mapping = texture.mapping;
    material.texture_name = std::move(texture.name);
  } else if (texture.file.empty() && !texture.bytes) {
    material.maps.erase(slot);
  } else {
    material.maps[slot] = std::move(texture);
  }
}

}  // namespace trilume
