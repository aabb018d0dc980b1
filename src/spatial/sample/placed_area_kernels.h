#pragma once

#include "core/math/mat3.h"
#include "core/parallel/kernel.h"
#include "mesh/corners.h"

namespace trilume {

/// Several linear maps of one mesh. Each takes a triangle's area vector to the stretched triangle's
/// by its cofactor matrix, so they share the work of reading the triangle.
struct StretchGroup {
  static constexpr int most = 16;
  Span<const Vec3f> positions;
  Span<const Vec3i> triangles;
  int count = 0;
  /// The cofactor matrices by row and column. The map's index is last, for vector instructions.
  double cofactors[3][3][most]{};
};

/// Triangles are summed in fixed runs, so that the rounding never depends on the schedule.
struct StretchRun {
  static constexpr Index most_triangles = 4096;
  Index group;
  Index first_triangle;
};

struct SumStretchedAreas {
  static constexpr int block_size = 32;
  static constexpr Index grain = 4;
  Span<const StretchGroup> groups;
  Span<const StretchRun> runs;
  /// Each run has `StretchGroup::most` areas.
  Span<double> areas;

  TRILUME_HD void operator()(Index i) const {
    const StretchGroup& group = groups[runs[i].group];
    const auto& c = group.cofactors;
    const Index first = runs[i].first_triangle;
    const Index end = minimum(first + StretchRun::most_triangles, group.triangles.size());
    double sums[StretchGroup::most]{};
    for (Index t = first; t < end; ++t) {
      const Vec3d n = corners_of<double>(group.positions, group.triangles[t]).area_vector();
      for (int k = 0; k < group.count; ++k) {
        const auto row = [&](int r) { return dot(Vec3d{c[r][0][k], c[r][1][k], c[r][2][k]}, n); };
        sums[k] += length(Vec3d{row(0), row(1), row(2)});
      }
    }
    for (int k = 0; k < StretchGroup::most; ++k) areas[i * StretchGroup::most + k] = sums[k] / 2;
  }
};
TRILUME_KERNEL(SumStretchedAreas);

}  // namespace trilume
