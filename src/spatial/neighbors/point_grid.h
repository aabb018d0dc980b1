#pragma once

// A spatial hash for fixed-radius neighbour search, whose memory does not depend on how far apart
// the points lie (Teschner et al. 2003, "Optimized Spatial Hashing for Collision Detection of
// Deformable Objects").

#include <cmath>
#include <cstdint>

#include "trilume/core/buffer.h"
#include "trilume/core/vec.h"

#include "core/math/bits.h"
#include "core/span.h"

namespace trilume {

struct alignas(16) GridPoint {
  Vec3f position;
  /// The caller's own index for the point.
  std::uint32_t index;
};

/// One thread's part of a search that several threads divide among them. With nine parts, each gets
/// one row of cells.
struct Share {
  int part = 0;
  int parts = 1;
};

struct PointGridView {
  float cells_per_unit;
  /// The number of buckets, which is a power of two, less one.
  std::uint32_t mask;
  /// The points are sorted by bucket, and keep their input order within each.
  Span<const GridPoint> points;
  Span<const std::uint32_t> bucket_starts;

  TRILUME_INLINE Vec3i cell_of(Vec3f position) const {
    const auto along = [&](float x) {
      constexpr float farthest = 0x1p30f;
      const float cell = std::floor(x * cells_per_unit);
      return static_cast<std::int32_t>(cell > -farthest ? minimum(cell, farthest) : -farthest);
    };
    return {along(position.x), along(position.y), along(position.z)};
  }

  /// Cells along x have consecutive buckets, so that a search reads few places.
  TRILUME_INLINE std::uint32_t bucket_of(Vec3i cell) const {
    const Vec3<std::uint32_t> c = cast<std::uint32_t>(cell);
    return (static_cast<std::uint32_t>(mix_bits(std::uint64_t{c.y} << 32 | c.z)) + c.x) & mask;
  }

  /// Calls `visit(const GridPoint&, float squared_distance)` once for each point closer than
  /// `radius`, in an order that depends only on the points. It is fastest for a radius of a cell.
  template <class Visit>
  TRILUME_INLINE void visit_within(Vec3f center, float radius, const Visit& visit,
                                   Share share = {}) const {
    const Vec3f reach{radius, radius, radius};
    const Vec3i low = cell_of(center - reach);
    const Vec3i high = cell_of(center + reach);
    const std::int32_t across = high.y - low.y + 1;
    const std::int32_t rows = across * (high.z - low.z + 1);
    for (std::int32_t row = share.part; row < rows; row += share.parts) {
      const std::int32_t y = low.y + row % across;
      const std::int32_t z = low.z + row / across;
      std::uint32_t bucket = bucket_of({low.x, y, z});
      for (std::int32_t x = low.x; x <= high.x; ++x, bucket = (bucket + 1) & mask) {
        const std::uint32_t end = bucket_starts[bucket + 1];
        for (std::uint32_t k = bucket_starts[bucket]; k < end; ++k) {
          const GridPoint point = points[k];
          const Vec3f apart = point.position - center;
          const float squared = dot(apart, apart);
          // Other cells may hash to the same bucket, so the point's cell is checked too.
          if (squared < radius * radius && cell_of(point.position) == Vec3i{x, y, z})
            visit(point, squared);
        }
      }
    }
  }
};

class PointGrid {
 public:
  /// It copies the points, and waits for nothing.
  PointGrid(Context& context, View<const GridPoint> points, float cell_side);

  PointGridView view() const { return {cells_per_unit_, mask_, points_, bucket_starts_}; }

 private:
  float cells_per_unit_;
  std::uint32_t mask_;
  Buffer<GridPoint> points_;
  Buffer<std::uint32_t> bucket_starts_;
};

}  // namespace trilume
