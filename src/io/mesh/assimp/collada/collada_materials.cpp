#include <algorithm>
#include <charconv>
#include <numbers>

#include "core/math/srgb.h"
#include "core/text.h"
#include "io/mesh/assimp/collada/collada_document.h"

namespace trilume {
namespace {

pugi::xml_node first_below(pugi::xml_node top, std::string_view name) {
  return top.find_node([&](pugi::xml_node node) { return node.name() == name; });
}

float float_in(pugi::xml_node element, float fallback) {
  return static_cast<float>(std::clamp(number_in(element, fallback), -1e30, 1e30));
}

bool is_switched_on(pugi::xml_node element, bool fallback) {
  return element.empty() ? fallback : element.text().as_bool();
}

std::string bytes_of_hex(std::string_view text) {
  std::string bytes;
  for (std::size_t at = 0; at + 1 < text.size();) {
    unsigned char byte = 0;
    const bool is_pair = std::from_chars(&text[at], &text[at] + 2, byte, 16).ptr == &text[at] + 2;
    if (is_pair) bytes += static_cast<char>(byte);
    at += is_pair ? 2 : 1;
  }
  return bytes;
}

/// The common profile of a material's effect.
class Effect {
 public:
  Effect(const ColladaDocument& document, pugi::xml_node material)
      : effect_(
            document.find("effect", material.child("instance_effect").attribute("url").value())),
        shader_(effect_.child("profile_COMMON").child("technique").find_child(is_shader)) {
    for (const pugi::xml_node value : descendants(material, "setparam"))
      parameters_.emplace(value.attribute("ref").value(), value);
    for (const pugi::xml_node top : {effect_.child("profile_COMMON"), effect_}) {
      for (const pugi::xml_node value : descendants(top, "newparam"))
        parameters_.emplace(value.attribute("sid").value(), value);
    }
  }

  pugi::xml_node shader() const { return shader_; }
  pugi::xml_node bump() const { return first_below(effect_, "bump"); }

  pugi::xml_node parameter(std::string_view name) const {
    const auto found = parameters_.find(std::string(trimmed(name)));
    return found == parameters_.end() ? pugi::xml_node() : found->second;
  }

  float number(const char* name, float fallback) const {
    return float_in(value_of(name), fallback);
  }

  /// Numbers that are missing or unreadable are those of `fallback`.
  Vec4f color(const char* name, Vec4f fallback) const {
    std::array<float, 4> parts{fallback.x, fallback.y, fallback.z, fallback.w};
    std::string text = value_of(name).child_value();
    std::ranges::replace(text, '\n', ' ');
    std::ranges::replace(text, ',', '.');
    std::string_view rest = text;
    for (float& part : parts)
      part = static_cast<float>(std::clamp(xml_number(take_word(rest)).value_or(part), 0.0, 1e30));
    return {parts[0], parts[1], parts[2], parts[3]};
  }

  std::string_view opaque_mode() const {
    return shader_.child("transparent").attribute("opaque").as_string("A_ONE");
  }

  /// Follows the specification. If `is_inverted`, the writer meant a transparency of 0 as opaque.
  float opacity(bool is_inverted) const {
    const std::string_view mode = opaque_mode();
    const bool has_texture = !shader_.child("transparent").child("texture").empty();
    if (has_texture) return 1;
    const Vec4f given = color("transparent", {1, 1, 1, 1});
    const float share = mode.starts_with("RGB")
                            ? 0.212671f * given.x + 0.715160f * given.y + 0.072169f * given.z
                            : given.w;
    if (mode.ends_with("ZERO")) return 1 - share * number("transparency", 1);
    return share * (is_inverted ? 1 - number("transparency", 0) : number("transparency", 1));
  }

 private:
  static bool is_shader(pugi::xml_node node) {
    const std::string_view name = node.name();
    return name == "phong" || name == "blinn" || name == "lambert" || name == "constant";
  }

  pugi::xml_node value_of(const char* name) const {
    pugi::xml_node holder = shader_.child(name);
    if (const pugi::xml_node link = holder.child("param"))
      holder = parameter(link.attribute("ref").value());
    return holder.find_child([](pugi::xml_node child) {
      const std::string_view kind = child.name();
      return kind == "color" || kind.starts_with("float");
    });
  }

  pugi::xml_node effect_;
  pugi::xml_node shader_;
  std::map<std::string, pugi::xml_node> parameters_;
};

/// Reads the standard's wrapping, and Maya's, whose placing of a texture other writers use too.
TextureMapping mapping_of(pugi::xml_node texture, pugi::xml_node sampler) {
  const auto extra = [&](const char* name) { return first_below(texture, name); };
  const auto wrap = [&](const char* standard, const char* repeats, const char* mirrors) {
    const std::string_view mode = sampler.child_value(standard);
    if (mode == "MIRROR" || is_switched_on(extra(mirrors), false)) return TextureWrap::mirror;
    const bool is_clamped = mode == "CLAMP" || mode == "BORDER";
    return is_clamped || !is_switched_on(extra(repeats), true) ? TextureWrap::clamp
                                                               : TextureWrap::repeat;
  };
  TextureMapping mapping{
      .scale = {float_in(extra("repeatU"), 1), float_in(extra("repeatV"), 1)},
      .offset = {float_in(extra("offsetU"), 0), float_in(extra("offsetV"), 0)},
      .wrap_u = wrap("wrap_s", "wrapU", "mirrorU"),
      .wrap_v = wrap("wrap_t", "wrapV", "mirrorV"),
      .rotation = float_in(extra("rotateUV"), 0) * std::numbers::pi_v<float> / 180};
  if (sampler.child_value("magfilter") == std::string_view("NEAREST"))
    mapping.mag_filter = TextureFilter::nearest;
  return mapping;
}

class ColladaMaterials {
 public:
  ColladaMaterials(const ColladaDocument& document, ImportedScene& scene)
      : document_(document), scene_(scene) {
    // Many writers mean the opposite by a transparency. One that does has some at 0, and none at 1.
    bool has_zero = false;
    bool has_one = false;
    for (const pugi::xml_node material : document.library("library_materials", "material")) {
      const Effect effect(document, material);
      if (effect.opaque_mode() != "A_ONE") continue;
      has_zero = has_zero || effect.number("transparency", -1) == 0;
      has_one = has_one || effect.number("transparency", -1) == 1;
    }
    is_inverted_ = has_zero && !has_one;
  }

