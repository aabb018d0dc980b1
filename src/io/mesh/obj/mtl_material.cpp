#include "io/mesh/obj/mtl_material.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include <fmt/format.h>

#include "core/math/srgb.h"
#include "core/text.h"
#include "io/mesh/texture_pixels.h"

namespace trilume {
namespace {

/// The programs in which a texture takes the place of the colour. They write the colour that the
/// material had before, or the texture's mean, as `Kd`.
constexpr auto untinted_exporters = std::to_array<std::string_view>(
    {"3ds max", "guruware", "max2mtl", "sketchup", "cinema 4d", "maya", "rhino"});

/// One material's statements, of which the last valid one with a keyword counts.
class Statements {
 public:
  explicit Statements(const std::vector<std::string>& lines) {
    for (const std::string& line : lines) all_.push_back(split_statement(line));
  }

  const std::vector<MtlStatement>& all() const { return all_; }

  std::optional<float> number(std::string_view keyword) const {
    return last(keyword, stated_number);
  }

  std::optional<float> fraction(std::string_view keyword) const {
    const std::optional<float> value = number(keyword);
    return value ? std::optional(ramp(*value)) : std::nullopt;
  }

  /// The result may be above 1, but not below 0.
  std::optional<Vec3f> color(std::string_view keyword) const {
    const std::optional<Vec3f> value = last(keyword, stated_color);
    return value ? std::optional(maximum(*value, Vec3f{})) : std::nullopt;
  }

  /// Returns what follows a note's name.
  std::optional<std::string_view> note(std::string_view name) const {
    for (const MtlStatement& statement : all_) {
      std::string_view words = statement.arguments;
      if (statement.keyword == note_keyword && take_word(words) == name) return words;
    }
    return std::nullopt;
  }

 private:
  template <class T>
  std::optional<T> last(std::string_view keyword,
                        std::optional<T> (*parse)(const MtlStatement&)) const {
    std::optional<T> found;
    for (const MtlStatement& statement : all_) {
      if (statement.keyword != keyword) continue;
      if (const std::optional<T> value = parse(statement)) found = value;
    }
    return found;
  }

