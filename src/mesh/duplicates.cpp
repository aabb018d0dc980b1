#include "mesh/duplicates.h"

#include <algorithm>

#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "mesh/duplicates_kernels.h"
#include "mesh/index_fields.h"

namespace trilume {
namespace {

Index table_size_for(Index items) { return std::min<Index>(items + items / 2 + 1, UINT32_MAX); }

template <class Claim, class Keys>
Buffer<std::uint32_t> find_firsts(Context& context, Index count, Index table_size, Keys keys) {
  Buffer<std::uint32_t> firsts(context, count);
  Buffer<std::uint32_t> table(context, table_size);
  fill_words(context, table, free_slot);
  for_each(context, count, Claim{keys, table, firsts});
  look_up(context, table, firsts);
  return firsts;
}

template <class Keys, class... Arrays>
Buffer<std::uint32_t> find_firsts_by_position(Context& context, Index count, Index positions,
                                              Arrays... arrays) {
  const Index table_size = table_size_for(count);
  const Keys keys{{static_cast<std::uint64_t>((table_size << 16) / positions)}, arrays...};
  return find_firsts<ClaimSlots<Keys>>(context, count, table_size, keys);
}

}  // namespace

Buffer<std::uint32_t> first_equal_points(Context& context, View<const Vec3f> points) {
  return find_firsts<ClaimSlots<PointKeys>>(context, points.size(), table_size_for(points.size()),
                                            PointKeys{points});
}

Buffer<std::uint32_t> first_equal_corners(Context& context, const Mesh& mesh) {
  const View<const std::int32_t> corners = index_fields(mesh.triangles);
  if (mesh.uv_triangles.empty() && mesh.normal_triangles.empty()) {
    return find_firsts<ClaimPositions>(context, corners.size(), mesh.positions.size(), corners);
  }
  return find_firsts_by_position<CornerKeys>(context, corners.size(), mesh.positions.size(),
                                             corners, index_fields(mesh.uv_triangles),
                                             index_fields(mesh.normal_triangles));
}

Buffer<std::uint32_t> first_equal_sides(Context& context, View<const Vec3i> triangles,
                                        Index positions) {
  return find_firsts_by_position<SideKeys>(context, 3 * triangles.size(), positions, triangles);
}

Buffer<std::uint32_t> first_equal_faces(Context& context, View<const Vec3i> triangles,
                                        Index positions) {
  return find_firsts_by_position<FaceKeys>(context, triangles.size(), positions, triangles);
}

Ranks rank_firsts(Context& context, View<const std::uint32_t> firsts) {
  Ranks ranks{Buffer<std::uint32_t>(context, firsts.size())};
  for_each(context, firsts.size(), FlagFirsts{firsts, ranks.before});
  ranks.count = exclusive_sum(context, ranks.before);
  return ranks;
}

Index count_firsts(Context& context, View<const std::uint32_t> firsts) {
  return reduce(context, firsts.size(), CountFirsts{firsts});
}

}  // namespace trilume
