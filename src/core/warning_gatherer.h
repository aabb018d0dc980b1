#pragma once

#include <string>
#include <type_traits>
#include <unordered_set>

#include "core/context_state.h"
#include "core/warning_list.h"

namespace trilume {

/// Makes each cause give one warning, however many bodies, files or frames have it.
class WarningGatherer {
 public:
  /// Returns `work()`. The context's warnings are held back until that ends or throws, and then
  /// each cause gives one, with a count. A cause that an earlier call has given is dropped.
  template <class Work>
  auto during(const Context& context, const Work& work) {
    WarningList list;
    const auto held_back = [&] {
      const CallbackFilter filter(context.state().on_warning,
                                  [&](const WarningCallback&, const std::string& message) {
                                    if (!given_.contains(cause_of(message))) list.add(message);
                                  });
      return work();
    };
    const auto give = [&] {
      for (std::string& cause : list.causes()) given_.insert(std::move(cause));
      std::exchange(list, {}).give(context);
    };
    try {
      if constexpr (std::is_void_v<decltype(work())>) {
        held_back();
        give();
      } else {
        auto result = held_back();
        give();
        return result;
      }
    } catch (...) {
      give();
      throw;
    }
  }

 private:
  std::unordered_set<std::string> given_;
};

template <class Work>
auto gather_warnings(const Context& context, const Work& work) {
  return WarningGatherer().during(context, work);
}

}  // namespace trilume
