#pragma once

#include <span>
#include <string_view>

#include "core/function_ref.h"
#include "io/mesh/texture_pixels.h"

namespace trilume {

struct NamedTexture {
  Texture texture;
  /// The name of a material that shows it, for messages.
  std::string_view material;
  TextureSlot slot = TextureSlot::base_color;
};

/// Decodes `at_once` pictures at a time in parallel, or one at a time if those do not fit in memory
/// together. It calls `take` with each picture's index and pixels, in order and on this thread. One
/// that cannot be read gives a warning instead, which ends with `consequence`.
void decode_textures(Context& context, std::span<const NamedTexture> textures, Index at_once,
                     std::string_view consequence,
                     FunctionRef<void(Index, const DecodedImage&)> take);

}  // namespace trilume
