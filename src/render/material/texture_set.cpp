#include "render/material/texture_set.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/parallel/parallel.h"
#include "io/mesh/texture_batch.h"
#include "render/material/texture_kernels.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;

/// The textures that share one picture.
using Users = std::vector<TextureSet::Use>;

/// The result has neither a file nor bytes if the texture is not drawn.
Texture drawn_texture(const Material& material, TextureSlot slot) {
  if (slot == TextureSlot::opacity && material.texture_alpha == TextureAlpha::ignore) return {};
  return texture_of(material, slot).value_or(Texture{});
}

Texture picture_of(const Users& users) { return drawn_texture(*users[0].first, users[0].second); }

std::vector<Users> group_by_picture(const std::vector<const Material*>& materials) {
  std::map<std::pair<const void*, fs::path>, std::size_t> places;
  std::vector<Users> groups;
  for (const Material* material : materials) {
    for (const TextureSlot slot : {TextureSlot::base_color, TextureSlot::opacity}) {
      const Texture texture = drawn_texture(*material, slot);
      if (!texture.bytes && texture.file.empty()) continue;
      const auto [place, is_new] = places.emplace(
          std::pair{texture.bytes.get(), texture.file.lexically_normal()}, groups.size());
      if (is_new) groups.emplace_back();
      groups[place->second].emplace_back(material, slot);
    }
  }
  return groups;
}

TexelForm form_for(const Material& material, TextureSlot slot, bool has_alpha) {
  if (slot == TextureSlot::opacity)
    return has_alpha ? TexelForm::color_and_alpha : TexelForm::grey_as_alpha;
  const bool takes_alpha = has_alpha && material.texture_alpha != TextureAlpha::ignore &&
                           is_missing(drawn_texture(material, TextureSlot::opacity));
  return takes_alpha ? TexelForm::color_and_alpha : TexelForm::color;
}

}  // namespace

bool names_texture(const Material& material) {
  return material.embedded_texture || !material.texture.empty();
}

bool has_drawn_texture(const Material& material) {
  return names_texture(material) || material.maps.contains(TextureSlot::opacity);
}

bool may_have_alpha(const Material& material) {
  return material.texture_alpha != TextureAlpha::ignore &&
         (!is_missing(drawn_texture(material, TextureSlot::opacity)) ||
          may_have_alpha(drawn_texture(material, TextureSlot::base_color)));
}

TextureView TextureSet::Texture::view() const {
  const float cosine = std::cos(mapping.rotation);
  const float sine = std::sin(mapping.rotation);
  // A palette is sampled this way, so that its colours never run together.
  const bool is_never_blended =
      mapping.min_filter == TextureFilter::nearest && mapping.mipmap_filter == MipmapFilter::none;
  return {.levels = {levels.data(),
                     is_never_blended ? std::min<Index>(levels.size(), 1) : levels.size()},
          .u_axis = {cosine * mapping.scale.x, sine * mapping.scale.x},
          .v_axis = {-sine * mapping.scale.y, cosine * mapping.scale.y},
          .offset = mapping.offset,
          .wrap_u = mapping.wrap_u,
          .wrap_v = mapping.wrap_v,
          .is_nearest = mapping.mag_filter == TextureFilter::nearest};
}

TextureSet::TextureSet(Context& context, const std::vector<const Material*>& materials,
                       bool warn_of_missing) {
  if (materials.empty()) return;
  std::array<float, 256> linear{};
  for (int i = 0; i < 256; ++i) linear[i] = srgb_to_linear(static_cast<float>(i) / 255);
  linear_ = to_device(context, linear);

  std::vector<Users> groups = group_by_picture(materials);
  if (!warn_of_missing)
    std::erase_if(groups, [](const Users& users) { return is_missing(picture_of(users)); });
  std::vector<NamedTexture> pictures;
  pictures.reserve(groups.size());
  for (const Users& users : groups)
    pictures.push_back({picture_of(users), users[0].first->name, users[0].second});
  // Pictures are decoded a few at a time, to bound the host's memory.
  decode_textures(context, pictures, std::min(context.threads(), 8), "drawing without this texture",
                  [&](Index i, const DecodedImage& image) { add(context, image, groups[i]); });
}

void TextureSet::add(Context& context, const DecodedImage& image, const Users& users) {
  const bool any_alpha = has_alpha(image);
  std::map<TexelForm, Span<const MipLevel>> mipmaps;
  for (const auto& [material, slot] : users) {
    const TexelForm form = form_for(*material, slot, any_alpha);
    Span<const MipLevel>& levels = mipmaps[form];
    if (levels.empty()) levels = make_mipmap(context, image, form);
    textures_[{material, slot}] = {levels, form != TexelForm::color,
                                   drawn_texture(*material, slot).mapping};
  }
}

Span<const MipLevel> TextureSet::make_mipmap(Context& context, const DecodedImage& image,
                                             TexelForm form) {
  std::vector<MipLevel> levels;
  const auto add_level = [&](int width, int height) {
    const Span<Texel> texels = texels_.emplace_back(context, Index{width} * height);
    levels.push_back({texels.data(), width, height, linear_.data()});
    return texels;
  };
  const Span<Texel> finest = add_level(image.width, image.height);
  const Buffer<std::uint8_t> values = to_device(
      context,
      View<const std::uint8_t>(image.row(0), finest.size() * image.channels, Device::cpu()));
  for_each(context, finest.size(), MakeTexels{values, image.channels, form, finest});
  while (levels.back().width > 1 || levels.back().height > 1) {
    const MipLevel from = levels.back();
    const int width = std::max(from.width / 2, 1);
    const int height = std::max(from.height / 2, 1);
    const Span<Texel> texels = add_level(width, height);
    for_each(context, texels.size(), MakeMipLevel{from, width, height, texels});
  }
  return mipmaps_.emplace_back(to_device(context, levels));
}

TextureSet::Texture TextureSet::of(const Material& material, TextureSlot slot) const {
  const auto found = textures_.find({&material, slot});
  return found == textures_.end() ? Texture{} : found->second;
}

}  // namespace trilume
