#pragma once

// Finds equal items with a hash table. The answers do not depend on the schedule.

#include <cstdint>

#include "trilume/mesh/mesh.h"

namespace trilume {

/// For each point, the first one of equal value (-0 equals 0).
Buffer<std::uint32_t> first_equal_points(Context& context, View<const Vec3f> points);

/// For each corner of each triangle, the first corner with the same three indices.
Buffer<std::uint32_t> first_equal_corners(Context& context, const Mesh& mesh);

/// For each side of each triangle, the first with the same two indices, and for each triangle, the
/// first with the same three; in any order. Indices are below `positions`, which is not 0.
Buffer<std::uint32_t> first_equal_sides(Context& context, View<const Vec3i> triangles,
                                        Index positions);
Buffer<std::uint32_t> first_equal_faces(Context& context, View<const Vec3i> triangles,
                                        Index positions);

/// Numbers the items that are their own first, in order.
struct Ranks {
  /// How many such items come before each item.
  Buffer<std::uint32_t> before;
  Index count = 0;
};
Ranks rank_firsts(Context& context, View<const std::uint32_t> firsts);

Index count_firsts(Context& context, View<const std::uint32_t> firsts);

}  // namespace trilume
