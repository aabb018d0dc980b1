#pragma once

// Mends the orientation of a solid's triangles, which says on which side each material lies.

#include "trilume/photon/detector.h"

namespace trilume::photon {

/// What orienting a solid has found out about it.
struct Orientation {
  /// Whether its mesh was closed and consistent as given. If not, it may or may not be so now.
  bool is_clean = false;
  /// Whether it faces inward as a whole, so that `outside` names what it encloses.
  bool is_inverted = false;
};

/// Reverses the triangles that are flipped against their shell, and the shells that are inside out
/// among others. A solid that has any gets a new mesh, whose triangles keep their numbers. The
/// solid must have been checked.
Orientation orient_solid(Context& context, const std::map<std::string, Material>& materials,
                         Solid& solid);

}  // namespace trilume::photon
