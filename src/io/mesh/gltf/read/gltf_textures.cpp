#include "io/mesh/gltf/read/gltf_textures.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "core/text.h"

namespace trilume {
namespace {

/// OpenGL's numbers, which samplers use.
enum GlConstant {
  gl_nearest = 9728,
  gl_linear = 9729,
  gl_nearest_mipmap_nearest = 9984,
  gl_linear_mipmap_nearest = 9985,
  gl_nearest_mipmap_linear = 9986,
  gl_clamp_to_edge = 33071,
  gl_mirrored_repeat = 33648,
};

/// The extensions that give a texture a picture that cannot be decoded, and the formats of those.
constexpr std::array<std::pair<std::string_view, std::string_view>, 3> undecodable_textures{
    {{"KHR_texture_basisu", "KTX2 (Basis Universal)"},
     {"EXT_texture_avif", "AVIF"},
     {"MSFT_texture_dds", "DDS"}}};

TextureWrap wrap_of(const GltfValue& mode) {
  return mode.number() == double{gl_clamp_to_edge}     ? TextureWrap::clamp
         : mode.number() == double{gl_mirrored_repeat} ? TextureWrap::mirror
                                                       : TextureWrap::repeat;
}

TextureMapping read_sampler(const GltfValue& sampler) {
  TextureMapping mapping{.wrap_u = wrap_of(sampler["wrapS"]), .wrap_v = wrap_of(sampler["wrapT"])};
  if (sampler["magFilter"].number() == double{gl_nearest})
    mapping.mag_filter = TextureFilter::nearest;
  const auto minifies_by = [&](GlConstant filter) {
    return sampler["minFilter"].number() == static_cast<double>(filter);
  };
  if (minifies_by(gl_nearest) || minifies_by(gl_nearest_mipmap_nearest) ||
      minifies_by(gl_nearest_mipmap_linear))
    mapping.min_filter = TextureFilter::nearest;
  if (minifies_by(gl_nearest) || minifies_by(gl_linear)) mapping.mipmap_filter = MipmapFilter::none;
  if (minifies_by(gl_nearest_mipmap_nearest) || minifies_by(gl_linear_mipmap_nearest))
    mapping.mipmap_filter = MipmapFilter::nearest;
  return mapping;
}

/// glTF's v runs down the picture and ours runs up it. Replacing v by 1 - v on both sides of glTF's
/// transform keeps its scale and its angle, and changes its offset.
void read_texture_transform(const GltfValue& info, TextureMapping& mapping) {
  const GltfValue transform = info.extension("KHR_texture_transform");
  const Index set = transform["texCoord"].count(info["texCoord"].count());
  mapping.uv_set = static_cast<std::int32_t>(std::min<Index>(set, INT32_MAX));
  const auto [scale_u, scale_v] = transform["scale"].numbers<2>({1, 1});
  const auto [offset_u, offset_v] = transform["offset"].numbers<2>({0, 0});
  const double angle = transform["rotation"].number();
  mapping.scale = {clamp_to_float(scale_u), clamp_to_float(scale_v)};
  mapping.rotation = clamp_to_float(angle);
  mapping.offset = {clamp_to_float(offset_u + std::sin(angle) * scale_v),
                    clamp_to_float(1 - offset_v - std::cos(angle) * scale_v)};
}

}  // namespace

Texture GltfTextureReader::read(const GltfValue& info, const std::string& material) {
  const GltfValue source = info["index"].item_if_in(document_["textures"]);
  const Picture& picture = choose_picture(source, material);
  Texture texture{.bytes = picture.bytes};
  if (picture.asset != nullptr) {
    texture = assets_.texture(*picture.asset, picture.uri, document_.name(), 0,
                              document_.texture_warnings());
  } else if (!picture.bytes) {
    document_.warn("no picture", "cannot find the texture of " + excerpt(material));
  }
  texture.name = picture.name;
  texture.mapping = read_sampler(source["sampler"].item_if_in(document_["samplers"]));
  read_texture_transform(info, texture.mapping);
  document_.make_room(info, 1,
                      sizeof(Texture) + texture.file.native().size() + texture.name.size());
  return texture;
}

const GltfTextureReader::Picture& GltfTextureReader::choose_picture(const GltfValue& texture,
                                                                    const std::string& material) {
  const Picture& webp = picture_of(texture.extension("EXT_texture_webp"));
  if (webp.exists()) return webp;
  const Picture& usual = picture_of(texture);
  for (const auto& [extension, format] : undecodable_textures) {
    if (!texture.extension(extension)) continue;
    if (usual.exists()) {
      document_.omit(fmt::format("the {} forms of textures", format));
      continue;
    }
    const Picture& picture = picture_of(texture.extension(extension));
    if (picture.exists()) {
      document_.warn(std::string(extension),
                     fmt::format("the texture of {} is {}, which can be copied but not decoded",
                                 excerpt(material), format));
    }
    return picture;
  }
  return usual.exists() || webp.uri.empty() ? usual : webp;
}

/// Returns the image that an object names as its `source`.
const GltfTextureReader::Picture& GltfTextureReader::picture_of(const GltfValue& holder) {
  const GltfValue image = holder["source"].item_if_in(document_["images"]);
  const auto known = pictures_.find(image.path());
  if (known != pictures_.end()) return known->second;
  Picture& picture = pictures_[image.path()] = find_picture(image);
  picture.name = image["name"].label();
  return picture;
}

GltfTextureReader::Picture GltfTextureReader::find_picture(const GltfValue& image) {
  const std::int32_t view = image["bufferView"].optional_index_into(document_["bufferViews"]);
  if (view >= 0) {
    const Index size = buffers_.view(view).size;
    if (size == 0) return {};
    std::shared_ptr<std::string>& bytes = bytes_of_view_[view];
    if (!bytes) {
      document_.make_room(image, size);
      bytes = std::make_shared<std::string>();
    }
    return {.bytes = bytes};
  }
  const std::string_view uri = image["uri"].text();
  if (uri.empty()) return {};
  if (!is_data_uri(uri)) return {.asset = &assets_.find_uri(uri), .uri = uri};
  document_.make_room(image, std::ssize(uri));
  std::optional<std::string> bytes = decode_data_uri(uri);
  if (!bytes) image["uri"].fail("is not valid base64");
  if (bytes->empty()) return {};
  return {.bytes = std::make_shared<std::string>(std::move(*bytes))};
}

void GltfTextureReader::read_pictures() {
  std::vector<std::pair<GltfBytes, std::string*>> copies;
  copies.reserve(bytes_of_view_.size());
  for (const auto& [view, bytes] : bytes_of_view_)
    copies.emplace_back(buffers_.view(view), bytes.get());
  document_.for_each_index(std::ssize(copies),
                           [&](Index i) { *copies[i].second = copies[i].first.read(); });
}

}  // namespace trilume
