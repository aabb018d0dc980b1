#pragma once

#include <map>
#include <utility>
#include <vector>

#include "trilume/io/textures.h"

#include "io/mesh/gltf/write/document.h"

namespace trilume::gltf_writing {

/// Adds images, samplers and textures, each once, and only when a material shows it.
///
/// PNG, JPEG and KTX2 keep their bytes, and any other picture becomes PNG, which every reader of
/// glTF has. What is no picture is left out, with a warning.
class TextureWriter {
 public:
  TextureWriter(Document& document, const std::vector<Material>& materials);

  bool can_show(const Texture& texture) const { return picture_of(texture).bytes != nullptr; }
  /// Whether a base colour's picture has a pixel that is not opaque, or may have one.
  bool has_alpha(const Texture& texture) const { return picture_of(texture).has_alpha; }

  /// Returns glTF's `textureInfo` for a texture that can be shown.
  Json info(const Texture& texture);

 private:
  struct Picture {
    /// Whether the picture has colours, and not data such as normals.
    bool holds_color = false;
    bool needs_alpha = false;

    std::shared_ptr<const std::string> bytes;
    Reservation room;
    bool has_alpha = true;
    std::string error;
    Index image = -1;
  };

  const Picture& picture_of(const Texture& texture) const {
    return pictures_[list_.index_of(texture)];
  }
  void prepare(Picture& picture, const Texture& texture, const std::string& material) const;
  Index add_image(const Texture& texture);
  Index add_sampler(const TextureMapping& mapping);
  Index add_texture(const Texture& texture);

  Document& document_;
  PictureList list_;
  std::vector<Picture>& pictures_;
  std::map<std::array<int, 4>, Index> samplers_;
  std::map<std::pair<Index, Index>, Index> textures_;
};

}  // namespace trilume::gltf_writing
