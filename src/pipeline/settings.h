#pragma once

#include <cmath>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "trilume/pipeline/json.h"
#include "trilume/pipeline/options.h"

namespace trilume {

using Json = nlohmann::ordered_json;

/// All that shapes the outputs of a batch, as its manifest holds it.
///
/// A setting that is not stored has its released value, which is its default unless its row gives
/// another. So the folders of earlier releases match just when their results would be the same.
class JobSettings {
 public:
  explicit JobSettings(std::string_view command) : stored_{{"command", command}} {}

  /// Adds the rows that a table has for manifests, except those whose `needs` switch is off.
  template <HasOptionTable Options>
  void add(const Options& options, const std::string& prefix = "") {
    const Json defaults = values_of(Options{});
    const Json values = values_of(options);
    for_each_option(options, OptionUse::manifest, [&](const auto&, const Option& option) {
      if (!option.needs.empty() && values[option.needs] == false) return;
      const std::string name = prefix + std::string(option.name);
      released_[name] =
          option.released.empty() ? defaults[option.name] : Json::parse(option.released);
      if (option.is_always_stored || values[option.name] != released_[name])
        stored_[name] = values[option.name];
    });
  }

  /// Stores a setting in a form that its table does not give.
  void set(const std::string& name, Json value) { stored_[name] = std::move(value); }
  /// Drops a row that another setting stands for.
  void erase(const std::string& name) {
    stored_.erase(name);
    released_.erase(name);
  }

  /// Says that these settings come from a file. When it changes, the models are done again.
  void set_file(std::filesystem::path file, std::vector<std::string> names) {
    file_ = std::move(file);
    names_from_file_ = std::move(names);
  }

  /// Says that an earlier release stored this value for a setting, and that its results could be
  /// wrong. The models of such a manifest are done again.
  void supersede(const std::string& name, Json earlier) { superseded_[name] = std::move(earlier); }

  /// Moves these settings to the front, in this order.
  void put_first(std::initializer_list<const char*> names) {
    Json ordered = Json::object();
    for (const char* name : names) {
      if (stored_.contains(name)) ordered[name] = stored_[name];
    }
    ordered.update(stored_);
    stored_ = ordered;
  }

  const Json& stored() const { return stored_; }
  const Json& released() const { return released_; }
  const std::filesystem::path& file() const { return file_; }
  /// Whether a manifest's settings mean the same as these, in any order.
  bool matches(const Json& other) const {
    // Going through text gives both sides a file's numbers, in objects that are sorted by key.
    const auto completed = [&](const Json& settings) {
      Json all = released_;
      all.update(settings);
      return nlohmann::json::parse(json_line(all));
    };
    return other.is_object() && completed(other) == completed(stored_);
  }

  bool matches_but_for_file(Json other) const {
    if (!other.is_object()) return false;
    for (const std::string& name : names_from_file_) {
      other.erase(name);
      if (stored_.contains(name)) other[name] = stored_[name];
    }
    return matches(other);
  }

  bool supersedes(Json other) const {
    for (const auto& [name, earlier] : superseded_.items()) {
      if (other.contains(name) && other[name] == earlier) other[name] = stored_[name];
    }
    return matches(other);
  }

  /// Gives the values of the switches and of the rows for manifests. JSON has no infinity, so that
  /// becomes text.
  template <HasOptionTable Options>
  static Json values_of(const Options& options) {
    Json values;
    for_each_option(options, OptionUse::all, [&]<class T>(const T& member, const Option& option) {
      if (std::is_same_v<T, bool> || (option.uses & OptionUse::manifest) != 0)
        values[option.name] = spell_infinities(as_json<Json>(member));
    });
    return values;
  }

 private:
  static Json spell_infinities(Json value) {
    if (value.is_number_float() && !std::isfinite(value.get<double>()))
      return fmt::to_string(value.get<double>());
    if (!value.is_structured()) return value;
    for (Json& part : value) part = spell_infinities(part);
    return value;
  }

  Json stored_;
  Json released_ = Json::object();
  Json superseded_ = Json::object();
  std::filesystem::path file_;
  std::vector<std::string> names_from_file_;
};

/// The name of the first option that is not at its default, or empty text. If `needs` is given,
/// only the options that need that switch count.
template <HasOptionTable Options>
std::string_view first_changed(const Options& options, std::string_view needs = {}) {
  const Json defaults = JobSettings::values_of(Options{});
  const Json values = JobSettings::values_of(options);
  std::string_view name;
  for_each_option(options, OptionUse::manifest, [&](const auto&, const Option& option) {
    if (name.empty() && option.needs == needs && values[option.name] != defaults[option.name])
      name = option.name;
  });
  return name;
}

/// These take a job whose options have been checked.
JobSettings settings_of(const RenderJob& job);
JobSettings settings_of(const DistanceJob& job);
JobSettings settings_of(const ConvertJob& job);

}  // namespace trilume
