#pragma once

#include "core/parallel/atomic.h"
#include "core/parallel/kernel.h"
#include "softbody/body_view.h"
#include "spatial/neighbors/point_grid.h"

namespace trilume {
namespace softbody {

/// Finds the length of the longest list in each slice.
struct MeasureSlices {
  Span<const std::uint32_t> sizes;
  Span<std::uint32_t> rows;

  TRILUME_HD void operator()(Index slice) const {
    std::uint32_t most = 0;
    const Index end = minimum((slice + 1) * slice_width, sizes.size());
    for (Index i = slice * slice_width; i < end; ++i) most = maximum(most, sizes[i]);
    rows[slice] = most;
  }
};

struct ListRestPoints {
  Span<const Rest> rest;
  Span<GridPoint> points;

  TRILUME_HD void operator()(Index i) const {
    points[i] = {rest[i].position, static_cast<std::uint32_t>(i)};
  }
};

struct BondFinder {
  PointGridView grid;
  Span<const Rest> rest;
  float reach;
  /// When a body is bonded again, two solid points keep their bond, or their lack of one.
  NeighborListsView old;
  Span<const Field> u;

  TRILUME_INLINE bool is_solid(Index i) const { return !u.empty() && u[i].extra > 0; }

  template <class Take>
  TRILUME_INLINE void find(Index i, const Take& take) const {
    const bool solid = is_solid(i);
    grid.visit_within(rest[i].position, reach, [&](const GridPoint& point, float /*squared*/) {
      if (point.index != i && !(solid && is_solid(point.index))) take(point.index);
    });
    if (!solid) return;
    for (const std::uint32_t j : old.of(i)) {
      if (is_solid(j)) take(j);
    }
  }
};

TRILUME_INLINE Moment find_moment(const BodyView& body, Index i) {
  const float unit = 1 / body.spacing;
  Mat3f sum{};
  Mat3f squares{};
  Vec3f first_moment{};
  body.visit_bonds(i, [&](const Bond& bond) {
    const Vec3f apart = bond.rest * unit;
    const Vec3f weighted = apart * bond.weight;
    sum.add_outer(apart, weighted);
    squares.add_outer(weighted, weighted / body.rest[bond.other].fill);
    first_moment += weighted;
  });
  Moment moment{.stiffness = 3 * hourglass_control * body.elasticity.mu * (unit * unit) /
                             maximum(trace(sum), 0.5f)};
  const Vec3f values = eigensystem(Symmetric::of(sum)).values;
  if (-max_component(-values) < 0.02f * maximum(max_component(values), 1.0f)) return moment;

  const Mat3f inverse = Symmetric::of(cofactors(sum) * (1 / determinant(sum))).full();
  moment.inverse = Symmetric::of(inverse * (unit * unit));
  // `frequency` is the square of the one that this point's stress alone gives, in sound speeds a
  // spacing. The corner of a lattice has 3.4, and the step is stable up to 16 for all points
  // together.
  constexpr float fastest = 8;
  const Vec3f own = inverse * first_moment;
  const float frequency = dot(own, own) + body.rest[i].fill * contract(inverse * squares, inverse);
  moment.stress_weight = minimum(fastest / frequency, 1.0f);
  return moment;
}

struct FindMoments {
  static constexpr Index grain = 256;
  BodyView body;

  TRILUME_HD void operator()(Index i) const { body.moments[i] = find_moment(body, i); }
};

/// Counts the points that have no gradient, and so use springs.
struct CountSprings {
  Span<const Moment> moments;

  TRILUME_HD Index operator()(Index i) const { return moments[i].stress_weight > 0 ? 0 : 1; }
};

/// Breaks the bonds that a `Rule` picks. The rule must say the same at both ends of a bond.
template <class Rule>
struct BreakBonds {
  static constexpr Index grain = 256;
  BodyView body;
  Rule rule;

  TRILUME_INLINE void finish(Index i, bool breaks_any) const {
    if (breaks_any) (*this)(i);
  }

  TRILUME_HD void operator()(Index i) const {
    const NeighborList list = body.bonds.of(i);
    int kept = 0;
    for (int k = 0; k < list.size(); ++k) {
      const std::uint32_t j = list[k];
      if (rule.breaks(body, static_cast<std::uint32_t>(i), j)) continue;
      if (kept < k) list[kept] = j;
      ++kept;
    }
    if (kept == list.size()) return;
    body.bonds.sizes[i] = kept;
    body.moments[i] = find_moment(body, i);
    atomic_add(body.counters->broken_ends, list.size() - kept);
  }
};

/// A bond is marked by pointing it at its own end.
struct Marked {
  TRILUME_INLINE static bool breaks(const BodyView& /*body*/, std::uint32_t i, std::uint32_t j) {
    return i == j;
  }
};

/// The critical stretch criterion of peridynamics (Silling and Askari 2005).
struct Overstretched {
  Span<const Field> u;
  /// (1 + fracture strain)^2 - 1.
  float limit;

