#include "io/mesh/texture_baker.h"

#include "trilume/core/error.h"

#include "core/math/srgb.h"
#include "io/image/image_writer.h"

namespace trilume {

void TextureBaker::bake_base_color(Material& material, bool tints, bool has_other_alpha) {
  const std::optional<Texture> texture = texture_of(material, TextureSlot::base_color);
  const bool ignores = material.texture_alpha == TextureAlpha::ignore;
  const bool cuts = material.texture_alpha == TextureAlpha::cut_out && !has_other_alpha;
  const auto cut = [opacity = material.opacity, cutoff = material.alpha_cutoff](float alpha) {
    return alpha * opacity >= cutoff ? 1.0f : 0.0f;
  };
  const bool with_alpha = texture && uses_alpha(*texture);
  const Vec3f tint = tints ? material.color : Vec3f{1, 1, 1};
  if (texture && (tint != Vec3f{1, 1, 1} || (with_alpha && (ignores || cuts)))) {
    std::vector<Channel> channels = tinted_channels(tint);
    if (with_alpha && !ignores)
      channels.push_back(channel(3, [&](float x) { return to_byte(cuts ? cut(x) : x); }));
    const std::optional<Texture> baked = remapped(*texture, channels);
    if (!baked) return;
    set_texture(material, TextureSlot::base_color, *baked);
    if (tints) material.color = {1, 1, 1};
  }
  if (cuts) {
    material.opacity = with_alpha ? 1 : cut(1);
    material.alpha_cutoff = Material{}.alpha_cutoff;
  }
  if ((cuts && !with_alpha) || (ignores && !has_other_alpha))
    material.texture_alpha = TextureAlpha::blend;
  // Most programs take a picture's alpha only if `map_d` names it too.
  if (with_alpha && !ignores && material.statements.empty()) {
    material.maps.try_emplace(
        TextureSlot::opacity,
        Texture{material.texture, material.embedded_texture, material.texture_mapping});
  }
}

std::optional<Texture> TextureBaker::self_contained(const Material& material,
                                                    const Texture& texture,
                                                    const std::optional<Texture>& mask) {
  const Vec3f tint = material.multiply_colors ? material.color : Vec3f{1, 1, 1};
  const TextureAlpha mode = material.texture_alpha;
  const bool is_plain = tint == Vec3f{1, 1, 1} && material.opacity >= 1 && !mask;
  if (is_plain && (mode == TextureAlpha::blend || !uses_alpha(texture))) return texture;
  const bool reads_alpha = mode != TextureAlpha::ignore && (mask || uses_alpha(texture));
  std::vector<Channel> channels = tinted_channels(tint);
  if (reads_alpha || material.opacity < 1) {
    const bool is_grey_mask = mask && !uses_alpha(*mask);
    channels.push_back(channel(is_grey_mask ? 0 : 3, [&](float x) {
      const float alpha = (reads_alpha ? x : 1) * material.opacity;
      return to_byte(mode != TextureAlpha::cut_out    ? alpha
                     : alpha >= material.alpha_cutoff ? 1
                                                      : 0);
    }));
    if (mask) channels.back().other = {mask->bytes, mask->file};
  }
  return remapped(texture, channels);
}

void TextureBaker::split_metallic_roughness(Material& material) {
  const std::optional<Texture> both = texture_of(material, TextureSlot::metallic_roughness);
  if (!both) return;
  const auto split = [&](int source, float& factor, TextureSlot slot) {
    if (factor == 0) return true;
    const std::optional<Texture> grey =
        remapped(*both, {channel(source, [&](float x) { return to_byte(x * factor); })});
    if (!grey) return false;
    material.maps[slot] = *grey;
    factor = 1;
    return true;
  };
  if (split(1, material.roughness, TextureSlot::roughness) &&
      split(2, material.metallic, TextureSlot::metallic)) {
    material.maps.erase(TextureSlot::metallic_roughness);
  }
}

TextureBaker::Channel TextureBaker::channel(int source, FunctionRef<std::uint8_t(float)> function) {
  Channel result{.source = source};
  for (int i = 0; i < 256; ++i) result.values[i] = function(static_cast<float>(i) / 255);
  return result;
}

std::vector<TextureBaker::Channel> TextureBaker::tinted_channels(Vec3f tint) {
  std::vector<Channel> channels(3);
  for (int c = 0; c < 3; ++c) {
    channels[c] = channel(
        c, [&](float x) { return to_srgb_byte(srgb_to_linear(x) * srgb_to_linear(tint[c])); });
  }
  return channels;
}

const DecodedImage* TextureBaker::pixels_of(const Texture& texture) {
  if (const Picture picture{texture.bytes, texture.file}; picture != last_picture_) {
    last_picture_ = picture;
    last_pixels_.reset();
    try {
      last_pixels_ = decode_texture(memory_, texture, "");
    } catch (const FileError&) {
      return nullptr;  // placing the picture as it is then gives the warning
    }
  }
  return last_pixels_ ? &*last_pixels_ : nullptr;
}

bool TextureBaker::uses_alpha(const Texture& texture) {
  const auto [entry, is_new] = uses_alpha_.try_emplace({texture.bytes, texture.file}, false);
  if (is_new && may_have_alpha(texture)) {
    const DecodedImage* pixels = pixels_of(texture);
    entry->second = pixels != nullptr && has_alpha(*pixels);
  }
  return entry->second;
}

std::optional<Texture> TextureBaker::remapped(const Texture& texture,
                                              const std::vector<Channel>& channels) {
  std::filesystem::path& path = made_[{{texture.bytes, texture.file}, channels}];
  if (path.empty()) {
    const DecodedImage* from = pixels_of(texture);
    if (from == nullptr) return std::nullopt;
    DecodedImage to{from->width, from->height, static_cast<int>(channels.size())};
    to.allocate(memory_);
    for (int c = 0; c < to.channels; ++c) {
      const auto& [wanted, values, other] = channels[c];
      from = pixels_of(other ? Texture{other->second, other->first} : texture);
      if (from == nullptr) return std::nullopt;
      const int source = wanted == 3 ? from->channels - 1 : from->channels < 3 ? 0 : wanted;
      const auto nearest = [](Index i, int size, int from_size) {
        return size == from_size ? i : (2 * i + 1) * from_size / (2 * Index{size});
      };
      for (int y = 0; y < to.height; ++y) {
        const unsigned char* row = from->row(static_cast<int>(nearest(y, to.height, from->height)));
        for (Index x = 0; x < to.width; ++x) {
          to.row(y)[x * to.channels + c] =
              values[row[nearest(x, to.width, from->width) * from->channels + source]];
        }
      }
    }
    path = side_files_.add_png(texture, encode_png(to.view(), texture_name(texture, "")));
  }
  return Texture{.file = path, .mapping = texture.mapping, .strength = texture.strength};
}

}  // namespace trilume
