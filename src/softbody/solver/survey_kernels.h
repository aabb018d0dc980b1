#pragma once

#include "trilume/core/box.h"

#include "core/parallel/kernel.h"
#include "softbody/contact/pairs_view.h"

namespace trilume {
namespace softbody {

/// What the host needs to know of a body between blocks of steps, in the body's frame.
struct Survey {
  Box3f u, v, places;
  /// The extremes of its bonds' squared lengths over those at rest.
  float most_stretch = 1;
  float least_stretch = 1;
  /// With points that no bond joins, in spacings.
  float overlap = 0;
  std::uint32_t molten = 0;
  /// Points with a bond under a fifth of its length.
  std::uint32_t crushed = 0;
  /// A point whose motion is not finite, or whose bonds are stretched beyond belief.
  std::uint32_t first_lost = UINT32_MAX;
  Counters counters;
};

struct TakeSurvey {
  using Value = Survey;
  static constexpr Index grain = 256;
  static constexpr float largest_stretch = 20;
  BodyView body;
  Motion motion;
  PairsView pairs;
  Index first;

  TRILUME_HD Value operator()(Index i) const {
    const Field u = motion.u[i];
    const Vec3f v = motion.v[i].value;
    const Vec3f place = body.rest[i].position + u.value;
    Survey survey;
    if (i == 0) survey.counters = *body.counters;
    if (!std::isfinite(dot(u.value, u.value) + dot(v, v))) {
      survey.first_lost = static_cast<std::uint32_t>(i);
      return survey;
    }
    survey.u = {u.value, u.value};
    survey.v = {v, v};
    survey.places = {place, place};
    survey.molten = u.extra <= 0 ? 1 : 0;
    const float shortest = 0.25f * body.spacing * body.spacing;
    body.visit_bonds(i, [&](const Bond& bond) {
      const Vec3f du = Field(motion.u[bond.other]).value - u.value;
      const float stretch = 1 + fused_dot(du, bond.rest * 2 + du) /
                                    maximum(fused_dot(bond.rest, bond.rest), shortest);
      survey.most_stretch = maximum(survey.most_stretch, stretch);
      survey.least_stretch = minimum(survey.least_stretch, stretch);
    });
    pairs.visit_touches(first + i, 0, [&](const Touch& touch) {
      const float spacing = pairs.partners[pairs.traits[touch.other].body].spacing;
      survey.overlap = maximum(survey.overlap, -touch.gap / maximum(spacing, body.spacing));
    });
    survey.crushed = survey.least_stretch < 0.2f * 0.2f ? 1 : 0;
    if (survey.most_stretch > largest_stretch * largest_stretch)
      survey.first_lost = static_cast<std::uint32_t>(i);
    return survey;
  }

  TRILUME_HD static Value combine(const Value& a, const Value& b) {
    return {merged(a.u, b.u),
            merged(a.v, b.v),
            merged(a.places, b.places),
            maximum(a.most_stretch, b.most_stretch),
            minimum(a.least_stretch, b.least_stretch),
            maximum(a.overlap, b.overlap),
            a.molten + b.molten,
            a.crushed + b.crushed,
            minimum(a.first_lost, b.first_lost),
            {minimum(a.counters.first_fault, b.counters.first_fault),
             a.counters.dropped_ends + b.counters.dropped_ends}};
  }
};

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

TRILUME_REDUCTION(softbody::TakeSurvey);
TRILUME_KERNEL(softbody::ShiftFrame);

}  // namespace trilume
