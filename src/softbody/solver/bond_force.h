#pragma once

// The second of a force's two passes, which sums the points' stresses over bonds. The equations are
// in "softbody/body_view.h".

#include <cfloat>

#include "softbody/body_view.h"

namespace trilume::softbody {

/// Returns the force density from a point's bonds. A body without `axial_forces` has no damping,
/// springs or liquid.
template <bool axial_forces>
TRILUME_INLINE Vec3f bond_force(const BodyView& body, const Motion& motion, Index i) {
  const PointStress own = body.point_stress(i);
  const Vec3f u = motion.u[i].value;
  const Vec3f v = motion.v[i].value;
  Vec3f sum{};
  body.visit_bonds(i, [&](const Bond& bond) {
    const PointStress other = body.point_stress(bond.other);
    const Vec3f du = Field(motion.u[bond.other]).value - u;
    sum = fused_add(sum, BodyView::stress_force(own, other, bond.rest, du), bond.weight);
    if constexpr (axial_forces) {
      const SpringDamper axial = body.spring_damper(i, bond, own, other, motion);
      const Vec3f apart = bond.rest + du;
      const float squared = fused_dot(apart, apart);
      // This is the tension times the bond's length.
      float tension = axial.damper * fused_dot(Field(motion.v[bond.other]).value - v, apart);
      if (axial.spring > 0 || squared < axial.room * axial.room) {
        const float size = std::sqrt(squared);
        tension += size * (axial.spring * elongation(bond.rest, du, size) +
                           axial.repulsion * minimum(size - axial.room, 0.0f));
      }
      sum = fused_add(sum, apart, tension / maximum(squared, FLT_MIN));
    }
  });
  return sum;
}

/// Returns the differential of `bond_force` when the displacements change along `direction` in
/// `dt`. The points' stresses must be those that `FindStressDifferential` gave for that direction.
TRILUME_INLINE Vec3f bond_force_differential(const BodyView& body, const Motion& motion,
                                             Span<const Field> direction, float dt, Index i) {
  const PointStress own = body.point_stress(i);
  const Vec3f u = motion.u[i].value;
  const Vec3f move = direction[i].value;
  Vec3f sum{};
  body.visit_bonds(i, [&](const Bond& bond) {
    const PointStress other = body.point_stress(bond.other);
    const Vec3f du = Field(direction[bond.other]).value - move;
    sum = fused_add(sum, BodyView::stress_force(own, other, bond.rest, du), bond.weight);
    const SpringDamper axial = body.spring_damper(i, bond, own, other, motion);
    if (axial.damper == 0 && axial.spring == 0 && axial.repulsion == 0) return;
    const Vec3f apart = bond.rest + (motion.u[bond.other].value - u);
    const float squared = fused_dot(apart, apart);
    const float stiffness = axial.damper / dt + axial.spring +
                            (squared < axial.room * axial.room ? axial.repulsion : 0);
    sum = fused_add(sum, apart, stiffness * fused_dot(apart, du) / maximum(squared, FLT_MIN));
  });
  return sum;
}

}  // namespace trilume::softbody
