#pragma once

#include "trilume/core/box.h"

#include "core/parallel/kernel.h"
#include "mesh/corners.h"

namespace trilume {

template <class T>
struct BoundPoints {
  static constexpr Index grain = 1 << 15;
  Span<const Vec3<T>> points;

  TRILUME_HD Box3<T> operator()(Index i) const {
    const Vec3<T> point = points[i] + Vec3<T>{};  // -0 becomes 0, so order cannot matter
    return {point, point};
  }
};
TRILUME_REDUCTION(BoundPoints<float>);
TRILUME_REDUCTION(BoundPoints<double>);

struct BoundCorners {
  Span<const Vec3f> positions;
  Span<const Vec3i> triangles;

  TRILUME_HD Box3f operator()(Index i) const {
    return box_of(corners_of<float>(positions, triangles[i]));
  }
};
TRILUME_REDUCTION(BoundCorners);

/// Sums fixed runs of triangles, so that the rounding never depends on the schedule.
struct SumAreas {
  static constexpr Index run = 128;
  static constexpr Index grain = 64;
  Span<const Vec3f> positions;
  Span<const Vec3i> triangles;
  Span<double> sums;

  TRILUME_HD void operator()(Index i) const {
    double sum = 0;
    for (Index t = i * run; t < minimum((i + 1) * run, triangles.size()); ++t) {
      sum += length(corners_of<double>(positions, triangles[t]).area_vector());
    }
    sums[i] = sum / 2;
  }
};
TRILUME_KERNEL(SumAreas);

/// Tests for a closed surface with the exclusive-or of a 128-bit hash of every edge, which needs no
/// edge table. Edges that come in pairs cancel. The chance that unpaired edges cancel too is about
/// 2^-128.
struct CancelEdges {
  struct Value {
    std::uint64_t low = 0;
    std::uint64_t high = 0;
    Index triangles = 0;
  };
  Span<const Vec3f> positions;
  Span<const Vec3i> triangles;

  TRILUME_HD Value operator()(Index i) const {
    const Corners<float> p = corners_of<float>(positions, triangles[i]);
    if (p.a == p.b || p.b == p.c || p.c == p.a) return {};
    return {hash_edges(p, 0x9E3779B97F4A7C15ULL), hash_edges(p, 0xC2B2AE3D27D4EB4FULL), 1};
  }
  TRILUME_HD static Value combine(const Value& a, const Value& b) {
    return {a.low ^ b.low, a.high ^ b.high, a.triangles + b.triangles};
  }

  TRILUME_HD static std::uint64_t hash_edges(const Corners<float>& p, std::uint64_t seed) {
    const std::uint64_t a = hash_key(point_key(p.a), seed);
    const std::uint64_t b = hash_key(point_key(p.b), seed);
    const std::uint64_t c = hash_key(point_key(p.c), seed);
    return mix_bits(a + b) ^ mix_bits(b + c) ^ mix_bits(c + a);
  }
};
TRILUME_REDUCTION(CancelEdges);

}  // namespace trilume
