#pragma once

// Checks on callers' arguments. Bad input throws; bugs of ours use `assert`.

#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "trilume/core/context.h"
#include "trilume/core/error.h"

namespace trilume {

/// Throws ArgumentError unless `condition` holds. Messages read "function: what is wrong".
template <class... Arguments>
void require(bool condition, fmt::format_string<Arguments...> message, Arguments&&... arguments) {
  if (!condition) throw ArgumentError(fmt::format(message, std::forward<Arguments>(arguments)...));
}

/// Checks that a `Buffer` or `View` is on the context's device. An empty one is on every device.
template <class Array>
void require_on_device(const Context& context, const Array& array, std::string_view function,
                       std::string_view argument) {
  if (array.empty() || array.device() == context.device()) return;
  throw ArgumentError(fmt::format("{}: {} is on {}, but the context is on {}", function, argument,
                                  array.device().name(), context.device().name()));
}

/// Checks arrays that go with the `count` rows of the argument called `leader`.
struct RowCheck {
  const Context& context;
  std::string_view function;
  std::string_view leader;
  Index count;

  template <class Array>
  void require_all(const Array& array, std::string_view name) const {
    require_on_device(context, array, function, name);
    require(array.size() == count, "{}: {} has {} rows, but {} has {}", function, name,
            array.size(), leader, count);
  }
  template <class Array>
  void require_all_or_none(const Array& array, std::string_view name) const {
    if (!array.empty()) require_all(array, name);
  }
};

}  // namespace trilume
