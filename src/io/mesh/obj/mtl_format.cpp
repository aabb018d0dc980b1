#include "io/mesh/obj/mtl_format.h"

#include <algorithm>
#include <array>
#include <numbers>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/text.h"
#include "io/mesh/obj/mtl_material.h"
#include "io/mesh/texture_pixels.h"

namespace trilume {
namespace {

using Lines = std::vector<std::string>;

constexpr auto map_keywords = std::to_array<std::pair<TextureSlot, std::string_view>>(
    {{TextureSlot::base_color, "map_Kd"},
     {TextureSlot::opacity, "map_d"},
     {TextureSlot::specular_color, "map_Ks"},
     {TextureSlot::emissive, "map_Ke"},
     {TextureSlot::roughness, "map_Pr"},
     {TextureSlot::metallic, "map_Pm"},
     {TextureSlot::sheen_color, "map_Ps"},
     {TextureSlot::normal, "norm"},
     {TextureSlot::height, "bump"}});

std::string color_statement(std::string_view keyword, Vec3f color) {
  return fmt::format("{} {} {} {}", keyword, color.x, color.y, color.z);
}

/// The inverse of what reading does with `Ns`.
float exponent_of(float roughness, bool for_blender) {
  if (for_blender) return 1000 * (1 - roughness) * (1 - roughness);
  return std::clamp(2 / std::max(std::pow(roughness, 4.0f), 1e-6f) - 2, 0.0f, 1000.0f);
}

/// Returns a statement for each of a material's numbers.
Lines number_statements(const Material& m, bool for_blender) {
  return {color_statement("Kd", m.color),
          fmt::format("d {}", m.opacity),
          color_statement("Ks", m.specular_color * (m.specular / 2)),
          fmt::format("Ns {}", exponent_of(m.roughness, for_blender)),
          fmt::format("Ni {}", m.ior),
          color_statement("Ke", m.emissive * m.emissive_strength),
          fmt::format("Pr {}", m.roughness),
          fmt::format("Pm {}", m.metallic),
          fmt::format("Ps {}", max_component(m.sheen_color)),
          fmt::format("Pc {}", m.clearcoat),
          fmt::format("Pcr {}", m.clearcoat_roughness),
          fmt::format("aniso {}", m.anisotropy),
          fmt::format("anisor {}", m.anisotropy_rotation / (2 * std::numbers::pi_v<float>))};
}

std::string texture_options_of(const Texture& texture) {
  const TextureMapping& m = texture.mapping;
  std::string options;
  if (m.scale != Vec2f{1, 1}) options += fmt::format("-s {} {} 1 ", m.scale.x, m.scale.y);
  if (m.offset != Vec2f{}) options += fmt::format("-o {} {} 0 ", m.offset.x, m.offset.y);
  if (m.wrap_u == TextureWrap::clamp && m.wrap_v == TextureWrap::clamp) options += "-clamp on ";
  if (texture.strength != 1) options += fmt::format("-bm {} ", texture.strength);
  return options;
}

std::string sampler_of(const TextureMapping& m) {
  return fmt::format("sampler {} {} {} {} {}", static_cast<int>(m.wrap_u),
                     static_cast<int>(m.wrap_v), static_cast<int>(m.mag_filter),
                     static_cast<int>(m.min_filter), static_cast<int>(m.mipmap_filter));
}

class StatementFormatter {
 public:
  StatementFormatter(const Material& material, FunctionRef<std::string(const Texture&)> name_of,
                     WarningList& warnings)
      : material_(material),
        name_of_(name_of),
        warnings_(warnings),
        is_blenders_(is_from_blender(material.statements)),
        stated_(meaning_of(material.statements)) {}

  Lines format() {
    carry_statements();
    add_textures();
    add_numbers();
    add_notes();
    return std::move(lines_);
  }

 private:
  Texture picture_named(std::string_view name) const {
    return {material_.library.parent_path() / name};
  }

  Material meaning_of(const Lines& statements) const {
    Material meaning{.statements = statements};
    apply_statements(meaning, [&](std::string_view name) { return picture_named(name); });
    return meaning;
  }

  bool is_as_stated(TextureSlot slot) const {
    const std::optional<Texture> own = texture_of(material_, slot);
    const std::optional<Texture> stated = texture_of(stated_, slot);
    if (own && stated) {
      return is_same_picture(*own, *stated) &&
             texture_options_of(*own) == texture_options_of(*stated);
    }
    if (own || stated) return false;
    // A statement that repeats the picture of another goes with that one.
    if (slot == TextureSlot::opacity) return is_as_stated(TextureSlot::base_color);
    return slot != TextureSlot::height || is_as_stated(TextureSlot::normal);
  }

  void carry_statements() {
    std::set<TextureSlot> changed;
    for (const auto& [slot, keyword] : map_keywords) {
      if (!is_as_stated(slot)) changed.insert(slot);
    }
    for (const std::string& line : material_.statements) {
      const MtlStatement statement = split_statement(line);
      const bool is_note = statement.keyword == note_keyword;
      const std::optional<TextureSlot> slot = slot_of(statement, is_blenders_);
      if (statement.keyword == "newmtl" || (slot && changed.contains(*slot)) ||
          (is_note && !statement.arguments.starts_with("exporter"))) {
        continue;
      }
      if (const std::string_view name = stated_texture(statement); name.empty()) {
        lines_.push_back(line);
      } else {
        add_texture(line.substr(0, name.data() - line.data()), picture_named(name));
      }
    }
  }

