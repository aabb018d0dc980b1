#pragma once

// The checks of materials and surfaces: the ranges of their option tables, and the rules that
// relate several properties. Each returns a clause that starts with a property's name, or empty
// text if nothing is wrong.

#include <string>

#include "trilume/photon/detector.h"

#include "photon/optics/table_checks.h"

namespace trilume::photon {

std::string find_fault(const Component& component);
std::string find_fault(const Material& material);
std::string find_fault(const Dichroic::Row& row);
std::string find_fault(const Surface& surface);

/// The most by which a placement can multiply the `detect` of these surfaces; infinite if they
/// detect nothing.
double max_efficiency(const Assignment& used, const std::map<std::string, Surface>& surfaces);

}  // namespace trilume::photon
