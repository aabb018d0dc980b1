#pragma once

// What may be wrong with a material, a surface or a response. Each fault reads as a clause that
// starts with the property's name.

#include <optional>
#include <string>

#include "trilume/photon/optics.h"

#include "photon/table_checks.h"

namespace trilume::photon {

std::optional<std::string> find_fault(const Material& material);
std::optional<std::string> find_fault(const Surface& surface);
std::optional<std::string> find_fault(const Response& response);
std::optional<std::string> find_fault(std::string_view name, const Distribution& distribution,
                                      const Range& range);

/// The most by which a placement can multiply a surface's `detect`; infinite if it detects nothing.
double most_efficiency(const Surface& surface);

}  // namespace trilume::photon
