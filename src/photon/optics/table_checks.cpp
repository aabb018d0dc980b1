#include "photon/optics/table_checks.h"

#include <cmath>

#include <fmt/format.h>

namespace trilume::photon {

std::string TableFault::describe(std::string_view name) const {
  return row < 0 ? fmt::format("{} {}", name, cause)
                 : fmt::format("{}, in row {}, {}", name, row, cause);
}

std::optional<TableFault> find_fault(const Table& table, const Range& along, const Range& values) {
  const auto& [x, y] = table;
  if (x.size() != y.size())
    return TableFault{-1, fmt::format("has {} points but {} values", x.size(), y.size())};
  for (Index row = 0; row < std::ssize(y); ++row) {
    if (!values.contains(y[row]))
      return TableFault{row, fmt::format("is {}, but must be {}", y[row], values.wanted)};
    if (y.size() > 1 && !along.contains(x[row]))
      return TableFault{row,
                        fmt::format("has a point at {}, which must be {}", x[row], along.wanted)};
    if (row > 0 && x[row] < x[row - 1])
      return TableFault{row, fmt::format("is not sorted: {} follows {}", x[row], x[row - 1])};
  }
  // No optical table stays within a quarter turn's worth of radians.
  if (along.unit == "degrees" && y.size() > 1 && x.back() < 1.6) {
    return TableFault{std::ssize(y) - 1,
                      fmt::format("ends at {}, which looks like radians; give degrees", x.back())};
  }
  return std::nullopt;
}

std::optional<TableFault> find_cdf_fault(const Table& table, const Range& along) {
  if (auto fault = find_fault(table, along, quantity::not_negative)) return fault;
  const std::vector<double>& y = table.y;
  if (y.size() < 2) return TableFault{-1, "needs at least two points"};
  if (y[0] != 0) return TableFault{0, fmt::format("starts at {}, but a CDF starts at 0", y[0])};
  for (Index row = 1; row < std::ssize(y); ++row) {
    if (y[row] < y[row - 1])
      return TableFault{row, fmt::format("falls from {} to {}, as no CDF can", y[row - 1], y[row])};
  }
  if (y.back() == 0) return TableFault{-1, "is zero throughout"};
  return std::nullopt;
}

std::string range_fault(const Table& table, const Option& option) {
  const std::string_view name = option.noun.empty() ? option.name : option.noun;
  if (option.is_required && table.empty()) return fmt::format("{} is missing", name);
  std::optional<TableFault> fault = find_fault(table, option.axis.value_or(quantity::wavelength),
                                               option.range.value_or(quantity::finite));
  if (fault && table.y.size() == 1) fault->row = -1;
  return fault ? fault->describe(name) : "";
}

std::string range_fault(const Distribution& distribution, const Option& option) {
  const Range range = option.range.value_or(quantity::finite);
  const bool is_fixed = distribution.x().front() == distribution.x().back();
  for (const double end : {distribution.x().front(), distribution.x().back()}) {
    if (range.contains(end)) continue;
    return fmt::format("{} {} {}, but must be {}{}",
                       option.noun.empty() ? option.name : option.noun, is_fixed ? "is" : "reaches",
                       end, range.wanted,
                       is_fixed ? "" : "; a Gaussian can be cut off at either end");
  }
  return {};
}

}  // namespace trilume::photon
