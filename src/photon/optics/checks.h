#pragma once

#include <optional>
#include <string>

#include "trilume/photon/detector.h"
#include "trilume/photon/options.h"

namespace trilume::photon {

// What may be wrong with a table, in a form that a scene file's reader can put a line to.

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

// The checks of materials and surfaces: the ranges of their option tables, and the rules that
// relate several properties. Each returns a clause that starts with a property's name, or empty
// text if nothing is wrong.

std::string find_fault(const Component& component);
std::string find_fault(const Material& material);
std::string find_fault(const Dichroic::Row& row);
std::string find_fault(const Surface& surface);

/// The most by which a placement can multiply the `detect` of these surfaces; infinite if they
/// detect nothing.
double max_efficiency(const Assignment& used, const std::map<std::string, Surface>& surfaces);

}  // namespace trilume::photon
