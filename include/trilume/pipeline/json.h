#pragma once

// Options and results in the JSON form that manifests, camera files and reports share. `Json` is one
// of nlohmann's types, which the caller includes.

#include <filesystem>
#include <stdexcept>
#include <type_traits>

#include "trilume/core/box.h"
#include "trilume/core/camera.h"
#include "trilume/core/color.h"
#include "trilume/core/options.h"

namespace trilume {

/// A struct with an option table becomes an object, a choice its name, and an empty optional null.
template <class Json, class T>
Json as_json(const T& value) {
  const auto list = [](const auto&... parts) { return Json::array({as_json<Json>(parts)...}); };
  Json json;
  if constexpr (std::is_same_v<T, Camera>) {
    json = {{"K", value.intrinsics()},
            {"world_to_camera", value.world_to_camera.rows},
            {"eye", as_json<Json>(value.eye())}};
  } else if constexpr (HasOptionTable<T>) {
    for_each_option(value, OptionUse::all, [&](const auto& member, const Option& option) {
      json[option.name] = as_json<Json>(member);
    });
  } else if constexpr (detail::is_instance<T, std::optional>) {
    if (value) json = as_json<Json>(*value);
  } else if constexpr (detail::is_instance<T, std::vector>) {
    json = Json::array();
    for (const auto& item : value) json.push_back(as_json<Json>(item));
  } else if constexpr (detail::is_instance<T, Vec2>) {
    json = list(value.x, value.y);
  } else if constexpr (detail::is_instance<T, Vec3>) {
    json = list(value.x, value.y, value.z);
  } else if constexpr (detail::is_instance<T, Box3>) {
    json = list(value.min, value.max);
  } else if constexpr (std::is_same_v<T, SizeMembers>) {
    json = list(value.width, value.height);
  } else if constexpr (std::is_same_v<T, InstanceColor>) {
    json = list(value.color, value.opacity);
  } else if constexpr (std::is_same_v<T, Matrix4>) {
    json = value.rows;
  } else if constexpr (std::is_enum_v<T>) {
    json = choice_name(value);
  } else if constexpr (std::is_constructible_v<Json, T>) {
    json = value;
  } else {
    throw std::logic_error("a type has no JSON form");
  }
  return json;
}

/// One line of text, in which bytes that are not UTF-8 become U+FFFD.
template <class Json>
std::string json_line(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace trilume