  std::vector<MtlStatement> all_;
};

/// Game models give their normal maps as bump maps, and only the names tell them apart.
bool is_named_as_normal_map(std::string_view name) {
  const std::string stem = lower_case(std::filesystem::path(name).stem().native());
  return stem.find("normal") != std::string::npos || stem.find("_nrm") != std::string::npos ||
         stem.find("_ddn") != std::string::npos || stem.ends_with("_n");
}

void apply_textures(const Statements& stated, bool from_blender,
                    FunctionRef<Texture(std::string_view)> picture_named, Material& material) {
  for (const MtlStatement& statement : stated.all()) {
    const std::optional<TextureSlot> slot = slot_of(statement, from_blender);
    if (!slot) continue;
    Texture texture = picture_named(stated_texture(statement));
    apply_texture_options(statement, texture);
    set_texture(material, *slot, std::move(texture));
  }
  const auto drop_repeat = [&](TextureSlot slot, TextureSlot of) {
    const std::optional<Texture> repeat = texture_of(material, slot);
    const std::optional<Texture> first = texture_of(material, of);
    if (repeat && first && is_same_picture(*repeat, *first)) material.maps.erase(slot);
  };
  // The base colour's picture as `map_d` means its alpha, if it has any, and never its grey.
  drop_repeat(TextureSlot::opacity, TextureSlot::base_color);
  drop_repeat(TextureSlot::height, TextureSlot::normal);
}

/// The format says that `Kd` multiplies the texture. But a grey one is only an exporter's default,
/// such as Maya's 0, trimesh's 0.4, 3ds Max's 0.588, MeshLab's 0.753 or Blender's 0.64 and 0.8.
void apply_color(const Statements& stated, Material& material) {
  const Vec3f color = minimum(stated.color("kd").value_or(material.color), Vec3f{1, 1, 1});
  material.color = color;
  material.multiply_colors = stated.note("multiply").has_value();
  if (material.multiply_colors || !texture_of(material, TextureSlot::base_color)) return;
  const bool is_grey = max_component(color) + max_component(-color) < 0.01f;
  material.multiply_colors = !is_grey && !stated.note("exporter");
  if (color == Vec3f{}) material.color = {1, 1, 1};
}

void apply_highlights(const Statements& stated, bool from_blender, Material& material) {
  // A Blinn-Phong exponent n matches microfacets whose alpha, the roughness squared, is sqrt(2 / (n
  // + 2)) (Walter et al. 2007). Blender has a scale of its own.
  if (const std::optional<float> stated_exponent = stated.number("ns")) {
    const float exponent = std::max(*stated_exponent, 0.0f);
    material.roughness = from_blender ? ramp(1 - std::sqrt(exponent / 1000))
                                      : std::sqrt(std::sqrt(2 / (exponent + 2)));
  }
  if (material.maps.contains(TextureSlot::roughness)) material.roughness = 1;
  material.roughness = stated.fraction("pr").value_or(material.roughness);

  // Blender marks a metal with "illum 3", and gives the amount as Ka.
  const std::optional<float> model = stated.number("illum");
  if (from_blender && (model == 3 || model == 6))
    material.metallic = stated.fraction("ka").value_or(0);
  if (material.maps.contains(TextureSlot::metallic)) material.metallic = 1;
  material.metallic = stated.fraction("pm").value_or(material.metallic);

  // A Ks of 0.5 is the usual reflectance of a dielectric. Beside a map, black is a placeholder.
  if (const std::optional<Vec3f> color = stated.color("ks")) {
    const float largest = max_component(*color);
    if (largest > 0) material.specular_color = *color / largest;
    if (largest > 0 || !material.maps.contains(TextureSlot::specular_color))
      material.specular = ramp(2 * largest);
  }
  // An index of 1 is a default, which would mean no reflection at all.
  if (const float ior = stated.number("ni").value_or(1); ior > 1) material.ior = ior;
}

void apply_layers(const Statements& stated, Material& material) {
  const Vec3f emitted = stated.color("ke").value_or(Vec3f{});
  material.emissive_strength = std::max(max_component(emitted), 1.0f);
  material.emissive = emitted / material.emissive_strength;
  if (emitted == Vec3f{} && material.maps.contains(TextureSlot::emissive))
    material.emissive = {1, 1, 1};
  material.clearcoat = stated.fraction("pc").value_or(0);
  material.clearcoat_roughness = stated.fraction("pcr").value_or(0);
  const float sheen =
      stated.fraction("ps").value_or(material.maps.contains(TextureSlot::sheen_color) ? 1 : 0);
  material.sheen_color = {sheen, sheen, sheen};
  material.anisotropy = stated.fraction("aniso").value_or(0);
  material.anisotropy_rotation =
      stated.number("anisor").value_or(0) * 2 * std::numbers::pi_v<float>;
}

void apply_sampler(const std::vector<float>& numbers, Material& material) {
  if (numbers.size() != 5) return;
  const auto choice = [&]<class Enum>(int i, Enum last) {
    return static_cast<Enum>(
        static_cast<int>(std::clamp(numbers[i], 0.0f, static_cast<float>(last))));
  };
  for (auto [slot, texture] : textures_of(material)) {
    texture.mapping.wrap_u = choice(0, TextureWrap::mirror);
    texture.mapping.wrap_v = choice(1, TextureWrap::mirror);
    texture.mapping.mag_filter = choice(2, TextureFilter::nearest);
    texture.mapping.min_filter = choice(3, TextureFilter::nearest);
    texture.mapping.mipmap_filter = choice(4, MipmapFilter::none);
    set_texture(material, slot, std::move(texture));
  }
}

void apply_notes(const Statements& stated, Material& material) {
  const std::vector<float> cutoff = stated_numbers(stated.note("alpha_cutoff").value_or(""));
  if (!cutoff.empty()) {
    material.texture_alpha = TextureAlpha::cut_out;
    material.alpha_cutoff = cutoff[0];
  }
  if (stated.note("ignore_alpha")) material.texture_alpha = TextureAlpha::ignore;
  material.double_sided = !stated.note("single_sided");
  material.unlit = stated.note("unlit").has_value();
  apply_sampler(stated_numbers(stated.note("sampler").value_or("")), material);
}

/// Returns the comments that come before the first statement, in lower case.
std::string header_comments(std::string_view text) {
  std::string comments;
  while ((text = trimmed(text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()))))
             .starts_with('#')) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    comments += lower_case(line);
    text.remove_prefix(line.size());
  }
  return comments;
}

}  // namespace

