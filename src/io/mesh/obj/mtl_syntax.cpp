#include <algorithm>
#include <array>
#include <charconv>
#include <vector>

#include "core/text.h"
#include "io/mesh/obj/mtl.h"

namespace trilume {
namespace {

/// Reads a finite number, which may have a plus sign or a decimal comma.
std::optional<double> to_number(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  std::string text(word);
  std::ranges::replace(text, ',', '.');
  double value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc{} || stop != end || !std::isfinite(value)) return std::nullopt;
  return value;
}

/// Reads every word as a number clamped to [0, 1]. The result is empty when a word is not a number.
std::vector<float> to_fractions(std::string_view words) {
  std::vector<float> fractions;
  while (!words.empty()) {
    const std::optional<double> number = to_number(take_word(words));
    if (!number) return {};
    fractions.push_back(static_cast<float>(std::clamp(*number, 0.0, 1.0)));
  }
  return fractions;
}

/// Each option of a texture statement takes one word. A few then take more numbers.
constexpr auto texture_options = std::to_array<std::string_view>(
    {"-blendu", "-blendv", "-bm", "-boost", "-cc", "-clamp", "-colorspace", "-imfchan", "-mm", "-o",
     "-s", "-t", "-texres", "-type"});

/// Removes one option from the front of `arguments`, and returns it with its values. The result is
/// empty when there is none.
std::string_view take_texture_option(std::string_view& arguments) {
  const std::string_view all = arguments;
  std::string_view rest = arguments;
  const std::string option = lower_case(take_word(rest));
  if (std::ranges::count(texture_options, option) == 0) return {};
  const bool takes_vector = option == "-o" || option == "-s" || option == "-t";
  const int more_numbers = takes_vector ? 2 : option == "-mm" ? 1 : 0;
  take_word(rest);
  arguments = rest;
  // The last word is the file's name, even when it looks like a number.
  for (int i = 0; i < more_numbers && to_number(take_word(rest)) && !rest.empty(); ++i) {
    arguments = rest;
  }
  return all.substr(0, all.size() - arguments.size());
}

TextureMapping stated_mapping(std::string_view arguments) {
  TextureMapping mapping;
  while (true) {
    std::string_view values = take_texture_option(arguments);
    if (values.empty()) return mapping;
    const std::string name = lower_case(take_word(values));
    if (name == "-clamp" && lower_case(take_word(values)) == "on")
      mapping.wrap_u = mapping.wrap_v = TextureWrap::clamp;
    if (name != "-o" && name != "-s") continue;
    Vec2f& pair = name == "-o" ? mapping.offset : mapping.scale;
    for (float* value : {&pair.x, &pair.y}) {
      *value = static_cast<float>(
          std::clamp(to_number(take_word(values)).value_or(*value), -1e30, 1e30));
    }
  }
}

bool names_texture(std::string_view keyword) {
  if (keyword.starts_with("map_")) return keyword != "map_aat";  // that one is a switch
  return keyword == "bump" || keyword == "decal" || keyword == "disp" || keyword == "norm" ||
         keyword == "refl";
}

}  // namespace

std::string_view name_in(std::string_view text) {
  text = trimmed(text);
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t start = text.size() - rest.size();
    const std::string_view word = take_word(rest);
    const bool in_name = word.size() > 1 && (start == 0 || (word[1] >= '0' && word[1] <= '9'));
    if (word.starts_with('#') && !in_name) return trimmed(text.substr(0, start));
  }
  return text;
}

MtlStatement split_statement(std::string_view statement) {
  std::string keyword = lower_case(take_word(statement));
  return {std::move(keyword), statement};
}

std::optional<Vec3f> stated_color(const MtlStatement& statement) {
  const std::vector<float> values = to_fractions(statement.arguments);
  if (values.size() == 1) return Vec3f{values[0], values[0], values[0]};
  // Some exporters add an alpha, which the `d` statement repeats.
  if (values.size() == 3 || values.size() == 4) return Vec3f{values[0], values[1], values[2]};
  return std::nullopt;
}

std::optional<float> stated_opacity(const MtlStatement& statement) {
  std::string_view words = statement.arguments;
  if (lower_case(words).starts_with("-halo")) take_word(words);
  const std::vector<float> values = to_fractions(words);
  if (values.empty()) return std::nullopt;
  return statement.keyword == "tr" ? 1 - values[0] : values[0];
}

void apply_statements(Material& material) {
  // Exporters disagree on which way `Tr` runs, so `d` wins where a material has both.
  std::optional<float> from_d;
  for (const std::string& text : material.statements) {
    const MtlStatement statement = split_statement(text);
    if (statement.keyword == "kd") {
      material.color = stated_color(statement).value_or(material.color);
    } else if (statement.keyword == "map_kd") {
      material.texture_mapping = stated_mapping(statement.arguments);
    } else if (statement.keyword == "tr") {
      material.opacity = stated_opacity(statement).value_or(material.opacity);
    } else if (statement.keyword == "d") {
      if (const std::optional<float> opacity = stated_opacity(statement)) from_d = opacity;
    }
  }
  material.opacity = from_d.value_or(material.opacity);
}

std::string_view stated_texture(const MtlStatement& statement) {
  if (!names_texture(statement.keyword)) return {};
  std::string_view name = statement.arguments;
  while (!take_texture_option(name).empty()) {
  }
  return name;
}

}  // namespace trilume
