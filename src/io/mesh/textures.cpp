#include "trilume/io/textures.h"

#include "io/mesh/texture_batch.h"

namespace trilume {
namespace {

std::pair<const void*, std::filesystem::path> identity_of_picture(const Texture& texture) {
  return {texture.bytes.get(), texture.bytes ? "" : texture.file.lexically_normal()};
}

}  // namespace

PictureList::PictureList(const std::vector<Material>& materials) {
  for (std::size_t material = 0; material < materials.size(); ++material) {
    for (const auto& [slot, texture] : textures_of(materials[material])) {
      const auto next = static_cast<std::int32_t>(first_uses_.size());
      if (indices_.emplace(identity_of_picture(texture), next).second)
        first_uses_.push_back({static_cast<std::int32_t>(material), texture, slot});
    }
  }
}

std::int32_t PictureList::index_of(const Texture& texture) const {
  const auto found = indices_.find(identity_of_picture(texture));
  return found == indices_.end() ? -1 : found->second;
}

std::vector<Image<std::uint8_t>> load_textures(Context& context, const Model& model) {
  const PictureList pictures(model.materials);
  std::vector<NamedTexture> textures;
  for (const PictureList::FirstUse& use : pictures.first_uses())
    textures.push_back({use.texture, model.materials[use.material].name, use.slot});
  std::vector<Image<std::uint8_t>> images(textures.size());
  const auto keep = [&](Index i, const DecodedImage& decoded) {
    images[i] = {context, decoded.width, decoded.height, decoded.channels, decoded.has_alpha};
    copy(context, {decoded.row(0), images[i].values().size(), Device::cpu()}, images[i].values());
  };
  // Pictures differ in size, so each thread needs several if all are to stay busy.
  decode_textures(context, textures, 4 * context.threads(), "its image is left empty", keep);
  return images;
}

}  // namespace trilume
