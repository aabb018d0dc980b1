#pragma once

#include "trilume/core/box.h"

#include "core/parallel/kernel.h"
#include "softbody/contact/pairs_view.h"

namespace trilume {
namespace softbody {

/// What the host needs to know of a body between blocks of steps, in the body's frame.
struct StepStatistics {
  /// Boxes round its points' displacements, velocities and positions.
  Box3f u, v, places;
  /// The extremes of its bonds' squared stretch, (length / rest length)^2.
  float most_stretch = 1;
  float least_stretch = 1;
  /// The deepest penetration between points that no bond joins, in spacings.
  float overlap = 0;
  std::uint32_t molten = 0;
  /// How many points have a bond that is under a fifth of its rest length.
  std::uint32_t crushed = 0;
  /// The first point whose motion is not finite, or whose bonds are stretched beyond belief.
  std::uint32_t first_diverged = UINT32_MAX;
  Counters counters;
};

struct GatherStatistics {
  static constexpr Index grain = 256;
  static constexpr float largest_stretch = 20;
  BodyView body;
  Motion motion;
  PairsView pairs;
  Index first;

  TRILUME_HD StepStatistics operator()(Index i) const {
    const Field u = motion.u[i];
    const Vec3f v = motion.v[i].value;
    const Vec3f place = body.rest[i].position + u.value;
    StepStatistics stats;
    if (i == 0) stats.counters = *body.counters;
    if (!std::isfinite(dot(u.value, u.value) + dot(v, v))) {
      stats.first_diverged = static_cast<std::uint32_t>(i);
      return stats;
    }
    stats.u = {u.value, u.value};
    stats.v = {v, v};
    stats.places = {place, place};
    stats.molten = u.extra <= 0 ? 1 : 0;
    const float shortest = 0.25f * body.spacing * body.spacing;
    body.visit_bonds(i, [&](const Bond& bond) {
      const Vec3f du = Field(motion.u[bond.other]).value - u.value;
      const float stretch = 1 + fused_dot(du, bond.rest * 2 + du) /
                                    maximum(fused_dot(bond.rest, bond.rest), shortest);
      stats.most_stretch = maximum(stats.most_stretch, stretch);
      stats.least_stretch = minimum(stats.least_stretch, stretch);
    });
    pairs.visit_contacts(first + i, 0, [&](const Contact& contact) {
      const float spacing = pairs.bodies[pairs.traits[contact.other].body].spacing;
      stats.overlap = maximum(stats.overlap, -contact.gap / maximum(spacing, body.spacing));
    });
    stats.crushed = stats.least_stretch < 0.2f * 0.2f ? 1 : 0;
    if (stats.most_stretch > largest_stretch * largest_stretch)
      stats.first_diverged = static_cast<std::uint32_t>(i);
    return stats;
  }

  TRILUME_HD static StepStatistics combine(const StepStatistics& a, const StepStatistics& b) {
    return {merged(a.u, b.u),
            merged(a.v, b.v),
            merged(a.places, b.places),
            maximum(a.most_stretch, b.most_stretch),
            minimum(a.least_stretch, b.least_stretch),
            maximum(a.overlap, b.overlap),
            a.molten + b.molten,
            a.crushed + b.crushed,
            minimum(a.first_diverged, b.first_diverged),
            {minimum(a.counters.first_divergence, b.counters.first_divergence),
             a.counters.broken_ends + b.counters.broken_ends}};
  }
};

/// Subtracts from every point the motion that the body's frame takes over.
struct ShiftFrame {
  Motion motion;
  Vec3f offset;
  Vec3f velocity;

  TRILUME_HD void operator()(Index i) const {
    motion.u[i].value += -offset;
    motion.v[i].value += -velocity;
  }
};

}  // namespace softbody

TRILUME_REDUCTION(softbody::GatherStatistics);
TRILUME_KERNEL(softbody::ShiftFrame);

}  // namespace trilume
