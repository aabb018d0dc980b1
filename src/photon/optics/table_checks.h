#pragma once

// What may be wrong with a table, in a form that a scene file's reader can put a line to.

#include <optional>
#include <string>

#include "trilume/photon/options.h"

namespace trilume::photon {

struct TableFault {
  /// The row, counted from 0, or -1 for the whole table.
  Index row;
  std::string cause;

  /// The fault as a clause about the table of that name.
  std::string describe(std::string_view name) const;
};

/// Checks that x is sorted and within `along`, and that y is within `values`.
std::optional<TableFault> find_fault(const Table& table, const Range& along, const Range& values);
/// Checks a cumulative distribution, whose values must also rise from 0.
std::optional<TableFault> find_cdf_fault(const Table& table, const Range& along);

}  // namespace trilume::photon
