#pragma once

// The second of a force's two passes.

#include <cfloat>

#include "softbody/body_view.h"

namespace trilume::softbody {

/// From a point's bonds. A body without `links` has no damping, springs or liquid.
template <bool links>
TRILUME_INLINE Vec3f bond_force(const BodyView& body, const Motion& motion, Index i) {
  const Message own = body.message(i);
  const Vec3f u = motion.u[i].value;
  const Vec3f v = motion.v[i].value;
  Vec3f sum{};
  body.visit_bonds(i, [&](const Bond& bond) {
    const Message other = body.message(bond.other);
    const Vec3f du = Field(motion.u[bond.other]).value - u;
    sum = fused_add(sum, BodyView::pull(own, other, bond.rest, du), bond.weight);
    if constexpr (links) {
      const Link link = body.link(i, bond, own, other, motion);
      const Vec3f apart = bond.rest + du;
      const float squared = fused_dot(apart, apart);
      // The tension, times the length.
      float tension = link.damper * fused_dot(Field(motion.v[bond.other]).value - v, apart);
      if (link.spring > 0 || squared < link.room * link.room) {
        const float size = std::sqrt(squared);
        tension += size * (link.spring * growth(bond.rest, du, size) +
                           link.repulsion * minimum(size - link.room, 0.0f));
      }
      sum = fused_add(sum, apart, tension / maximum(squared, FLT_MIN));
    }
  });
  return sum;
}

/// The change in that force when the displacements change along `direction` in `dt`. The messages
/// must be those of that change.
TRILUME_INLINE Vec3f bond_force_change(const BodyView& body, const Motion& motion,
                                       Span<const Field> direction, float dt, Index i) {
  const Message own = body.message(i);
  const Vec3f u = motion.u[i].value;
  const Vec3f move = direction[i].value;
  Vec3f sum{};
  body.visit_bonds(i, [&](const Bond& bond) {
    const Message other = body.message(bond.other);
    const Vec3f du = Field(direction[bond.other]).value - move;
    sum = fused_add(sum, BodyView::pull(own, other, bond.rest, du), bond.weight);
    const Link link = body.link(i, bond, own, other, motion);
    if (link.damper == 0 && link.spring == 0 && link.repulsion == 0) return;
    const Vec3f apart = bond.rest + (motion.u[bond.other].value - u);
    const float squared = fused_dot(apart, apart);
    const float stiffness =
        link.damper / dt + link.spring + (squared < link.room * link.room ? link.repulsion : 0);
    sum = fused_add(sum, apart, stiffness * fused_dot(apart, du) / maximum(squared, FLT_MIN));
  });
  return sum;
}

}  // namespace trilume::softbody
