#include "io/mesh/texture_pixels.h"

#include <algorithm>

#include "trilume/core/error.h"

#include "core/function_ref.h"
#include "core/text.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;

/// Whether a picture's header declares alpha. A PNG does so by its colour type, or by a tRNS chunk
/// before its pixels; a JPEG never does. `read(offset, count)` gives fewer bytes at the end of the
/// picture.
bool declares_alpha(FunctionRef<std::string(Index, Index)> read) {
  constexpr Index color_type_offset = 25;
  constexpr int alpha_bit = 4;
  const std::string start = read(0, color_type_offset + 1);
  if (is_jpeg(start)) return false;
  // Any other format may have alpha, for all that is known here. Decoding will report it.
  if (!is_png(start) || std::ssize(start) <= color_type_offset) return true;
  if ((start[color_type_offset] & alpha_bit) != 0) return true;
  for (Index offset = 8;;) {
    const std::string chunk = read(offset, 8);
    if (chunk.size() < 8 || chunk.ends_with("tRNS")) return true;
    if (chunk.ends_with("IDAT")) return false;
    Index length = 0;
    for (int i = 0; i < 4; ++i) length = length << 8 | static_cast<unsigned char>(chunk[i]);
    offset += 12 + length;
  }
}

bool holds_color(TextureSlot slot) {
  using enum TextureSlot;
  return slot == base_color || slot == emissive || slot == specular_color || slot == sheen_color ||
         slot == diffuse_transmission_color || slot == specular_glossiness;
}

}  // namespace

fs::path texture_name(const Texture& texture, std::string_view material) {
  if (texture.bytes) return "the texture of " + excerpt(material);
  return texture.file == "-" ? "./-" : texture.file;
}

bool is_missing(const Texture& texture) {
  std::error_code error;
  return !texture.bytes && !fs::is_regular_file(texture.file, error);
}

InputFile open_texture_file(const Texture& texture) {
  const fs::path path = texture_name(texture, "");
  std::error_code error;
  if (is_missing(texture))
    throw FileError(path, fs::exists(path, error) ? "not a regular file" : "no such file");
  return InputFile(path);
}

DecodedImage decode_texture(const HostMemory& memory, const Texture& texture,
                            std::string_view material, TextureSlot slot) {
  // Texture coordinates refer to the pixels as they are stored.
  const ImageLoadOptions options{.apply_orientation = false};
  const fs::path name = texture_name(texture, material);
  if (texture.bytes)
    return decode_pixels(memory, *texture.bytes, name, 1, options, holds_color(slot));
  return decode_pixels(memory, read_image_bytes(memory, open_texture_file(texture)).bytes, name, 1,
                       options, holds_color(slot));
}

bool may_have_alpha(const Texture& texture) {
  if (is_missing(texture)) return false;
  if (const auto& bytes = texture.bytes) {
    return declares_alpha([&](Index offset, Index count) {
      return bytes->substr(std::min(offset, std::ssize(*bytes)), count);
    });
  }
  try {
    const InputFile file = open_texture_file(texture);
    return declares_alpha(
        [&](Index offset, Index count) { return file.read_up_to(offset, count); });
  } catch (const FileError&) {
    return true;  // decoding then warns of the cause
  }
}

bool has_alpha(const DecodedImage& image) {
  if (image.channels % 2 != 0) return false;
  const std::size_t size = image.row_bytes() * image.height;
  for (std::size_t i = image.channels - 1; i < size; i += image.channels) {
    if (image.bytes[i] != 255) return true;
  }
  return false;
}

bool is_same_picture(const Texture& a, const Texture& b) {
  return a.bytes == b.bytes && (a.bytes || a.file.lexically_normal() == b.file.lexically_normal());
}

}  // namespace trilume
