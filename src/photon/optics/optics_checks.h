#pragma once

// What may be wrong with a material, a surface or a response. Each fault reads as a clause that
// starts with the property's name.

#include <optional>
#include <string>

#include "trilume/photon/detector.h"

#include "photon/optics/table_checks.h"

namespace trilume::photon {

std::optional<std::string> find_fault(const Material& material);
std::optional<std::string> find_fault(const Surface& surface);
std::optional<std::string> find_fault(const Response& response);
std::optional<std::string> find_fault(std::string_view name, const Distribution& distribution,
                                      const Range& range);

/// The most by which a placement can multiply the `detect` of these surfaces; infinite if they
/// detect nothing.
double max_efficiency(const Assignment& used, const std::map<std::string, Surface>& surfaces);

}  // namespace trilume::photon
