#include "io/mesh/gltf/write/texture_packing.h"

#include <algorithm>
#include <deque>
#include <optional>

#include <fmt/format.h>

#include "trilume/io/textures.h"

#include "core/cpu/threads.h"
#include "core/math/srgb.h"
#include "core/math/vec2.h"
#include "core/text.h"
#include "io/image/image_writer.h"
#include "io/mesh/obj/mtl_material.h"
#include "io/mesh/texture_pixels.h"

namespace trilume::gltf_writing {
namespace {

using Rgba = std::array<float, 4>;

Vec2f turned(Vec2f v, float angle) {
  return {std::cos(angle) * v.x - std::sin(angle) * v.y,
          std::sin(angle) * v.x + std::cos(angle) * v.y};
}

bool lie_alike(const TextureMapping& a, const TextureMapping& b) {
  return a.scale == b.scale && a.offset == b.offset && a.rotation == b.rotation &&
         a.uv_set == b.uv_set;
}

/// Returns the texel that a whole number stands for, which may lie outside the picture.
int wrapped(double index, int size, TextureWrap wrap) {
  const double period = wrap == TextureWrap::mirror ? 2.0 * size : size;
  if (wrap != TextureWrap::clamp) index -= std::floor(index / period) * period;
  if (wrap == TextureWrap::mirror) index = std::min(index, period - 1 - index);
  return index > 0 ? static_cast<int>(std::min(index, size - 1.0)) : 0;
}

/// A decoded texture, whose values run from 0 to 1.
struct Layer {
  TextureMapping mapping;
  DecodedImage image;
  bool has_alpha = false;

  Rgba texel(int x, int y) const {
    const unsigned char* values = image.row(y) + Index{x} * image.channels;
    const auto value = [&](int channel) { return static_cast<float>(values[channel]) / 255; };
    const float alpha = image.channels % 2 == 0 ? value(image.channels - 1) : 1;
    return image.channels < 3 ? Rgba{value(0), value(0), value(0), alpha}
                              : Rgba{value(0), value(1), value(2), alpha};
  }

  /// Interpolates at a place in the picture that another mapping reads.
  Rgba at(Vec2f place, const TextureMapping& other) const {
    if (!lie_alike(mapping, other)) {
      const Vec2f scaled = turned(place - other.offset, -other.rotation);
      place = mapping.offset + turned({scaled.x / other.scale.x * mapping.scale.x,
                                       scaled.y / other.scale.y * mapping.scale.y},
                                      mapping.rotation);
    }
    const Vec2f at{place.x * static_cast<float>(image.width) - 0.5f,
                   (1 - place.y) * static_cast<float>(image.height) - 0.5f};
    Rgba sum{};
    for (const float y : {std::floor(at.y), std::floor(at.y) + 1}) {
      for (const float x : {std::floor(at.x), std::floor(at.x) + 1}) {
        const Rgba value = texel(wrapped(x, image.width, mapping.wrap_u),
                                 wrapped(y, image.height, mapping.wrap_v));
        const float weight = ramp(1 - std::fabs(x - at.x)) * ramp(1 - std::fabs(y - at.y));
        for (int k = 0; k < 4; ++k) sum[k] += value[k] * weight;
      }
    }
    return sum;
  }
};

/// The pictures that one of glTF's is made from. The materials that have the same share the result.
struct Recipe {
  /// These are the base colour or the metallic-roughness texture, and then the grey maps.
  std::map<TextureSlot, Texture> sources;
  bool is_base_color = false;
  std::string material;

  std::shared_ptr<const std::string> png;
  Reservation room;
  /// The source whose mapping the result has.
  TextureSlot leader = TextureSlot::base_color;
  bool is_resampled = false;
  std::vector<std::string> errors;
};

using Layers = std::map<TextureSlot, Layer>;

Rgba packed_texel(const Layers& layers, const TextureMapping& mapping, int x, int y,
                  const DecodedImage& result) {
  const Vec2f place{(static_cast<float>(x) + 0.5f) / static_cast<float>(result.width),
                    1 - (static_cast<float>(y) + 0.5f) / static_cast<float>(result.height)};
  Rgba packed{1, 1, 1, 1};
  for (const auto& [slot, layer] : layers) {
    const bool fits = layer.image.width == result.width && layer.image.height == result.height &&
                      lie_alike(layer.mapping, mapping);
    const Rgba value = fits ? layer.texel(x, y) : layer.at(place, mapping);
    const float grey = (value[0] + value[1] + value[2]) / 3;
    if (slot == TextureSlot::opacity) {
      packed[3] = layer.has_alpha ? value[3] : grey;
    } else if (slot == TextureSlot::roughness || slot == TextureSlot::metallic) {
      packed[slot == TextureSlot::roughness ? 1 : 2] *= grey;
    } else {
      packed = value;
    }
  }
  return packed;
}

void make_picture(Context& context, Recipe& recipe, const std::filesystem::path& file) {
  const HostMemory memory(context);
  Layers layers;
  for (const auto& [slot, texture] : recipe.sources) {
    try {
      DecodedImage image = decode_texture(memory, texture, recipe.material);
      const bool any_alpha = has_alpha(image);
      layers.emplace(slot, Layer{texture.mapping, std::move(image), any_alpha});
    } catch (const FileError& error) {
      recipe.errors.emplace_back(error.what());
    }
  }
  if (layers.empty()) return;
  recipe.leader = layers.begin()->first;
  const TextureMapping& mapping = layers.begin()->second.mapping;
  DecodedImage result{.channels = recipe.sources.contains(TextureSlot::opacity) ? 4 : 3};
  for (const auto& [slot, layer] : layers) {
    // The result has the shape of the picture that has most pixels.
    if (Index{layer.image.width} * layer.image.height > Index{result.width} * result.height)
      std::tie(result.width, result.height) = std::tie(layer.image.width, layer.image.height);
    if (!lie_alike(layer.mapping, mapping)) recipe.is_resampled = true;
  }
  result.allocate(memory);
  parallel_for(context, result.height, 16, [&](Index begin, Index end) {
    for (auto y = static_cast<int>(begin); y < end; ++y) {
      unsigned char* values = result.row(y);
      for (int x = 0; x < result.width; ++x) {
        const Rgba texel = packed_texel(layers, mapping, x, y, result);
        for (int k = 0; k < result.channels; ++k) *values++ = to_byte(texel[k]);
      }
    }
  });
  recipe.png = std::make_shared<std::string>(encode_png(result.view(), file));
  recipe.room = memory.reserve(recipe.png->size());
}

/// Whether a material's MTL statements name a picture that none of its slots has.
bool has_unread_maps(const Material& material) {
  const bool from_blender = is_from_blender(material.statements);
  std::set<std::string_view> read;
  std::set<std::string_view> named;
  for (const std::string& line : material.statements) {
    const MtlStatement statement = split_statement(line);
    if (const std::string_view name = stated_texture(statement); !name.empty())
      (slot_of(statement, from_blender) ? read : named).insert(name);
  }
  return !std::ranges::includes(read, named);
}

class TexturePacker {
 public:
  TexturePacker(Document& document, const std::vector<Material>& materials)
      : document_(document), pictures_(materials), recipes_(document.keep<std::deque<Recipe>>()) {
    for (const Material& material : materials) packed_.push_back({material});
  }

