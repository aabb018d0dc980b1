#pragma once

#include "trilume/core/buffer.h"

#include "core/span.h"
#include "spatial/point/point_array.h"

namespace trilume {

/// A caller's points, in an order that keeps neighbours together.
struct PointBatch {
  PointArray points;
  Index count;
  /// Empty when they are taken as they come.
  Span<const std::uint32_t> order;

  /// Where number `i` stands in the caller's arrays.
  TRILUME_INLINE Index place(Index i) const { return order.empty() ? i : order[i]; }
};

/// Sorts along a Morton curve; empty where that would not pay.
Buffer<std::uint32_t> order_points(Context& context, const PointArray& points, Index count);

}  // namespace trilume
