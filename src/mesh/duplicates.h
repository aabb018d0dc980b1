#pragma once

// Deduplication with a lock-free, open-addressing hash table. Each slot keeps the lowest index with
// its key, so the answers do not depend on the schedule.

#include <cstdint>

#include "trilume/mesh/mesh.h"

namespace trilume {

/// Returns, for each point, the index of the first point of equal value (-0 equals 0).
Buffer<std::uint32_t> first_equal_points(Context& context, View<const Vec3f> points);

/// Returns a mesh's triangles with each index replaced by that of the first equal position. Those
/// that then repeat a corner become (0, 0, 0).
Buffer<Vec3i> welded_triangles(Context& context, const Mesh& mesh);

/// Returns, for each row of three arrays, the first row with the same numbers. Those of `first` are
/// below `positions`, and each other array may be empty.
Buffer<std::uint32_t> first_equal_keys(Context& context, Index positions,
                                       View<const std::int32_t> first,
                                       View<const std::int32_t> second,
                                       View<const std::int32_t> third);

/// Returns, for each corner of each triangle, the first corner with the same position, uv and
/// normal indices.
Buffer<std::uint32_t> first_equal_corners(Context& context, const Mesh& mesh);

/// These return, for each side of each triangle, the first side with the same two indices, and for
/// each triangle, the first triangle with the same three. The order of the indices does not matter.
/// They are below `positions`, which is not 0.
Buffer<std::uint32_t> first_equal_sides(Context& context, View<const Vec3i> triangles,
                                        Index positions);
Buffer<std::uint32_t> first_equal_faces(Context& context, View<const Vec3i> triangles,
                                        Index positions);

/// Numbers the items that are the first with their key, in order.
struct Ranks {
  /// How many such items come before each item.
  Buffer<std::uint32_t> before;
  Index count = 0;
};
Ranks rank_firsts(Context& context, View<const std::uint32_t> firsts);

Index count_firsts(Context& context, View<const std::uint32_t> firsts);

}  // namespace trilume
