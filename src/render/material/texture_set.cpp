#include "render/material/texture_set.h"

#include <algorithm>
#include <array>
#include <span>

#include "trilume/core/error.h"

#include "core/function_ref.h"
#include "core/parallel/parallel.h"
#include "core/text.h"
#include "core/warning_list.h"
#include "io/file/input_file.h"
#include "io/image/image_reader.h"
#include "render/material/texture_kernels.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;

/// The materials that share one picture.
using Users = std::vector<const Material*>;

std::vector<Users> group_by_picture(const std::vector<const Material*>& materials) {
  std::map<std::pair<const void*, fs::path>, std::size_t> places;
  std::vector<Users> groups;
  for (const Material* material : materials) {
    const auto [place, is_new] = places.emplace(
        std::pair{material->embedded_texture.get(), material->texture.lexically_normal()},
        groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(material);
  }
  return groups;
}

fs::path file_of(const Material& material) {
  return material.texture == "-" ? "./-" : material.texture;
}

/// A pipe counts as missing, because it could block for ever.
bool is_missing(const Material& material) {
  std::error_code error;
  return !material.embedded_texture && !fs::is_regular_file(file_of(material), error);
}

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

fs::path texture_name(const Material& material) {
  return material.embedded_texture ? fs::path("the texture of " + excerpt(material.name))
                                   : file_of(material);
}

/// Throws FileError and OutOfMemory.
DecodedImage decode_texture(const HostMemory& memory, const Material& material) {
  // Texture coordinates refer to the pixels as they are stored.
  const ImageLoadOptions options{.apply_orientation = false};
  const fs::path path = texture_name(material);
  if (material.embedded_texture)
    return decode_pixels(memory, *material.embedded_texture, path, 1, options);
  std::error_code error;
  if (is_missing(material))
    throw FileError(path, fs::exists(path, error) ? "not a regular file" : "no such file");
  return decode_pixels(memory, read_image_bytes(memory, InputFile(path)).bytes, path, 1, options);
}

/// A picture, or why it cannot be read.
struct DecodedTexture {
  DecodedImage image;
  std::string error;
};

DecodedTexture try_to_decode(const HostMemory& memory, const Material& material) {
  try {
    return {decode_texture(memory, material)};
  } catch (const FileError& error) {
    return {.error = error.what()};
  }
}

/// Decodes the pictures at once. Returns nothing if they do not fit in memory together.
std::vector<DecodedTexture> decode_together(Context& context, std::span<const Users> groups) {
  const HostMemory memory(context);
  std::vector<DecodedTexture> decoded(groups.size());
  try {
    parallel_for(context, std::ssize(groups), 1, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) decoded[i] = try_to_decode(memory, *groups[i][0]);
    });
  } catch (const OutOfMemory&) {
    return {};
  }
  return decoded;
}

bool has_alpha(const DecodedImage& image) {
  if (image.channels % 2 != 0) return false;
  const std::size_t size = image.row_bytes() * image.height;
  for (std::size_t i = image.channels - 1; i < size; i += image.channels) {
    if (image.bytes[i] != 255) return true;
  }
  return false;
}

}  // namespace

bool names_texture(const Material& material) {
  return material.embedded_texture || !material.texture.empty();
}

bool may_have_alpha(const Material& material) {
  if (material.texture_alpha == TextureAlpha::ignore || is_missing(material)) return false;
  if (const auto& bytes = material.embedded_texture) {
    return declares_alpha([&](Index offset, Index count) {
      return bytes->substr(std::min(offset, std::ssize(*bytes)), count);
    });
  }
  try {
    const InputFile file(file_of(material));
    return declares_alpha(
        [&](Index offset, Index count) { return file.read_up_to(offset, count); });
  } catch (const FileError&) {
    return true;  // decoding then warns of the cause
  }
}

TextureSet::TextureSet(Context& context, const std::vector<const Material*>& materials,
                       bool warn_of_missing) {
  if (materials.empty()) return;
  std::array<float, 256> linear{};
  for (int i = 0; i < 256; ++i) linear[i] = srgb_to_linear(static_cast<float>(i) / 255);
  linear_ = to_device(context, linear);

  WarningList warnings;
  std::vector<Users> groups = group_by_picture(materials);
  if (!warn_of_missing)
    std::erase_if(groups, [](const Users& users) { return is_missing(*users[0]); });
  // Pictures are decoded a few at a time, to bound the host's memory.
  const Index batch = std::min(context.threads(), 8);
  for (Index first = 0; first < std::ssize(groups); first += batch) {
    const Index count = std::min(batch, std::ssize(groups) - first);
    std::vector<DecodedTexture> together =
        decode_together(context, std::span(groups).subspan(first, count));
    for (Index i = 0; i < count; ++i) {
      const Users& users = groups[first + i];
      const DecodedTexture texture =
          together.empty() ? try_to_decode(HostMemory(context), *users[0]) : std::move(together[i]);
      if (texture.error.empty()) {
        on_behalf_of(texture_name(*users[0]), [&] { add(context, texture.image, users); });
      } else {
        warnings.add(texture.error + "; drawing without this texture");
      }
    }
  }
  warnings.give(context);
}

void TextureSet::add(Context& context, const DecodedImage& image, const Users& users) {
  const bool any_alpha = has_alpha(image);
  std::array<Span<const MipLevel>, 2> mipmaps;
  for (const Material* material : users) {
    const bool keep_alpha = any_alpha && material->texture_alpha != TextureAlpha::ignore;
    Span<const MipLevel>& levels = mipmaps[keep_alpha ? 1 : 0];
    if (levels.empty()) levels = make_mipmap(context, image, keep_alpha);
    textures_[material] = {levels, keep_alpha};
  }
}

Span<const MipLevel> TextureSet::make_mipmap(Context& context, const DecodedImage& image,
                                             bool keep_alpha) {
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
  for_each(context, finest.size(), MakeTexels{values, image.channels, keep_alpha, finest});
  while (levels.back().width > 1 || levels.back().height > 1) {
    const MipLevel from = levels.back();
    const int width = std::max(from.width / 2, 1);
    const int height = std::max(from.height / 2, 1);
    const Span<Texel> texels = add_level(width, height);
    for_each(context, texels.size(), MakeMipLevel{from, width, height, texels});
  }
  return mipmaps_.emplace_back(to_device(context, levels));
}

TextureSet::Texture TextureSet::of(const Material& material) const {
  const auto found = textures_.find(&material);
  return found == textures_.end() ? Texture{} : found->second;
}

}  // namespace trilume