  std::vector<PackedMaterial> pack() {
    for (PackedMaterial& packed : packed_) plan(packed);
    parallel_for(document_.context(), std::ssize(recipes_), 1, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i)
        make_picture(document_.context(), recipes_[i], document_.name());
    });
    for (const Recipe& recipe : recipes_) warn_of(recipe);
    for (const auto& [packed, recipe] : orders_) {
      Texture texture{.bytes = recipe->png};
      if (recipe->png) texture.mapping = recipe->sources.at(recipe->leader).mapping;
      if (recipe->leader == TextureSlot::opacity) packed->has_white_texture = true;
      set_texture(packed->material,
                  recipe->is_base_color ? TextureSlot::base_color : TextureSlot::metallic_roughness,
                  std::move(texture));
    }
    return std::move(packed_);
  }

 private:
  void plan(PackedMaterial& packed) {
    using enum TextureSlot;
    Material& material = packed.material;
    const bool ignores_alpha = material.texture_alpha == TextureAlpha::ignore;
    if (!ignores_alpha && material.maps.contains(opacity)) order(packed, {base_color, opacity});
    // glTF cannot blend by the opacity alone if the picture has alpha.
    if (const std::optional<Texture> base = texture_of(material, base_color);
        base && ignores_alpha && material.opacity < 1 && may_have_alpha(*base)) {
      order(packed, {base_color});
    }
    if (material.maps.contains(metallic) || material.maps.contains(roughness))
      order(packed, {metallic_roughness, metallic, roughness});
    if (material.maps.contains(height)) document_.loss("bump maps").raise();
    if (has_unread_maps(material)) document_.loss("ambient, reflection and other MTL maps").raise();
    for (const TextureSlot slot : {opacity, metallic, roughness, height}) material.maps.erase(slot);
  }

  void order(PackedMaterial& packed, std::initializer_list<TextureSlot> slots) {
    Recipe wanted{.is_base_color = *slots.begin() == TextureSlot::base_color,
                  .material = packed.material.name};
    std::vector<std::int32_t> key;
    for (const TextureSlot slot : slots) {
      const std::optional<Texture> texture = texture_of(packed.material, slot);
      key.push_back(texture ? pictures_.index_of(*texture) : -1);
      if (texture) wanted.sources[slot] = *texture;
    }
    Recipe*& recipe = recipe_of_pictures_[key];
    if (recipe == nullptr || recipe->sources != wanted.sources)
      recipe = &recipes_.emplace_back(std::move(wanted));
    orders_.emplace_back(&packed, recipe);
  }

  void warn_of(const Recipe& recipe) {
    for (const std::string& error : recipe.errors)
      document_.warnings().add(error + "; it is left out");
    if (!recipe.is_resampled) return;
    document_.warnings().add(
        at_line(document_.name(), 0,
                fmt::format("maps of {} that glTF keeps in one picture lie differently on the "
                            "surface, so they are right only within one repeat of it",
                            excerpt(recipe.material))));
  }

  Document& document_;
  PictureList pictures_;
  std::vector<PackedMaterial> packed_;
  std::deque<Recipe>& recipes_;
  std::map<std::vector<std::int32_t>, Recipe*> recipe_of_pictures_;
  std::vector<std::pair<PackedMaterial*, const Recipe*>> orders_;
};

}  // namespace

std::vector<PackedMaterial> pack_textures(Document& document,
                                          const std::vector<Material>& materials) {
  return TexturePacker(document, materials).pack();
}

}  // namespace trilume::gltf_writing
