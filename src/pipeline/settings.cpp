#include "pipeline/settings.h"

#include <cmath>

#include <fmt/format.h>

namespace trilume {

void JobSettings::erase(const std::string& name) {
  stored_.erase(name);
  released_.erase(name);
}

void JobSettings::put_first(std::initializer_list<const char*> names) {
  Json ordered = Json::object();
  for (const char* name : names) {
    if (stored_.contains(name)) ordered[name] = stored_[name];
  }
  ordered.update(stored_);
  stored_ = ordered;
}

bool JobSettings::matches(const Json& other) const {
  // Going through text gives both sides a file's numbers, in objects that are sorted by key.
  const auto completed = [&](const Json& settings) {
    Json all = released_;
    all.update(settings);
    return nlohmann::json::parse(json_line(all));
  };
  return other.is_object() && completed(other) == completed(stored_);
}

Json JobSettings::spell_infinities(Json value) {
  if (value.is_number_float() && !std::isfinite(value.get<double>()))
    return fmt::to_string(value.get<double>());
  if (!value.is_structured()) return value;
  for (Json& part : value) part = spell_infinities(part);
  return value;
}

}  // namespace trilume
