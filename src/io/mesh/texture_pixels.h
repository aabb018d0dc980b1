#pragma once

// Reads the picture of a `Texture` on the host, from its bytes or its file.

#include <filesystem>
#include <string_view>

#include "trilume/mesh/material.h"

#include "io/image/image_reader.h"

namespace trilume {

/// What messages call a texture of the material that has this name.
std::filesystem::path texture_name(const Texture& texture, std::string_view material);

/// Whether there is nothing to read. A pipe counts as missing, because it could block for ever.
bool is_missing(const Texture& texture);

/// Opens the file of a texture that has no bytes. Throws FileError.
InputFile open_texture_file(const Texture& texture);

/// Decodes the pixels as they are stored, with 8 bits for each value. Throws FileError and
/// OutOfMemory. The slot tells whether floats are linear light, which becomes sRGB.
DecodedImage decode_texture(const HostMemory& memory, const Texture& texture,
                            std::string_view material, TextureSlot slot = TextureSlot::base_color);

/// Whether the picture's header allows it to have alpha. It is true if that cannot be told.
bool may_have_alpha(const Texture& texture);

/// Whether any pixel of an 8-bit picture is less than opaque.
bool has_alpha(const DecodedImage& image);

/// Whether two textures show the same bytes or the same file.
bool is_same_picture(const Texture& a, const Texture& b);

}  // namespace trilume
