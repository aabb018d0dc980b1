#pragma once

#include "trilume/core/buffer.h"

#include "core/span.h"
#include "spatial/point/point_array.h"

namespace trilume {

/// A caller's points, in an order that keeps neighbours together.
struct PointBatch {
  PointArray points;
  Index count;
  /// The permutation. It is empty when the points are taken in the caller's order.
  Span<const std::uint32_t> order;

  /// Returns the index in the caller's arrays of the batch's point `i`.
  TRILUME_INLINE Index place(Index i) const { return order.empty() ? i : order[i]; }
};

/// Returns the permutation that sorts the points along a Morton curve, or an empty one where
/// sorting would not pay.
Buffer<std::uint32_t> order_points(Context& context, const PointArray& points, Index count);

}  // namespace trilume
