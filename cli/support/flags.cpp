#include "support/flags.h"

#include <algorithm>

namespace trilume::cli {

bool GivenFlags::has(std::string_view name) const {
  return std::ranges::any_of(given_, [&](const Entry& entry) { return entry.option.name == name; });
}

std::string GivenFlags::last_that_needs(std::string_view name) const {
  const auto found = std::find_if(given_.rbegin(), given_.rend(),
                                  [&](const Entry& entry) { return entry.option.needs == name; });
  return found == given_.rend() ? "" : found->flag;
}

void GivenFlags::add_switches(std::vector<Flag>& flags, std::optional<bool>& member,
                              Option option) {
  flags.push_back(make_flag(option, false, "", [&member](Text) { member = true; }));
  option.help = "The opposite of {}";
  flags.push_back(make_flag(option, true, flags.back().names, [&member](Text) { member = false; }));
}

Flag GivenFlags::make_flag(const Option& option, bool is_on, Text usual,
                           std::function<void(Text)> take) {
  std::string names(option.flag);
  if (names.empty()) {
    names = fmt::format("--{}{}", is_on ? "no-" : "", option.name);
    std::ranges::replace(names, '_', '-');
  }
  return {names, std::string(option.value), fmt::format(fmt::runtime(option.help), usual),
          [this, option, names, take = std::move(take)](Text text) {
            take(text);
            given_.push_back({option, names});
          }};
}

void check_each_flag(std::span<Flag> flags, const std::function<void()>& check) {
  for (Flag& flag : flags) {
    flag.take = [take = std::move(flag.take), check](Text text) {
      take(text);
      as_usage(check);
    };
  }
}

}  // namespace trilume::cli
