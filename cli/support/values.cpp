#include "support/values.h"

#include <algorithm>
#include <charconv>
#include <climits>
#include <cmath>
#include <optional>

#include <fmt/format.h>

#include "trilume/core/color.h"

#include "core/text.h"

namespace trilume::cli {
namespace {

std::optional<double> to_number(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double number = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && stop == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace

void refuse(std::string_view text, std::string_view expected) {
  throw UsageError(fmt::format("{} is not {}", excerpt(text), expected));
}

void refuse_if(bool is_wrong, const std::string& cause) {
  if (is_wrong) throw UsageError(cause);
}

bool is_number(std::string_view text) { return to_number(text).has_value(); }

double parse_number(std::string_view text) {
  const std::optional<double> number = to_number(text);
  if (!number) refuse(text, "a number");
  return *number;
}

int parse_integer(std::string_view text) {
  const std::optional<double> number = to_number(text);
  if (!number || *number != std::floor(*number)) refuse(text, "a whole number");
  if (std::fabs(*number) > INT_MAX) refuse(text, "within range");
  return static_cast<int>(*number);
}

Index parse_large_count(std::string_view text) {
  const double number = to_number(text).value_or(-1);
  if (!(number >= 0 && number <= 0x1p53 && number == std::floor(number)))
    refuse(text, "a whole number from 0 to 2^53");
  return static_cast<Index>(number);
}

std::pair<int, int> parse_shard(std::string_view text) {
  const std::size_t slash = text.find('/');
  const int index = slash == std::string_view::npos ? -1 : parse_integer(text.substr(0, slash));
  const int count = index < 0 ? 0 : parse_integer(text.substr(slash + 1));
  if (index < 0 || index >= count) refuse(text, "I/N with I from 0 to N - 1");
  return {index, count};
}

std::uint64_t parse_seed(std::string_view text) {
  std::uint64_t seed = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), seed);
  if (error != std::errc{} || stop != text.end()) refuse(text, "a whole number from 0 to 2^64 - 1");
  return seed;
}

std::vector<std::string_view> split_list(std::string_view text) {
  std::vector<std::string_view> items;
  for (std::size_t start = 0; start <= text.size(); start += items.back().size() + 1)
    items.push_back(text.substr(start, text.find(',', start) - start));
  return items;
}

std::vector<double> parse_numbers(std::string_view text) {
  std::vector<double> numbers;
  if (text.find(',') == std::string_view::npos) {
    for (text = trimmed(text); !text.empty();) numbers.push_back(parse_number(take_word(text)));
  } else {
    for (const std::string_view item : split_list(text)) numbers.push_back(parse_number(item));
  }
  return numbers;
}

Vec3d parse_vector(std::string_view text) {
  const std::vector<double> numbers = parse_numbers(text);
  if (numbers.size() != 3) refuse(text, "three numbers, as in 1,-2,0.5");
  return {numbers[0], numbers[1], numbers[2]};
}

float to_float(double number) { return static_cast<float>(std::clamp(number, -1e30, 1e30)); }

Vec3f to_floats(Vec3d vector) {
  return {to_float(vector.x), to_float(vector.y), to_float(vector.z)};
}

Vec3f parse_color(std::string_view text, std::string_view advice) {
  if (text.find(',') != std::string::npos) return to_floats(parse_vector(text));
  if (const std::optional<Vec3f> color = opaque_color_from_text(text)) return *color;
  refuse(text, "RRGGBB, white, black or R,G,B from 0 to 1" + std::string(advice));
}

Vec2i parse_size(std::string_view text) {
  const std::size_t cross = text.find_first_of("xX");
  if (cross == std::string_view::npos || !is_number(text.substr(0, cross)) ||
      !is_number(text.substr(cross + 1))) {
    refuse(text, "a width and a height, as in 1920x1080");
  }
  return {parse_integer(text.substr(0, cross)), parse_integer(text.substr(cross + 1))};
}

MeshFormat parse_format(std::string_view text) {
  const std::optional<MeshFormat> format =
      format_from_extension(fmt::format("a{}{}", text.starts_with('.') ? "" : ".", text));
  if (!format) refuse(text, "glb, gltf, obj, ply, stl, pcd, pts, csv or xyz");
  return *format;
}

std::size_t find_choice(std::string_view text, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, text);
  if (found != names.end()) return found - names.begin();
  std::string list(names[0]);
  for (std::size_t i = 1; i < names.size(); ++i)
    list.append(i + 1 < names.size() ? ", " : " or ") += names[i];
  refuse(text, list);
}

std::size_t parse_bytes(std::string_view text) {
  std::string amount = lower_case(text);
  const auto drop = [&](char suffix) {
    const bool found = amount.ends_with(suffix);
    if (found) amount.pop_back();
    return found;
  };
  drop('b');
  const double base = drop('i') ? 1024 : 1000;
  const int power = drop('k') ? 1 : drop('m') ? 2 : drop('g') ? 3 : drop('t') ? 4 : 0;
  const double bytes = to_number(amount).value_or(0) * std::pow(base, power);
  if (!(bytes >= 1 && bytes < 1e18)) refuse(text, "an amount of memory, as in 500MB or 2GiB");
  return static_cast<std::size_t>(bytes);
}

std::function<void(const std::string&)> take_path(std::filesystem::path& target) {
  return [&target](const std::string& text) {
    if (text.empty()) throw UsageError("the name is empty");
    target = text;
  };
}

std::string bare_fault(const ArgumentError& error) {
  const std::string cause = error.what();
  const std::size_t colon = cause.find(": ");
  return colon == std::string::npos ? cause : cause.substr(colon + 2);
}

std::string as_flag_fault(const ArgumentError& error) {
  std::string cause = error.what();
  const auto name_end = [&](std::size_t start) {
    return std::min(cause.find_first_not_of("abcdefghijklmnopqrstuvwxyz_", start), cause.size());
  };
  if (const std::size_t colon = cause.find(": "); colon < cause.find(' '))
    cause.erase(0, colon + 2);
  for (const std::string_view verb : {" must ", " cannot ", " has "}) {
    if (cause.compare(name_end(0), verb.size(), verb) == 0)
      cause.insert(name_end(0), "`").insert(0, "`");
  }
  for (std::size_t at = cause.find('`'); at != std::string::npos; at = cause.find('`', at + 1)) {
    const std::size_t end = name_end(at + 1);
    if (cause[end] != '`') continue;
    std::string name = cause.substr(at + 1, end - at - 1);
    std::ranges::replace(name, '_', '-');
    cause.replace(at, end + 1 - at, "--" + name);
  }
  return cause;
}

std::string format_names(const std::vector<std::string>& names) {
  constexpr std::size_t most_names = 8;
  std::string text;
  for (std::size_t i = 0; i < std::min(names.size(), most_names); ++i)
    text += (i == 0 ? "" : ", ") + printable(names[i]);
  return names.size() > most_names ? fmt::format("{}, ... ({} in all)", text, names.size()) : text;
}

}  // namespace trilume::cli
