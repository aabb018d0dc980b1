#include "photon/optics/table_checks.h"

#include <cmath>

#include <fmt/format.h>

#include "trilume/photon/photons.h"

namespace trilume::photon {

const Range range::probability{0, 1, "from 0 to 1"};
const Range range::length{0, INFINITY, "0 mm or more", "mm"};
const Range range::index{1e-3, 1e3, "from 0.001 to 1000"};
const Range range::not_negative{0, 1e30, "finite and not negative"};
// Whatever is below this was given in metres, micrometres or electronvolts.
const Range range::wavelength{10, 1e7, "in nm, from 10 to 1e7", "nm"};
const Range range::delay{0, 1e12, "from 0 to 1e12 ns", "ns"};
const Range range::time{-max_time, max_time, "within 1e15 ns of zero", "ns"};
const Range range::degrees{0, 90, "from 0 to 90 degrees", "degrees"};
const Range range::finite{-1e30, 1e30, "finite"};

std::optional<TableFault> find_fault(const Table& table, const Range& along, const Range& values) {
  const auto& [x, y] = table;
  if (x.size() != y.size())
    return TableFault{-1, fmt::format("has {} points but {} values", x.size(), y.size())};
  for (Index row = 0; row < std::ssize(y); ++row) {
    if (!values.holds(y[row]))
      return TableFault{row, fmt::format("is {}, but must be {}", y[row], values.words)};
    if (y.size() > 1 && !along.holds(x[row]))
      return TableFault{row,
                        fmt::format("has a point at {}, which must be {}", x[row], along.words)};
    if (row > 0 && x[row] < x[row - 1])
      return TableFault{row, fmt::format("is not sorted: {} follows {}", x[row], x[row - 1])};
  }
  // No optical table stays within a quarter turn's worth of radians.
  if (&along == &range::degrees && y.size() > 1 && x.back() < 1.6) {
    return TableFault{std::ssize(y) - 1,
                      fmt::format("ends at {}, which looks like radians; give degrees", x.back())};
  }
  return std::nullopt;
}

std::optional<TableFault> find_cdf_fault(const Table& table, const Range& along) {
  if (auto fault = find_fault(table, along, range::not_negative)) return fault;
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

}  // namespace trilume::photon
