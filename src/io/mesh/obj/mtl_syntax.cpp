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

bool is_texture_keyword(std::string_view keyword) {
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

std::vector<float> stated_numbers(std::string_view words) {
  std::vector<float> numbers;
  while (!words.empty()) {
    const std::optional<double> number = to_number(take_word(words));
    if (!number) return {};
    numbers.push_back(static_cast<float>(std::clamp(*number, -1e30, 1e30)));
  }
  return numbers;
}

std::optional<Vec3f> stated_color(const MtlStatement& statement) {
  const std::vector<float> values = stated_numbers(statement.arguments);
  if (values.size() == 1) return Vec3f{values[0], values[0], values[0]};
  // Some exporters add an alpha, which the `d` statement repeats.
  if (values.size() == 3 || values.size() == 4) return Vec3f{values[0], values[1], values[2]};
  return std::nullopt;
}

std::optional<float> stated_number(const MtlStatement& statement) {
  std::string_view words = statement.arguments;
  if (lower_case(words).starts_with("-halo")) take_word(words);
  const std::vector<float> values = stated_numbers(words);
  return values.empty() ? std::nullopt : std::optional(values[0]);
}

void apply_texture_options(const MtlStatement& statement, Texture& texture) {
  TextureMapping& mapping = texture.mapping;
  for (std::string_view arguments = statement.arguments;;) {
    std::string_view values = take_texture_option(arguments);
    if (values.empty()) return;
    const std::string name = lower_case(take_word(values));
    const std::vector<float> numbers = stated_numbers(values);
    if (name == "-clamp" && lower_case(take_word(values)) == "on")
      mapping.wrap_u = mapping.wrap_v = TextureWrap::clamp;
    if (numbers.empty()) continue;
    if (name == "-bm") texture.strength = numbers[0];
    if (name != "-o" && name != "-s") continue;
    Vec2f& pair = name == "-o" ? mapping.offset : mapping.scale;
    pair = {numbers[0], numbers.size() > 1 ? numbers[1] : pair.y};
  }
}

std::string_view stated_texture(const MtlStatement& statement) {
  if (!is_texture_keyword(statement.keyword)) return {};
  std::string_view name = statement.arguments;
  while (!take_texture_option(name).empty()) {
  }
  return name;
}

}  // namespace trilume
