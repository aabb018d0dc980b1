#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <utility>
#include <vector>

#include "trilume/image/image.h"
#include "trilume/model/model.h"

namespace trilume {

/// Numbers the distinct pictures of some materials in the order of their first use: by material,
/// and then by slot. It decodes none of them.
class PictureList {
 public:
  struct FirstUse {
    std::int32_t material = 0;
    Texture texture;
    TextureSlot slot = TextureSlot::base_color;
  };

  explicit PictureList(const std::vector<Material>& materials);

  /// Returns the number of a texture's picture, or -1 if none of the materials shows it.
  std::int32_t index_of(const Texture& texture) const;
  const std::vector<FirstUse>& first_uses() const { return first_uses_; }

 private:
  std::vector<FirstUse> first_uses_;
  std::map<std::pair<const void*, std::filesystem::path>, std::int32_t> indices_;
};

/// Decodes the pictures of a model's materials, several at a time, onto the context's device. They
/// are in the order of `PictureList(model.materials)`, with their files' channels and their top
/// rows first. One that is missing or cannot be decoded gives a warning and an empty image.
std::vector<Image<std::uint8_t>> load_textures(Context& context, const Model& model);

}  // namespace trilume
