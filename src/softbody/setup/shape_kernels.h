#pragma once

// Tests of a body's points against its shape: which bonds cross a gap, and which parts are thin.

#include "core/parallel/atomic.h"
#include "core/parallel/kernel.h"
#include "softbody/body_view.h"

namespace trilume {
namespace softbody {

/// A bond that is near enough to the surface to leave the solid.
struct GapCandidate {
  std::uint32_t point;
  int bond;
};

/// Both ends of a bond give it the same rays, one from each end.
struct CandidateRays {
  Span<GapCandidate> candidates;
  Span<Vec3d> origins;
  Span<Vec3f> directions;
};

/// Counts the bonds that may leave the solid and, unless `listed` is null, lists them in any order.
struct FindGapCandidates {
  static constexpr Index grain = 1024;
  BodyView body;
  Vec3d home;
  CandidateRays rays;
  std::uint32_t* listed;
  Index first;

  TRILUME_HD Index operator()(Index in_batch) const {
    const Index i = first + in_batch;
    if (body.start[i].depth >= support_radius * body.spacing) return 0;
    const NeighborList list = body.bonds.of(i);
    const auto own = static_cast<std::uint32_t>(i);
    Index count = 0;
    for (int k = 0; k < list.size(); ++k) {
      const Start a = body.start[minimum(own, list[k])];
      const Start b = body.start[maximum(own, list[k])];
      const Vec3f apart = b.position - a.position;
      if (a.depth + b.depth > 1.001f * length(apart)) continue;
      ++count;
      if (listed == nullptr) continue;
      const Index place = atomic_add(*listed, 1);
      rays.candidates[place] = {own, k};
      rays.origins[2 * place] = home + cast<double>(a.position);
      rays.origins[2 * place + 1] = home + cast<double>(b.position);
      rays.directions[2 * place] = apart;
      rays.directions[2 * place + 1] = -apart;
    }
    return count;
  }
};

/// Returns whether a bond meets the surface at two places, from the hits of its rays.
TRILUME_INLINE bool crosses_twice(Span<const float> t, Index i) {
  return t[2 * i] + t[2 * i + 1] < 0.999f;
}

struct PlaceBetweenHits {
  CandidateRays rays;
  Span<const float> t;
  Span<Vec3d> places;

  TRILUME_HD void operator()(Index i) const {
    const double along = crosses_twice(t, i) ? (t[2 * i] + (1 - t[2 * i + 1])) / 2 : 0;
    places[i] = rays.origins[2 * i] + cast<double>(rays.directions[2 * i]) * along;
  }
};

struct MarkGaps {
  NeighborListsView bonds;
  Span<const GapCandidate> candidates;
  Span<const float> t;
  Span<const std::uint8_t> inside;

  TRILUME_HD void operator()(Index i) const {
    const GapCandidate candidate = candidates[i];
    if (crosses_twice(t, i) && inside[i] == 0)
      bonds.of(candidate.point)[candidate.bond] = candidate.point;
  }
};

/// A part that is four points thick has a core of two by two by two that lie well below its
/// surface, and the other points are within two bonds of that.
TRILUME_INLINE bool is_deep(const BodyView& body, Index i) {
  const float depth = body.start[i].depth / body.spacing;
  if (depth < 1.3f || depth > 1.7f) return depth > 1.7f;
  bool has_core = false;
  body.visit_bonds(i, [&](const Bond& bond) {
    const bool is_diagonal = -max_component(-absolute(bond.rest)) > 0.5f * body.spacing;
    has_core = has_core || (is_diagonal && body.start[bond.other].depth > 1.3f * body.spacing);
  });
  return has_core;
}

struct FlagNearDeep {
  BodyView body;
  Span<std::uint8_t> flags;

  TRILUME_HD void operator()(Index i) const {
    bool is_near = is_deep(body, i);
    for (const std::uint32_t j : body.bonds.of(i)) is_near = is_near || is_deep(body, j);
    flags[i] = is_near ? 1 : 0;
  }
};

struct CountThin {
  NeighborListsView bonds;
  Span<const std::uint8_t> near_deep;

  TRILUME_HD CountAndFirst operator()(Index i) const {
    for (const std::uint32_t j : bonds.of(i)) {
      if (near_deep[j] != 0) return {};
    }
    return {1, i};
  }
};

}  // namespace softbody

TRILUME_REDUCTION(softbody::FindGapCandidates);
TRILUME_KERNEL(softbody::PlaceBetweenHits);
TRILUME_KERNEL(softbody::MarkGaps);
TRILUME_KERNEL(softbody::FlagNearDeep);
TRILUME_REDUCTION(softbody::CountThin);

}  // namespace trilume
