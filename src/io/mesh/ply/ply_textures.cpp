#include "io/mesh/ply/ply_textures.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/math/srgb.h"
#include "core/text.h"
#include "io/image/image_writer.h"
#include "io/mesh/baked_colors.h"
#include "io/mesh/texture_pixels.h"

namespace trilume {
namespace {

/// All that decides the pixels of the picture that shows a material's base colour.
struct Paint {
  Texture picture;
  std::optional<Texture> mask;
  Vec3f tint;
  float opacity;
  TextureAlpha mode;
  float cutoff;

  static Paint of(const Material& material, const Texture& texture) {
    std::optional<Texture> mask = texture_of(material, TextureSlot::opacity);
    if (mask && (mask->mapping != texture.mapping || is_missing(*mask))) mask.reset();
    return {texture,
            mask,
            material.multiply_colors ? material.color : Vec3f{1, 1, 1},
            ramp(material.opacity),
            material.texture_alpha,
            material.alpha_cutoff};
  }

  bool changes_all() const { return tint != Vec3f{1, 1, 1} || opacity < 1 || mask; }
  bool operator==(const Paint&) const = default;
};

/// Returns the value that a mask has at the centre of a pixel of another picture.
unsigned char mask_value(const DecodedImage& mask, int channel, const DecodedImage& image, int x,
                         int y) {
  const Index column = (2 * Index{x} + 1) * mask.width / (2 * Index{image.width});
  const auto row = static_cast<int>((2 * Index{y} + 1) * mask.height / (2 * Index{image.height}));
  return mask.row(row)[column * mask.channels + channel];
}

DecodedImage painted(const HostMemory& memory, const DecodedImage& image, const Paint& paint,
                     std::string_view material) {
  std::array<std::array<unsigned char, 256>, 3> tinted{};
  for (int k = 0; k < 3; ++k) {
    for (int value = 0; value < 256; ++value) {
      tinted[k][value] = to_byte(
          encode_srgb(decode_srgb(static_cast<float>(value) / 255) * decode_srgb(paint.tint[k])));
    }
  }
  const DecodedImage mask =
      paint.mask ? decode_texture(memory, *paint.mask, material) : DecodedImage();
  const int mask_channel = paint.mask && has_alpha(mask) ? mask.channels - 1 : 0;
  const bool uses_alpha = image.channels % 2 == 0 && paint.mode != TextureAlpha::ignore;
  DecodedImage result{.width = image.width, .height = image.height};
  result.has_alpha = uses_alpha || paint.mask || paint.opacity < 1;
  result.channels = result.has_alpha ? 4 : 3;
  result.allocate(memory);
  for (int y = 0; y < image.height; ++y) {
    const unsigned char* from = image.row(y);
    unsigned char* to = result.row(y);
    for (int x = 0; x < image.width; ++x, from += image.channels, to += result.channels) {
      for (int k = 0; k < 3; ++k) to[k] = tinted[k][from[image.channels < 3 ? 0 : k]];
      if (!result.has_alpha) continue;
      const unsigned char own = paint.mask   ? mask_value(mask, mask_channel, image, x, y)
                                : uses_alpha ? from[image.channels - 1]
                                             : 255;
      const float alpha = static_cast<float>(own) / 255 * paint.opacity;
      to[3] = paint.mode != TextureAlpha::cut_out ? to_byte(alpha)
              : alpha >= paint.cutoff             ? 255
                                                  : 0;
    }
  }
  return result;
}

}  // namespace

PlyTextures::PlyTextures(Context& context, const Mesh& mesh, const OutputFile& file,
                         WarningList& warnings)
    : context_(context),
      mesh_(mesh),
      folder_(file.name().parent_path()),
      warnings_(warnings),
      numbers_(mesh.materials.size(), -1) {
  if (mesh.uvs.empty()) return;
  std::vector<bool> is_used(mesh.materials.size(), mesh.triangles.empty());
  for (const Part& part : mesh.parts) {
    if (part.material >= 0) is_used[part.material] = true;
  }
  std::vector<std::pair<Paint, std::int32_t>> known;
  for (std::size_t i = 0; i < is_used.size(); ++i) {
    const Material& material = mesh.materials[i];
    const std::optional<Texture> texture = texture_of(material, TextureSlot::base_color);
    if (!is_used[i] || !texture) continue;
    const Paint paint = Paint::of(material, *texture);
    const auto same = std::ranges::find(known, paint, &std::pair<Paint, std::int32_t>::first);
    if (same != known.end()) {
      numbers_[i] = same->second;
    } else if (!file.is_stream()) {
      if (!side_files_) side_files_.emplace(HostMemory(context), file, warnings);
      numbers_[i] = add_name(add_picture(material, *texture, *side_files_));
      known.emplace_back(paint, numbers_[i]);
    }
    const TextureMapping& mapping = texture->mapping;
    moves_uvs_ = moves_uvs_ || (numbers_[i] >= 0 && !mesh.triangles.empty() &&
                                (mapping.scale != Vec2f{1, 1} || mapping.offset != Vec2f{} ||
                                 mapping.rotation != 0 || mapping.uv_set != 0));
    is_faithful_ = is_faithful_ && numbers_[i] >= 0 && mapping.wrap_u == TextureWrap::repeat &&
                   mapping.wrap_v == TextureWrap::repeat &&
                   (paint.mask || !texture_of(material, TextureSlot::opacity));
  }
}

std::filesystem::path PlyTextures::add_picture(const Material& material, const Texture& texture,
                                               SideFileWriter& side_files) {
  const Paint paint = Paint::of(material, texture);
  if (is_missing(texture) ||
      !(paint.changes_all() || (paint.mode != TextureAlpha::blend && may_have_alpha(texture))))
    return side_files.add_texture(texture, material.name);
  std::string png;
  try {
    const HostMemory memory(context_);
    const DecodedImage image = decode_texture(memory, texture, material.name);
    if (paint.changes_all() || has_alpha(image)) {
      png = encode_png(painted(memory, image, paint, material.name).view(),
                       texture_name(texture, material.name));
    }
  } catch (const FileError&) {
    is_faithful_ = false;
  }
  return png.empty() ? side_files.add_texture(texture, material.name)
                     : side_files.add_png(texture, png);
}

std::int32_t PlyTextures::add_name(const std::filesystem::path& picture) {
  if (picture.empty()) return -1;
  const std::string name = path_from(folder_, picture);
  if (std::ranges::any_of(name, [](unsigned char c) { return c < ' '; })) {
    warnings_.add("texture name",
                  fmt::format("PLY cannot hold the name {}, so that texture is left "
                              "out",
                              excerpt(name)));
    return -1;
  }
  const auto number = static_cast<std::int32_t>(std::ranges::find(names_, name) - names_.begin());
  if (number == std::ssize(names_)) names_.push_back(name);
  return number;
}

std::vector<bool> PlyTextures::textured_materials() const {
  std::vector<bool> is_textured(numbers_.size());
  for (std::size_t i = 0; i < numbers_.size(); ++i) is_textured[i] = numbers_[i] >= 0;
  return is_textured;
}

std::int32_t PlyTextures::number_of(Index triangle) const {
  const std::int32_t material = material_of_triangle(mesh_, triangle);
  return material < 0 || !has_all_uvs(mesh_, triangle) ? -1 : numbers_[material];
}

bool PlyTextures::needs_numbers() const {
  for (Index i = 0; i < mesh_.triangles.size() && !names_.empty(); ++i) {
    if (number_of(i) != 0) return true;
  }
  return false;
}

Vec2f PlyTextures::moved_uv(Index triangle, int corner) const {
  const std::int32_t row = mesh_.uv_triangles.data()[triangle][corner];
  if (row < 0) return {};
  if (number_of(triangle) < 0) return mesh_.uvs.data()[row];
  const TextureMapping& mapping =
      mesh_.materials[material_of_triangle(mesh_, triangle)].texture_mapping;
  const bool is_extra = mapping.uv_set > 0 && mapping.uv_set <= std::ssize(mesh_.extra_uvs);
  const Vec2f uv = (is_extra ? mesh_.extra_uvs[mapping.uv_set - 1] : mesh_.uvs).data()[row];
  const Vec2f scaled{uv.x * mapping.scale.x, uv.y * mapping.scale.y};
  const float cosine = std::cos(mapping.rotation);
  const float sine = std::sin(mapping.rotation);
  return {cosine * scaled.x - sine * scaled.y + mapping.offset.x,
          sine * scaled.x + cosine * scaled.y + mapping.offset.y};
}

void PlyTextures::commit() {
  if (side_files_) side_files_->commit();
}

}  // namespace trilume
