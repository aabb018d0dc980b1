#pragma once

// Cuts triangles into the pieces of "spatial/build/piece.h".

#include "core/parallel/kernel.h"
#include "spatial/build/binary_bvh.h"
#include "spatial/build/piece.h"

namespace trilume {

/// Decides how many pieces a triangle gets. Cutting it into n pieces divides the total area of its
/// boxes, and so its SAH cost, by about n. The best use of memory therefore makes n proportional to
/// the square root of that area.
struct PieceRule {
  Span<const Vec3f> positions;
  Span<const Vec3i> triangles;
  /// The half area of a box that is worth one piece.
  float unit_area;

  TRILUME_INLINE std::uint32_t count(Index i) const {
    const Corners<float> p = corners_of<float>(positions, triangles[i]);
    const float area = half_area(box_of(p));
    // The boxes' total half area tends to this as the pieces become infinitely many.
    const float min_area = dot(absolute(p.area_vector()), {1, 1, 1});
    if (!(area >= 4 * unit_area && area >= 4 * min_area)) return 1;
    const float worthwhile = minimum(std::sqrt(area / unit_area), area / (2 * min_area));
    return static_cast<std::uint32_t>(minimum(worthwhile, float{Piece::max_pieces}));
  }
};

struct SumPieces {
  PieceRule rule;

  TRILUME_HD Index operator()(Index i) const { return rule.count(i); }
};
TRILUME_REDUCTION(SumPieces);

struct CountPieces {
  PieceRule rule;
  Span<std::uint32_t> counts;

  TRILUME_HD void operator()(Index i) const { counts[i] = rule.count(i); }
};
TRILUME_KERNEL(CountPieces);

struct CutPieces {
  static constexpr Index grain = 256;
  PieceRule rule;
  Span<const std::uint32_t> starts;
  Span<TrianglePiece> pieces;
  Span<Box3f> boxes;

  TRILUME_HD void operator()(Index i) const {
    const Corners<float> p = corners_of<float>(rule.positions, rule.triangles[i]);
    const std::uint32_t count = rule.count(i);
    for (std::uint32_t k = 0; k < count; ++k) {
      const Piece piece = Piece::of(p, k, count);
      pieces[starts[i] + k] = {static_cast<std::uint32_t>(i), piece};
      boxes[starts[i] + k] = piece.box(p);
    }
  }
};
TRILUME_KERNEL(CutPieces);

}  // namespace trilume