  TRILUME_INLINE bool breaks(const BodyView& body, std::uint32_t i, std::uint32_t j) const {
    const Vec3f apart = Rest(body.rest[j]).position - body.rest[i].position;
    const Vec3f du = Field(u[j]).value - u[i].value;
    return fused_dot(du, apart * 2 + du) > limit * fused_dot(apart, apart);
  }
};

/// Picks the bonds that pass through a `Cut`.
struct ThroughDisc {
  Span<const Field> u;
  Vec3f center;
  Vec3f normal;
  float radius;

  TRILUME_INLINE bool breaks(const BodyView& body, std::uint32_t i, std::uint32_t j) const {
    const auto place = [&](std::uint32_t k) { return body.rest[k].position + u[k].value - center; };
    const Vec3f a = place(minimum(i, j));
    const Vec3f b = place(maximum(i, j));
    const float above_a = dot(a, normal);
    const float above_b = dot(b, normal);
    return (above_a > 0) != (above_b > 0) &&
           length(a + (b - a) * (above_a / (above_a - above_b))) <= radius;
  }
};

/// Moves the elastic deformation so far into the plastic state, so that the stress is the same once
/// the displacements are zero.
struct AbsorbDeformation {
  static constexpr Index grain = 256;
  BodyView body;
  Span<Field> u;

  TRILUME_HD void operator()(Index i) const {
    PlasticState& state = body.plastic[i];
    const Mat3f elastic = state.elastic_gradient(body.gradient(i, u));
    const bool is_sound = body.moments[i].stress_weight > 0 &&
                          1 + volume_change(elastic) > RadialReturn::least_volume;
    state.inverse_plastic = is_sound ? elastic : Mat3f{};
  }
};

struct MoveRest {
  Span<Rest> rest;
  Span<Field> u;

  TRILUME_HD void operator()(Index i) const {
    rest[i].position += u[i].value;
    u[i].value = {};
  }
};

// Pieces are found by union-find. Each root is its tree's least point, whatever the schedule.

TRILUME_INLINE std::uint32_t root_of(Span<std::uint32_t> parents, std::uint32_t point) {
  for (std::uint32_t parent = atomic_read(parents[point]); parent != point;) {
    const std::uint32_t above = atomic_read(parents[parent]);
    atomic_min(parents[point], above);
    point = parent;
    parent = above;
  }
  return point;
}

struct JoinBonded {
  static constexpr Index grain = 1024;
  NeighborListsView bonds;
  Span<std::uint32_t> parents;

  TRILUME_HD void operator()(Index i) const {
    auto a = static_cast<std::uint32_t>(i);
    for (std::uint32_t b : bonds.of(i)) {
      if (b > i) break;
      while (true) {
        a = root_of(parents, a);
        b = root_of(parents, b);
        const std::uint32_t later = maximum(a, b);
        if (a == b || atomic_compare_swap(parents[later], later, minimum(a, b)) == later) break;
      }
    }
  }
};

struct PointAtRoots {
  Span<std::uint32_t> parents;

  TRILUME_HD void operator()(Index i) const {
    atomic_min(parents[i], root_of(parents, static_cast<std::uint32_t>(i)));
  }
};

struct NumberPieces {
  Span<const std::uint32_t> roots;
  Span<const std::uint32_t> ranks;
  Span<std::int32_t> pieces;

  TRILUME_HD void operator()(Index i) const {
    pieces[i] = static_cast<std::int32_t>(ranks[roots[i]]);
  }
};

}  // namespace softbody

TRILUME_KERNEL(softbody::MeasureSlices);
TRILUME_KERNEL(softbody::ListRestPoints);
TRILUME_KERNEL(softbody::SizeLists<softbody::BondFinder>);
TRILUME_KERNEL(softbody::WriteLists<softbody::BondFinder>);
TRILUME_KERNEL(softbody::FindMoments);
TRILUME_KERNEL(softbody::BreakBonds<softbody::Marked>);
TRILUME_KERNEL(softbody::BreakBonds<softbody::Overstretched>);
TRILUME_KERNEL(softbody::BreakBonds<softbody::ThroughDisc>);
TRILUME_KERNEL(softbody::AbsorbDeformation);
TRILUME_KERNEL(softbody::MoveRest);
TRILUME_KERNEL(softbody::JoinBonded);
TRILUME_KERNEL(softbody::PointAtRoots);
TRILUME_KERNEL(softbody::NumberPieces);
TRILUME_REDUCTION(softbody::CountSprings);

}  // namespace trilume
