#pragma once

#include <cstdint>

#include "trilume/mesh/mesh.h"

#include "softbody/state.h"

namespace trilume::softbody {

/// Returns the kind of surface that the body asks for.
std::shared_ptr<const Mesh> make_surface(Context& context, State& state, BodyState& body);

/// Makes the present shape of a body's own mesh its shape at rest. It is called before
/// `bond_again`.
void reset_skin(Context& context, State& state, BodyState& body);

// Surfaces made from a body's points alone, for material that has left its mesh behind.

struct MaterialPoints {
  /// The positions must be finite, and may be as far apart as flying drops are.
  View<const Vec3f> positions;
  /// Each volume is from a quarter of the spacing cubed to about twice it.
  View<const float> volumes;
  /// For a solid, which keeps its edges, points that bonds join have one number. It is empty for a
  /// liquid.
  View<const std::int32_t> pieces;
  float spacing;
};

/// Returns a closed mesh that faces outward, has normals, and encloses about the points' volume.
Mesh rebuilt_surface(Context& context, const MaterialPoints& points);

/// Returns overlapping discs that cover the outside.
Mesh surfel_surface(Context& context, const MaterialPoints& points);

}  // namespace trilume::softbody