  ImportedMaterial read(const MaterialBinding& binding) {
    const Effect effect(document_, binding.material);
    const pugi::xml_node shader = effect.shader();
    ImportedMaterial material{.name = label_of(binding.material),
                              .opacity = effect.opacity(is_inverted_),
                              .roughness = roughness_of_exponent(effect.number("shininess", 0)),
                              .unlit = shader.name() == std::string_view("constant")};
    if (const float ior = effect.number("index_of_refraction", 0); ior > 1) material.ior = ior;
    // A constant shader shows only what it emits.
    const char* base = material.unlit ? "emission" : "diffuse";
    const Vec4f color = effect.color(base, {0.8f, 0.8f, 0.8f, 1});
    material.color = is_linear_
                         ? Vec3f{encode_srgb(color.x), encode_srgb(color.y), encode_srgb(color.z)}
                         : Vec3f{color.x, color.y, color.z};
    const auto add = [&](pugi::xml_node holder, TextureSlot slot) {
      add_texture(effect, binding, holder.child("texture"), slot, material);
    };
    add(shader.child(base), TextureSlot::base_color);
    if (!material.unlit) {
      const Vec4f emission = effect.color("emission", {0, 0, 0, 1});
      material.emissive = {emission.x, emission.y, emission.z};
      if (!is_linear_) material.emissive = srgb_to_linear(material.emissive);
      add(shader.child("emission"), TextureSlot::emissive);
    }
    add(shader.child("specular"), TextureSlot::specular_color);
    add(shader.child("transparent"), TextureSlot::opacity);
    const bool is_height =
        effect.bump().attribute("bumptype").value() == std::string_view("HEIGHTFIELD");
    add(effect.bump(), is_height ? TextureSlot::height : TextureSlot::normal);
    return material;
  }

 private:
  /// A texture names a sampler, which names a surface, which names an image. Writers skip steps.
  pugi::xml_node image_of(const Effect& effect, std::string_view name) const {
    if (const pugi::xml_node sampler = effect.parameter(name).child("sampler2D")) {
      name =
          sampler.child("instance_image").attribute("url").as_string(sampler.child_value("source"));
    }
    if (const pugi::xml_node surface = effect.parameter(name).child("surface"))
      name = surface.child_value("init_from");
    return document_.find("image", trimmed(name));
  }

  void add_texture(const Effect& effect, const MaterialBinding& binding, pugi::xml_node element,
                   TextureSlot slot, ImportedMaterial& material) {
    if (element.empty()) return;
    const char* name = element.attribute("texture").value();
    const pugi::xml_node image = image_of(effect, name);
    const pugi::xml_node source = image.child("init_from");
    ImportedTexture texture{
        .slot = slot,
        .name = source.child("ref").empty() ? source.child_value() : source.child_value("ref"),
        .picture =
            picture_of(image.child("data").empty() ? source.child("hex") : image.child("data")),
        .mapping = mapping_of(element, effect.parameter(name).child("sampler2D"))};
    if (texture.name.empty() && texture.picture < 0) {
      scene_.warnings.push_back("the texture " + excerpt(name) + " has no picture");
      return;
    }
    const auto set = binding.uv_sets.find(element.attribute("texcoord").value());
    if (set != binding.uv_sets.end()) texture.mapping.uv_set = set->second;
    material.textures.push_back(std::move(texture));
  }

  std::int32_t picture_of(pugi::xml_node hex) {
    if (hex.empty()) return -1;
    const auto [known, is_new] =
        pictures_.emplace(hex, static_cast<std::int32_t>(scene_.pictures.size()));
    if (is_new) scene_.pictures.push_back(bytes_of_hex(hex.child_value()));
    return known->second;
  }

  const ColladaDocument& document_;
  ImportedScene& scene_;
  /// Blender writes colours in linear light, and other programs as they show them.
  bool is_linear_ = document_.blender_version() > 0;
  bool is_inverted_ = false;
  std::map<pugi::xml_node, std::int32_t> pictures_;
};

}  // namespace

std::vector<std::int32_t> read_materials(const ColladaDocument& document,
                                         const std::vector<MaterialBinding>& bindings,
                                         ImportedScene& scene) {
  ColladaMaterials reader(document, scene);
  std::map<MaterialBinding, std::int32_t> known;
  std::vector<std::int32_t> indices;
  for (const MaterialBinding& binding : bindings) {
    const auto [entry, is_new] = known.emplace(binding, -1);
    if (is_new && !binding.material.empty()) {
      entry->second = static_cast<std::int32_t>(scene.materials.size());
      scene.materials.push_back(reader.read(binding));
    }
    indices.push_back(entry->second);
  }
  return indices;
}

}  // namespace trilume
