#pragma once

#include <map>
#include <vector>

#include "render/material/texture.h"

namespace trilume {

struct DecodedImage;

bool names_texture(const Material& material);

/// Whether the material has a texture that is drawn: its base colour's or its opacity's.
bool has_drawn_texture(const Material& material);

/// Whether the material uses its textures' alpha, and their headers allow them to have one.
bool may_have_alpha(const Material& material);

/// The base colour and opacity textures of some materials, on a device. Each picture is decoded
/// once.
class TextureSet {
 public:
  struct Texture {
    Span<const MipLevel> levels;
    /// Whether any texel is less than opaque.
    bool has_alpha = false;
    TextureMapping mapping;

    TextureView view() const;
  };

  /// A damaged texture always gets a warning, and a missing
  /// one does with `warn_of_missing`.
  TextureSet(Context& context, const std::vector<const Material*>& materials, bool warn_of_missing);

  /// The result has no levels when the material's picture was not read.
  Texture of(const Material& material, TextureSlot slot = TextureSlot::base_color) const;

  /// One texture of one material.
  using Use = std::pair<const Material*, TextureSlot>;

 private:
  void add(Context& context, const DecodedImage& image, const std::vector<Use>& users);
  Span<const MipLevel> make_mipmap(Context& context, const DecodedImage& image, TexelForm form);

  Buffer<float> linear_;
  std::vector<Buffer<Texel>> texels_;
  std::vector<Buffer<MipLevel>> mipmaps_;
  std::map<Use, Texture> textures_;
};

}  // namespace trilume