bool is_from_blender(const std::vector<std::string>& statements) {
  return Statements(statements).note("exporter") == "blender";
}

std::optional<TextureSlot> slot_of(const MtlStatement& statement, bool from_blender) {
  const std::string& keyword = statement.keyword;
  const std::string_view name = stated_texture(statement);
  if (name.empty()) return std::nullopt;
  if (keyword == "map_kd") return TextureSlot::base_color;
  if (keyword == "map_d") return TextureSlot::opacity;
  if (keyword == "map_ke") return TextureSlot::emissive;
  if (keyword == "map_ks") return TextureSlot::specular_color;
  if (keyword == "map_ps") return TextureSlot::sheen_color;
  if (keyword == "map_pr" || (from_blender && keyword == "map_ns")) return TextureSlot::roughness;
  if (keyword == "map_pm" || (from_blender && keyword.ends_with("refl")))
    return TextureSlot::metallic;
  if (keyword == "norm" || keyword == "map_kn" || (from_blender && keyword == "map_bump"))
    return TextureSlot::normal;
  if (keyword == "bump" || keyword == "map_bump")
    return is_named_as_normal_map(name) ? TextureSlot::normal : TextureSlot::height;
  return std::nullopt;
}

void apply_statements(Material& material, FunctionRef<Texture(std::string_view)> picture_named) {
  const Statements stated(material.statements);
  const bool from_blender = stated.note("exporter") == "blender";
  apply_textures(stated, from_blender, picture_named, material);
  apply_color(stated, material);
  // Exporters disagree on which way `Tr` runs, so `d` wins where a material has both.
  material.opacity = stated.fraction("d").value_or(1 - stated.fraction("tr").value_or(0));
  apply_highlights(stated, from_blender, material);
  apply_layers(stated, material);
  apply_notes(stated, material);
}

ExporterHabits::ExporterHabits(std::string_view start_of_library) {
  const std::string header = header_comments(start_of_library);
  const auto names = [&](std::string_view name) { return header.find(name) != std::string::npos; };
  is_from_trilume_ = names("written by trilume");
  if (std::ranges::any_of(untinted_exporters, names)) exporter_ = "untinted";
  if (names("blender")) exporter_ = "blender";
}

void ExporterHabits::observe(const MtlStatement& statement) {
  if (statement.keyword == "newmtl") ++materials_;
  if (statement.keyword == "d" && stated_number(statement) == 0) ++zero_d_;
  if (statement.keyword != "tr") return;
  has_zero_tr_ = has_zero_tr_ || stated_number(statement) == 0;
  has_full_tr_ = has_full_tr_ || stated_number(statement) >= 1;
}

void ExporterHabits::undo(std::vector<std::string>& statements) const {
  undo_opacity(statements);
  if (!exporter_.empty())
    statements.push_back(fmt::format("{} exporter {}", note_keyword, exporter_));
}

void ExporterHabits::undo_opacity(std::vector<std::string>& statements) const {
  const Statements stated(statements);
  const std::optional<float> d = stated.fraction("d");
  const std::optional<float> tr = stated.fraction("tr");
  const bool has_map = std::ranges::count(stated.all(), "map_d", &MtlStatement::keyword) > 0;
  // MeshLab and OpenMVS long wrote the opacity as `Tr`, so that their opaque materials have "Tr 1".
  const bool tr_is_opacity = !d && tr && has_full_tr_ && !has_zero_tr_;
  // Others write the transparency as `d`, or leave it 0 where a map takes its place.
  const bool all_are_clear = materials_ > 1 && zero_d_ >= materials_;
  const bool d_is_unused = d == 0 && !is_from_trilume_ && (tr == 0 || has_map || all_are_clear);
  if (!tr_is_opacity && !d_is_unused) return;
  std::erase_if(statements, [](const std::string& text) {
    const auto statement = split_statement(text);
    return statement.keyword == "d" || statement.keyword == "tr";
  });
  statements.push_back(fmt::format("d {}", d ? 1 : tr.value_or(1)));
}

}  // namespace trilume
