#include "io/mesh/gltf/write/texture_writer.h"

#include "core/cpu/threads.h"
#include "core/text.h"
#include "io/image/image_writer.h"
#include "io/mesh/texture_pixels.h"
#include "mesh/origin.h"

namespace trilume::gltf_writing {
namespace {

bool is_ktx2(std::string_view start) { return unread_picture_format(start) == "KTX2"; }

bool holds_color(TextureSlot slot) {
  using enum TextureSlot;
  return slot == base_color || slot == emissive || slot == specular_color || slot == sheen_color ||
         slot == diffuse_transmission_color || slot == specular_glossiness;
}

/// Returns OpenGL's numbers for the wrap modes in u and v, and the filters that magnify and minify.
std::array<int, 4> gl_constants(const TextureMapping& mapping) {
  constexpr std::array wraps{10497, 33071, 33648};
  constexpr std::array filters{9729, 9728};
  constexpr std::array<std::array<int, 2>, 3> mipmapped{{{9987, 9986}, {9985, 9984}, filters}};
  return {wraps[int(mapping.wrap_u)], wraps[int(mapping.wrap_v)], filters[int(mapping.mag_filter)],
          mipmapped[int(mapping.mipmap_filter)][int(mapping.min_filter)]};
}

/// glTF's v runs down the picture and ours runs up it. Replacing v by 1 - v on both sides of a
/// mapping keeps its scale and its angle, and changes its offset.
Json texture_transform(const TextureMapping& mapping, Notice& bad) {
  const auto number = [&](float value) { return shortest(bad.finite(value)); };
  const Vec2<double> scale{number(mapping.scale.x), number(mapping.scale.y)};
  const double angle = number(mapping.rotation);
  const Vec2<double> offset{
      file_coordinate(-std::sin(angle) * scale.y, bad.finite(mapping.offset.x)) + 0.0,
      file_coordinate(1 - std::cos(angle) * scale.y, -bad.finite(mapping.offset.y)) + 0.0};
  Json transform;
  if (offset != Vec2<double>{0, 0}) transform["offset"] = {offset.x, offset.y};
  if (angle != 0) transform["rotation"] = angle;
  if (scale != Vec2<double>{1, 1}) transform["scale"] = {scale.x, scale.y};
  return transform;
}

}  // namespace

TextureWriter::TextureWriter(Document& document, const std::vector<Material>& materials)
    : document_(document),
      list_(materials),
      pictures_(document.keep<std::vector<Picture>>(list_.first_uses().size())) {
  for (const Material& material : materials) {
    for (const auto& [slot, texture] : textures_of(material)) {
      Picture& picture = pictures_[list_.index_of(texture)];
      if (holds_color(slot)) picture.holds_color = true;
      if (slot == TextureSlot::base_color && material.texture_alpha == TextureAlpha::blend)
        picture.needs_alpha = true;
    }
  }
  parallel_for(document.context(), std::ssize(pictures_), 1, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const PictureList::FirstUse& use = list_.first_uses()[i];
      try {
        prepare(pictures_[i], use.texture, materials[use.material].name);
      } catch (const FileError& error) {
        pictures_[i] = {.error = error.what()};
      }
    }
  });
  for (const Picture& picture : pictures_) {
    if (!picture.error.empty()) document.warnings().add(picture.error + "; it is left out");
  }
}

void TextureWriter::prepare(Picture& picture, const Texture& texture,
                            const std::string& material) const {
  const HostMemory memory(document_.context());
  const auto hold = [&](EncodedImage encoded) {
    picture.room = std::move(encoded.room);
    picture.bytes = std::make_shared<std::string>(std::move(encoded.bytes));
  };
  picture.bytes = texture.bytes;
  if (!texture.bytes) {
    const InputFile file = open_texture_file(texture);
    hold(is_ktx2(file.read_up_to(0, picture_signature_bytes))
             ? EncodedImage{memory.reserve(file.size()), file.read_up_to(0, file.size())}
             : read_image_bytes(memory, file));
  }
  if (is_ktx2(*picture.bytes)) return;
  const std::filesystem::path name = texture_name(texture, material);
  const bool keeps_bytes = is_png(*picture.bytes) || is_jpeg(*picture.bytes);
  picture.has_alpha = picture.needs_alpha && may_have_alpha({.bytes = picture.bytes});
  if (keeps_bytes && !picture.has_alpha) return check_picture(memory, *picture.bytes, name);
  const DecodedImage image = decode_pixels(memory, *picture.bytes, name, 1,
                                           {.apply_orientation = false}, picture.holds_color);
  picture.has_alpha = trilume::has_alpha(image);
  if (keeps_bytes) return;
  std::string png = encode_png(image.view(), name);
  hold({memory.reserve(png.size()), std::move(png)});
}

Index TextureWriter::add_image(const Texture& texture) {
  Picture& picture = pictures_[list_.index_of(texture)];
  if (picture.image >= 0) return picture.image;
  const std::string& bytes = *picture.bytes;
  Json image = document_.named(texture.name.empty() && !texture.bytes ? texture.file.stem().native()
                                                                      : texture.name);
  image["mimeType"] = is_ktx2(bytes) ? "image/ktx2" : is_png(bytes) ? "image/png" : "image/jpeg";
  image["bufferView"] = document_.add_view({std::ssize(bytes), 1, bytes.data()});
  return picture.image = document_.add("images", std::move(image));
}

Index TextureWriter::add_sampler(const TextureMapping& mapping) {
  const auto [known, is_new] = samplers_.try_emplace(gl_constants(mapping));
  if (!is_new) return known->second;
  const auto [wrap_u, wrap_v, magnify, minify] = known->first;
  return known->second = document_.add(
             "samplers",
             {{"wrapS", wrap_u}, {"wrapT", wrap_v}, {"magFilter", magnify}, {"minFilter", minify}});
}

Index TextureWriter::add_texture(const Texture& texture) {
  const Index image = add_image(texture);
  const Index sampler = add_sampler(texture.mapping);
  const auto [known, is_new] = textures_.try_emplace({image, sampler});
  if (!is_new) return known->second;
  Json item = {{"sampler", sampler}};
  if (is_ktx2(*picture_of(texture).bytes)) {
    // The extension is not marked as required, which would make such programs refuse the geometry.
    document_.change("KTX2 textures are copied as they are, and not every program shows them")
        .raise();
    document_.extension(item, "KHR_texture_basisu")["source"] = image;
  } else {
    item["source"] = image;
  }
  return known->second = document_.add("textures", std::move(item));
}

Json TextureWriter::info(const Texture& texture) {
  Json item = {{"index", add_texture(texture)}};
  if (texture.mapping.uv_set > 0) item["texCoord"] = texture.mapping.uv_set;
  if (Json transform = texture_transform(texture.mapping, document_.not_finite());
      !transform.is_null()) {
    document_.extension(item, "KHR_texture_transform") = std::move(transform);
  }
  return item;
}

}  // namespace trilume::gltf_writing
