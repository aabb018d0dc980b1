#pragma once

// Each kernel fills one array of a merged mesh, for all placements at once.

#include <cstddef>
#include <cstdint>

#include "core/parallel/kernel.h"
#include "mesh/exact_kernels.h"
#include "mesh/surface_frame.h"

namespace trilume {

struct MergedPlacement {
  Affine<double> transform;
  std::int32_t mesh;
  bool mirrors;
};

/// Where the rows of a merged array come from.
struct MergedRows {
  struct Origin {
    Index placement;
    Index row;
  };

  Span<const MergedPlacement> placements;
  /// The first row of each placement, and then the number of rows.
  Span<const Index> starts;

  TRILUME_INLINE Origin origin_of(Index row) const {
    Index low = 0;
    for (Index high = placements.size(); high - low > 1;) {
      const Index middle = (low + high) / 2;
      (starts[middle] <= row ? low : high) = middle;
    }
    return {low, row - starts[low]};
  }
};

/// Exactly one of the two outputs has rows.
struct MergePositions {
  MergedRows rows;
  Span<const FileCoordinates> sources;
  Span<Vec3f> positions;
  Span<Vec3d> coordinates;

  TRILUME_HD void operator()(Index i) const {
    const MergedRows::Origin from = rows.origin_of(i);
    const MergedPlacement& placement = rows.placements[from.placement];
    const FileCoordinates& source = sources[placement.mesh];
    // Without further digits, the float32 number itself is the position.
    const Vec3d local = source.exact.size() == source.positions.size()
                            ? source(from.row)
                            : source.origin + cast<double>(source.positions[from.row]);
    const Vec3d point = placement.transform.point(local);
    if (positions.empty()) {
      coordinates[i] = point;
    } else {
      positions[i] = cast<float>(point);
    }
  }
};
TRILUME_KERNEL(MergePositions);

/// Copies rows of any type. A mesh that lacks the array gives `padding`.
struct MergeBytes {
  MergedRows rows;
  Span<const Span<const std::byte>> sources;
  Index width;
  std::byte padding[16];
  std::byte* output;

  TRILUME_HD void operator()(Index i) const {
    const MergedRows::Origin from = rows.origin_of(i);
    const Span<const std::byte> source = sources[rows.placements[from.placement].mesh];
    for (Index k = 0; k < width; ++k)
      output[i * width + k] = source.empty() ? padding[k] : source[from.row * width + k];
  }
};
TRILUME_KERNEL(MergeBytes);

struct TurnMergedFrames {
  MergedRows rows;
  Span<Vec3f> normals;
  Span<Vec4f> tangents;

  TRILUME_HD void operator()(Index i) const {
    const Affine<double>& transform = rows.placements[rows.origin_of(i).placement].transform;
    normals[i] = moved_normal(transform, normals[i]);
    if (!tangents.empty()) tangents[i] = moved_tangent(transform, tangents[i]);
  }
};
TRILUME_KERNEL(TurnMergedFrames);

/// Merges triangles, segments or points, of `width` indices each. An index that is out of its own
/// mesh's range stays out of range.
struct MergeIndices {
  MergedRows rows;
  Span<const Span<const std::int32_t>> sources;
  /// The starts of the array that the indices refer to.
  Span<const Index> targets;
  int width;
  Span<std::int32_t> output;

  TRILUME_HD void operator()(Index i) const {
    const MergedRows::Origin from = rows.origin_of(i);
    const MergedPlacement& placement = rows.placements[from.placement];
    const Span<const std::int32_t> source = sources[placement.mesh];
    const Index first = targets[from.placement];
    const Index count = targets[from.placement + 1] - first;
    for (int k = 0; k < width; ++k) {
      const int corner = width == 3 && placement.mirrors ? (3 - k) % 3 : k;
      // A point cloud with no list of points shows all of its positions.
      const Index index = !source.empty() ? source[from.row * width + corner]
                          : width == 1    ? from.row
                                          : -1;
      output[i * width + k] = static_cast<std::int32_t>(index < 0       ? index
                                                        : index < count ? first + index
                                                                        : INT32_MAX);
    }
  }
};
TRILUME_KERNEL(MergeIndices);

}  // namespace trilume