  void add_texture(const std::string& start, const Texture& texture) {
    const std::string name = name_of_(texture);
    if (!name.empty()) lines_.push_back(start + name);
  }

  void add_textures() {
    for (const auto& [slot, keyword] : map_keywords) {
      const std::optional<Texture> texture = texture_of(material_, slot);
      if (!texture || is_as_stated(slot)) continue;
      add_texture(fmt::format("{} {}", keyword, texture_options_of(*texture)), *texture);
      // Blender looks for a normal map only here.
      if (slot == TextureSlot::normal && !material_.maps.contains(TextureSlot::height))
        add_texture("map_Bump " + texture_options_of(*texture), *texture);
    }
  }

  /// Replaces the statement that has the same keyword.
  void put(const std::string& statement) {
    const std::string keyword = split_statement(statement).keyword;
    std::erase_if(lines_, [&](const std::string& line) {
      const std::string other = split_statement(line).keyword;
      return other == keyword || (keyword == "d" && other == "tr");
    });
    // A colour comes before its map, since some programs let the later one win.
    lines_.insert(material_.statements.empty() ? lines_.begin() + numbers_put_++ : lines_.end(),
                  statement);
  }

  void add_numbers() {
    const Lines wanted = number_statements(material_, is_blenders_);
    const Material so_far = meaning_of(lines_);
    const Lines stated = number_statements(so_far, is_blenders_);
    // Programs have defaults of their own for these, and some read no material that is empty.
    std::set<std::string> needed;
    if (material_.statements.empty() || lines_.empty()) needed = {"kd"};
    if (material_.maps.contains(TextureSlot::emissive) && material_.statements.empty())
      needed.insert("ke");
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      if (wanted[i] != stated[i] || needed.contains(split_statement(wanted[i]).keyword))
        put(wanted[i]);
    }
  }

  void note(std::string_view text) { lines_.push_back(fmt::format("{} {}", note_keyword, text)); }

  void add_notes() {
    const Material so_far = meaning_of(lines_);
    if (material_.multiply_colors != so_far.multiply_colors)
      note(material_.multiply_colors ? "multiply" : "exporter untinted");
    if (material_.texture_alpha == TextureAlpha::cut_out)
      note(fmt::format("alpha_cutoff {}", material_.alpha_cutoff));
    if (material_.texture_alpha == TextureAlpha::ignore) note("ignore_alpha");
    if (!material_.double_sided) note("single_sided");
    if (material_.unlit) note("unlit");

    const std::map<TextureSlot, Texture> written = textures_of(so_far);
    if (written.empty()) return;
    const auto& [slot, first] = *written.begin();
    const TextureMapping own = texture_of(material_, slot).value_or(first).mapping;
    if (sampler_of(own) != sampler_of(first.mapping)) note(sampler_of(own));
    if (own.wrap_u != first.mapping.wrap_u || own.wrap_v != first.mapping.wrap_v)
      warnings_.add("wrap", describe_note(material_, "how its textures wrap"));
    if (own.mag_filter == TextureFilter::nearest)
      warnings_.add("filter", describe_note(material_, "that its texels have sharp edges"));
  }

  const Material& material_;
  FunctionRef<std::string(const Texture&)> name_of_;
  WarningList& warnings_;
  bool is_blenders_;
  /// What the material's own statements say.
  Material stated_;
  Lines lines_;
  std::ptrdiff_t numbers_put_ = 0;
};

std::vector<std::string_view> lost_properties(const Material& m) {
  std::vector<std::string_view> lost;
  const auto has = [&](TextureSlot slot) { return m.maps.contains(slot); };
  const auto add = [&](bool is_lost, std::string_view name) {
    if (is_lost) lost.push_back(name);
  };
  using enum TextureSlot;
  add(has(occlusion), "occlusion maps");
  add(has(metallic_roughness), "unreadable metallic-roughness maps");
  add(has(specular), "specular maps");
  add(has(clearcoat) || has(clearcoat_roughness) || has(clearcoat_normal), "clearcoat maps");
  add(has(anisotropy), "anisotropy maps");
  add(m.sheen_roughness > 0 || max_component(m.sheen_color) > -max_component(-m.sheen_color),
      "sheen colour and roughness");
  add(m.transmission > 0 || m.diffuse_transmission > 0, "transmission");
  add(m.thickness > 0 || m.dispersion > 0, "volume");
  add(m.iridescence > 0, "iridescence");
  add(m.specular_glossiness.has_value(), "specular-glossiness");
  add(!m.extras.empty(), "extras");
  return lost;
}

}  // namespace

bool has_statement_for(TextureSlot slot) {
  return slot == TextureSlot::metallic_roughness ||
         std::ranges::any_of(map_keywords, [&](const auto& row) { return row.first == slot; });
}

std::vector<std::string> format_statements(const Material& material,
                                           FunctionRef<std::string(const Texture&)> name_of,
                                           WarningList& warnings) {
  return StatementFormatter(material, name_of, warnings).format();
}

void warn_of_lost_properties(const std::vector<Material>& materials, WarningList& warnings) {
  std::set<std::string_view> lost;
  for (const Material& material : materials) {
    for (const std::string_view name : lost_properties(material)) lost.insert(name);
  }
  if (!lost.empty())
    warnings.add("lost", fmt::format("OBJ does not keep the materials' {}", fmt::join(lost, ", ")));
}

std::string describe_note(const Material& material, std::string_view what) {
  return fmt::format(
      "OBJ cannot say of the material {} {}, so that is kept in a comment, which only "
      "Trilume reads",
      excerpt(material.name), what);
}

}  // namespace trilume
