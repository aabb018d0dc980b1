#include "trilume/core/options.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace trilume {
namespace {

std::string describe_range(const Range& range, double number) {
  if (std::isinf(number) && range.most == range::largest && number > 0) return "finite";
  if (!range.wanted.empty()) return std::string(range.wanted);
  if (range.most >= range::largest) return fmt::format("at least {}", range.least);
  if (range.least <= -range::largest) return fmt::format("at most {}", range.most);
  return fmt::format("from {} to {}", range.least, range.most);
}

}  // namespace

std::string detail::number_fault(double number, const Option& option) {
  for (const std::optional<Range>& range : {option.range, option.limits}) {
    if (!range || range->contains(number)) continue;
    // Fifteen digits would show a float's rounding, so a number that is a float is printed as one.
    const bool is_float = std::fabs(number) < 1e7 && static_cast<float>(number) == number;
    return fmt::format(
        "{} must be {}, not {}", option.noun.empty() ? option.name : option.noun,
        describe_range(*range, number),
        is_float ? fmt::to_string(static_cast<float>(number)) : fmt::to_string(number));
  }
  return {};
}

std::string detail::choice_fault(int number, Choices names, const Option& option) {
  if (number >= 0 && number < std::ssize(names)) return {};
  return fmt::format("{} is not one of {}", option.name,
                     fmt::join(names.begin(), names.end(), ", "));
}

}  // namespace trilume
