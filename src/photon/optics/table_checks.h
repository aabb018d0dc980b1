#pragma once

// What may be wrong with a table, in a form that a scene file's reader can put a line to.

#include <optional>
#include <string>

#include "trilume/core/portable.h"
#include "trilume/photon/table.h"

namespace trilume::photon {

/// The values that a quantity may take.
struct Range {
  double low;
  double high;
  /// Such as "from 0 to 1".
  const char* words;
  /// Null for a pure number.
  const char* unit = nullptr;

  bool holds(double value) const { return value >= low && value <= high; }
};

namespace range {
extern const Range probability;
/// Infinity included.
extern const Range length;
extern const Range index;
extern const Range not_negative;
extern const Range wavelength;
extern const Range delay;
extern const Range time;
extern const Range degrees;
extern const Range finite;
}  // namespace range

struct TableFault {
  /// Counts from 0; -1 for the whole table.
  Index row;
  std::string cause;
};

/// `along` is the range of x.
std::optional<TableFault> find_fault(const Table& table, const Range& along, const Range& values);
/// The same, and the values must rise from 0.
std::optional<TableFault> find_cdf_fault(const Table& table, const Range& along);

}  // namespace trilume::photon
