#include "io/toml/toml_value.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include "trilume/core/color.h"

#include "core/text.h"
#include "io/file/input_file.h"
#include "io/text/nesting.h"
#include "io/text/whole_text.h"

namespace trilume {

struct TomlValueBuilder {
  std::shared_ptr<const std::filesystem::path> file;

  TomlValue convert(const toml::node& from, const std::string& key, int depth) const {
    TomlValue node;
    node.file_ = file;
    node.line_ = from.source().begin.line;
    node.key_ = key;
    // The scan of the text cannot tell which parts of a header are arrays of tables.
    if (!from.is_value() && depth > max_nesting) refuse_nesting(*file, node.line_);
    if (const toml::table* table = from.as_table()) {
      auto& entries = node.value_.emplace<TomlValue::Keyed>().entries;
      for (const auto& [name, value] : *table)
        entries.push_back(convert(value, std::string(name.str()), depth + 1));
      std::ranges::stable_sort(entries, {}, &TomlValue::line_);
    } else if (const toml::array* array = from.as_array()) {
      auto& items = node.value_.emplace<TomlValue::List>().items;
      items.reserve(array->size());
      // Each item has a copy of the key, so one that no scene could mean is cut short.
      const std::string item_key = key.substr(0, 64);
      for (const toml::node& item : *array) items.push_back(convert(item, item_key, depth + 1));
    } else if (from.is_string()) {
      node.value_ = from.as_string()->get();
    } else if (from.is_integer()) {
      node.value_ = from.as_integer()->get();
    } else if (from.is_floating_point()) {
      node.value_ = from.as_floating_point()->get();
    } else if (from.is_boolean()) {
      node.value_ = from.as_boolean()->get();
    }
    return node;
  }
};

TomlValue TomlValue::read(const HostMemory& memory, const std::filesystem::path& path) {
  constexpr Index most_bytes = 64 << 20;
  const InputFile file = open_text(path);
  if (file.size() > most_bytes)
    throw ParseError(file.name(), 0,
                     "a scene file can have at most 64 MiB; put long tables in CSV files");
  const WholeText whole(memory, file, {.per_byte = 3, .per_word = 256, .per_container = 256});
  const std::string& text = whole.text;
  require_shallow_toml(file.name(), text);
  try {
    const toml::table table = toml::parse(text);
    TomlValue root = TomlValueBuilder{std::make_shared<std::filesystem::path>(file.name())}.convert(
        table, "the scene", 1);
    root.line_ = 0;
    return root;
  } catch (const toml::parse_error& error) {
    throw ParseError(file.name(), error.source().begin.line,
                     "this is not TOML: " + printable(error.description()));
  }
}

bool TomlValue::is_number() const {
  return std::holds_alternative<double>(value_) || std::holds_alternative<std::int64_t>(value_);
}

double TomlValue::number() const {
  if (const auto* exact = std::get_if<std::int64_t>(&value_)) return static_cast<double>(*exact);
  if (!is_number() || std::isnan(std::get<double>(value_))) refuse_as_not("a number");
  return std::get<double>(value_);
}

Index TomlValue::whole(Index least, Index most) const {
  const auto* exact = std::get_if<std::int64_t>(&value_);
  if (exact == nullptr &&
      !(is_number() && std::fabs(number()) <= 0x1p53 && number() == std::rint(number())))
    refuse_as_not("a whole number");
  const Index value = exact != nullptr ? *exact : static_cast<Index>(number());
  if (value < least) refuse_as_not(fmt::format("at least {}", least));
  if (value > most) refuse_as_not(fmt::format("at most {}", most));
  return value;
}

bool TomlValue::flag() const {
  if (!std::holds_alternative<bool>(value_)) refuse_as_not("true or false");
  return std::get<bool>(value_);
}

const std::string& TomlValue::text() const {
  if (!is_text()) refuse_as_not("text in quotes");
  return std::get<std::string>(value_);
}

std::filesystem::path TomlValue::path() const {
  if (text().empty() || text().find('\0') != std::string::npos) refuse_as_not("a file's name");
  std::filesystem::path named = file().parent_path() / text();
  if (named == "-") named = "./-";
  std::error_code error;
  if (!std::filesystem::exists(named, error))
    refuse(fmt::format("{}: there is no file {}", printable(key_), printable(named.native())));
  return named;
}

int TomlValue::choice(const Names& names) const {
  const auto found = std::ranges::find(names, text());
  if (found == names.end())
    refuse(describe_unknown(key_, text(), names) + fmt::format(" (of {})", fmt::join(names, ", ")));
  return static_cast<int>(found - names.begin());
}

const std::vector<TomlValue>& TomlValue::items() const {
  if (!is_list())
    refuse_as_not(is_table() ? fmt::format("a list, as in [[{}]]", printable(key_)) : "a list");
  return std::get<List>(value_).items;
}

std::vector<double> TomlValue::numbers(std::size_t count) const {
  if (!is_list() || (count > 0 && items().size() != count))
    refuse_as_not(count > 0 ? fmt::format("a list of {} numbers", count) : "a list of numbers");
  std::vector<double> values;
  for (const TomlValue& item : items()) {
    if (!std::isfinite(item.number())) item.refuse_as_not("finite");
    values.push_back(item.number());
  }
  return values;
}

Vec3d TomlValue::vector() const {
  const std::vector<double> values = numbers(3);
  return {values[0], values[1], values[2]};
}

Vec3f TomlValue::color() const {
  constexpr std::string_view wanted = "three numbers from 0 to 1, or text such as \"#e07a5f\"";
  if (is_list()) {
    const Vec3d rgb = vector();
    if (max_component(rgb) > 1 || max_component(-rgb) > 0)
      refuse(fmt::format("{} must be {}, not [{}, {}, {}]", key_, wanted, rgb.x, rgb.y, rgb.z));
    return cast<float>(rgb);
  }
  const std::optional<Vec3f> rgb = is_text() ? opaque_color_from_text(text()) : std::nullopt;
  if (!rgb) refuse_as_not(wanted);
  return *rgb;
}

const std::vector<TomlValue>& TomlValue::entries() const {
  if (!is_table()) refuse_as_not("a table of keys");
  return std::get<Keyed>(value_).entries;
}

void TomlValue::allow(const Names& keys) const {
  for (const TomlValue& entry : entries()) {
    if (std::ranges::count(keys, entry.key_) == 0)
      entry.refuse(describe_unknown("key", entry.key_, keys));
  }
}

const TomlValue* TomlValue::find(std::string_view key) const {
  const auto found = std::ranges::find(entries(), key, &TomlValue::key_);
  return found == entries().end() ? nullptr : &*found;
}

const TomlValue& TomlValue::at(std::string_view key) const { return one_of({key}); }

const TomlValue& TomlValue::one_of(const Names& keys) const {
  const TomlValue* chosen = nullptr;
  for (const TomlValue& entry : entries()) {
    if (std::ranges::count(keys, entry.key_) == 0) continue;
    if (chosen != nullptr)
      entry.refuse(fmt::format("give {} or {}, not both", chosen->key_, entry.key_));
    chosen = &entry;
  }
  if (chosen == nullptr)
    refuse(fmt::format("{} needs the key {}", printable(key_), fmt::join(keys, " or ")));
  return *chosen;
}

void TomlValue::take(std::string_view key, double& target) const {
  if (const TomlValue* entry = find(key)) target = entry->number();
}
void TomlValue::take(std::string_view key, int& target) const {
  if (const TomlValue* entry = find(key)) target = static_cast<int>(entry->whole(0, INT32_MAX));
}

void TomlValue::refuse(const std::string& cause) const { throw ParseError(file(), line_, cause); }

void TomlValue::refuse_entry(const std::string& cause) const {
  const TomlValue* entry = find(cause.substr(0, cause.find(' ')));
  (entry != nullptr ? *entry : *this).refuse(cause);
}

void TomlValue::refuse_as_not(std::string_view wanted) const {
  const auto describe = []<class Value>(const Value& value) -> std::string {
    if constexpr (std::is_arithmetic_v<Value>) return fmt::format("{}", value);
    if constexpr (std::is_same_v<Value, std::string>) return "the text " + excerpt(value);
    if constexpr (std::is_same_v<Value, List>)
      return fmt::format("a list of {}", value.items.size());
    return std::is_same_v<Value, Keyed> ? "a table" : "a date or time";
  };
  refuse(
      fmt::format("{} must be {}, not {}", printable(key_), wanted, std::visit(describe, value_)));
}

}  // namespace trilume
