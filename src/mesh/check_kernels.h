#pragma once

#include "core/parallel/atomic.h"
#include "core/parallel/kernel.h"
#include "mesh/corners.h"

namespace trilume {

/// Replaces each corner's index by that of the first position with the same value.
struct WeldCorners {
  Span<const Vec3i> triangles;
  Span<const std::uint32_t> first_positions;
  Span<Vec3i> welded;

  TRILUME_HD void operator()(Index i) const {
    const Vec3i t = triangles[i];
    const Vec3i corners = cast<std::int32_t>(
        Vec3<std::uint32_t>{first_positions[t.x], first_positions[t.y], first_positions[t.z]});
    const bool repeats = corners.x == corners.y || corners.y == corners.z || corners.z == corners.x;
    // Triangles that repeat a corner all become (0, 0, 0), which shares no edge with a proper one.
    welded[i] = repeats ? Vec3i{} : corners;
  }
};
TRILUME_KERNEL(WeldCorners);

/// Returns what a triangle's side (a half-edge) adds to its edge's count. The low 32 bits count one
/// direction, and the high 32 bits the other.
TRILUME_INLINE std::uint64_t side_increment(Vec2i side) {
  return side.x < side.y ? 1 : side.x > side.y ? std::uint64_t{1} << 32 : 0;
}

/// Counts the later sides of each edge, at the index of its first side.
struct CountSides {
  Span<const Vec3i> triangles;
  Span<const std::uint32_t> first_sides;
  Span<const std::uint32_t> first_faces;
  Span<std::uint64_t> side_counts;
  /// The number of those sides whose triangle is not a duplicate of the first side's.
  Span<std::uint32_t> neighbours;

  TRILUME_HD void operator()(Index i) const {
    const std::uint32_t first = first_sides[i];
    if (first == i) return;
    const std::uint64_t increment = side_increment(side_of(triangles, i));
    if (increment == 0) return;
    atomic_add(side_counts[first], increment);
    if (first_faces[i / 3] != first_faces[first / 3]) atomic_add(neighbours[first], 1U);
  }
};
TRILUME_KERNEL(CountSides);

struct CountEdgeFaults {
  struct Value {
    Index open = 0;
    Index flipped = 0;
    Index non_manifold = 0;
  };
  Span<const Vec3i> triangles;
  Span<const std::uint32_t> first_sides;
  Span<const std::uint64_t> side_counts;
  Span<const std::uint32_t> neighbours;

  TRILUME_HD Value operator()(Index i) const {
    if (first_sides[i] != i) return {};
    const std::uint64_t side_count = side_counts[i] + side_increment(side_of(triangles, i));
    const std::uint64_t up = side_count & UINT32_MAX;
    const std::uint64_t down = side_count >> 32;
    const bool open = (up + down) % 2 == 1 || (side_count != 0 && neighbours[i] == 0);
    return {open ? 1 : 0, !open && up != down ? 1 : 0, up + down > 2 ? 1 : 0};
  }
  TRILUME_HD static Value combine(const Value& a, const Value& b) {
    return {a.open + b.open, a.flipped + b.flipped, a.non_manifold + b.non_manifold};
  }
};
TRILUME_REDUCTION(CountEdgeFaults);

/// One component of a triangle's area vector, as products that float64 holds exactly.
class AreaTerms {
 public:
  TRILUME_INLINE AreaTerms(const Corners<double>& p, int u, int v)
      : terms_{p.a[u] * p.b[v],  p.b[u] * p.c[v],  p.c[u] * p.a[v],
               -p.a[v] * p.b[u], -p.b[v] * p.c[u], -p.c[v] * p.a[u]} {}

  /// A floating-point filter: whether the terms' sum is too large to come from rounding.
  TRILUME_INLINE bool sum_is_clearly_nonzero() const {
    double sum = 0;
    double size = 0;
    for (const double term : terms_) {
      sum += term;
      size += std::fabs(term);
    }
    return std::fabs(sum) > 0x1p-50 * size;
  }

  /// Whether the terms sum to exactly zero. Two-Sum grows them into a non-overlapping expansion,
  /// without error (Shewchuk 1997, "Adaptive Precision Floating-Point Arithmetic and Fast Robust
  /// Geometric Predicates").
  TRILUME_INLINE bool sum_is_zero() {
    for (int next = 1; next < count; ++next) {
      for (int part = 0; part < next; ++part) {
        const double sum = terms_[next] + terms_[part];
        const double taken = sum - terms_[next];
        terms_[part] = (terms_[next] - (sum - taken)) + (terms_[part] - taken);
        terms_[next] = sum;
      }
    }
    double size = 0;
    for (const double term : terms_) size += std::fabs(term);
    return size == 0;
  }

 private:
  static constexpr int count = 6;
  double terms_[count];
};

TRILUME_INLINE bool has_no_area(const Corners<double>& p) {
  AreaTerms x(p, 1, 2);
  AreaTerms y(p, 2, 0);
  AreaTerms z(p, 0, 1);
  if (x.sum_is_clearly_nonzero() || y.sum_is_clearly_nonzero() || z.sum_is_clearly_nonzero())
    return false;
  return x.sum_is_zero() && y.sum_is_zero() && z.sum_is_zero();
}

struct CountFaceFaults {
  struct Value {
    Index duplicate = 0;
    Index degenerate = 0;
  };
  Span<const Vec3f> positions;
  Span<const Vec3i> triangles;
  Span<const std::uint32_t> first_faces;

  TRILUME_HD Value operator()(Index i) const {
    const Vec3i triangle = triangles[i];
    if (triangle == Vec3i{}) return {0, 1};
    return {first_faces[i] == i ? 0 : 1,
            has_no_area(corners_of<double>(positions, triangle)) ? 1 : 0};
  }
  TRILUME_HD static Value combine(const Value& a, const Value& b) {
    return {a.duplicate + b.duplicate, a.degenerate + b.degenerate};
  }
};
TRILUME_REDUCTION(CountFaceFaults);

}  // namespace trilume
