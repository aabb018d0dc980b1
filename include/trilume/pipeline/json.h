#pragma once

// Options and results in the JSON form that manifests, camera files and reports share. `Json` is
// one of nlohmann's types, which the caller includes.

#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "trilume/core/box.h"
#include "trilume/core/camera.h"
#include "trilume/core/color.h"
#include "trilume/core/options.h"

namespace trilume {

/// A struct with an option table becomes an object, a choice its name, and an empty optional null.
template <class Json, class T>
Json as_json(const T& value) {
  const auto list = [](const auto&... parts) { return Json::array({as_json<Json>(parts)...}); };
  Json result;
  if constexpr (std::is_same_v<T, Camera>) {
    result = {{"K", value.intrinsics()},
              {"world_to_camera", value.world_to_camera.rows},
              {"eye", as_json<Json>(value.eye())}};
  } else if constexpr (HasOptionTable<T>) {
    for_each_option(value, OptionUse::all, [&](const auto& member, const Option& option) {
      result[option.name] = as_json<Json>(member);
    });
  } else if constexpr (detail::is_instance<T, std::optional>) {
    if (value) result = as_json<Json>(*value);
  } else if constexpr (detail::is_instance<T, std::vector>) {
    result = Json::array();
    for (const auto& item : value) result.push_back(as_json<Json>(item));
  } else if constexpr (detail::is_instance<T, Vec2>) {
    result = list(value.x, value.y);
  } else if constexpr (detail::is_instance<T, Vec3>) {
    result = list(value.x, value.y, value.z);
  } else if constexpr (detail::is_instance<T, Box3>) {
    result = list(value.min, value.max);
  } else if constexpr (std::is_same_v<T, SizeMembers>) {
    result = list(value.width, value.height);
  } else if constexpr (std::is_same_v<T, InstanceColor>) {
    result = list(value.color, value.opacity);
  } else if constexpr (std::is_same_v<T, Matrix4>) {
    result = value.rows;
  } else if constexpr (std::is_enum_v<T>) {
    result = choice_name(value);
  } else if constexpr (std::is_constructible_v<Json, T>) {
    result = value;
  } else {
    throw std::logic_error("a type has no JSON form");
  }
  return result;
}

/// One line of text, in which bytes that are not UTF-8 become U+FFFD.
template <class Json>
std::string json_line(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace trilume
