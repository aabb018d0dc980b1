#pragma once

#include <map>
#include <vector>

#include "render/material/texture.h"

namespace trilume {

struct DecodedImage;

bool names_texture(const Material& material);

/// Whether the material uses its texture's alpha, and the picture's header allows it to have one.
bool may_have_alpha(const Material& material);

/// The textures of some materials, on a device. Each picture is decoded once.
class TextureSet {
 public:
  struct Texture {
    Span<const MipLevel> levels;
    /// Whether any texel is less than opaque.
    bool has_alpha = false;
  };

  /// The materials must all name a texture. A damaged texture always gets a warning, and a missing
  /// one does with `warn_of_missing`.
  TextureSet(Context& context, const std::vector<const Material*>& materials, bool warn_of_missing);

  /// The result has no levels when the material's picture was not read.
  Texture of(const Material& material) const;

 private:
  void add(Context& context, const DecodedImage& image, const std::vector<const Material*>& users);
  Span<const MipLevel> make_mipmap(Context& context, const DecodedImage& image, bool keep_alpha);

  Buffer<float> linear_;
  std::vector<Buffer<Texel>> texels_;
  std::vector<Buffer<MipLevel>> mipmaps_;
  std::map<const Material*, Texture> textures_;
};

}  // namespace trilume
