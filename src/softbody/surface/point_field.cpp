#include "softbody/surface/point_field.h"

#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "core/require.h"
#include "softbody/surface/point_field_kernels.h"

namespace trilume::softbody {
namespace {

/// Each point may request 27 blocks, and requests are counted in 32 bits.
constexpr Index most_points = Index{1} << 27;

Buffer<GridPoint> checked_and_scaled(Context& context, const MaterialPoints& points,
                                     std::string_view function) {
  const Index count = points.positions.size();
  require(points.spacing >= 1e-12f && points.spacing <= 1e12f,
          "{}: the spacing must be from 1e-12 to 1e12, not {}", function, points.spacing);
  require(count <= most_points, "{}: there are {} points, and the limit is {}", function, count,
          most_points);
  require_on_device(context, points.positions, function, "positions");
  const RowCheck rows{context, function, "positions", count};
  rows.require_all(points.volumes, "volumes");
  rows.require_all_or_none(points.pieces, "pieces");
  const Index unfit =
      reduce(context, count, FindUnfitPoint{{}, points.positions, points.volumes}).item;
  if (unfit != FindFirst::none) {
    require(is_finite(read_element(context, points.positions, unfit)),
            "{}: row {} of positions is not finite", function, unfit);
    throw ArgumentError(fmt::format("{}: row {} of volumes must be positive and finite, not {}",
                                    function, unfit, read_element(context, points.volumes, unfit)));
  }
  Buffer<GridPoint> scaled(context, count);
  for_each(context, count, ScaleToSpacings{points.positions, points.spacing, scaled});
  return scaled;
}

}  // namespace

PointField::PointField(Context& context, const MaterialPoints& points, std::string_view function)
    : points_(checked_and_scaled(context, points, function)),
      grid_(context, points_, PointFieldView::reach),
      sources_(context, points_.size()),
      depths_(context, points_.size()) {
  for_each(context, points_.size(),
           WeighFieldPoints{grid_.view(), points_, points.volumes, points.pieces, points.spacing,
                            sources_, depths_});
}

}  // namespace trilume::softbody
