#pragma once

#include <cstdint>

#include "trilume/core/buffer.h"
#include "trilume/core/vec.h"

#include "core/span.h"

namespace trilume {

/// Takes items sorted by their Morton `codes`, and puts those that share a code in the order of a
/// finer curve through their own bounds. One distant outlier makes the grid's cells so large that
/// all other items share one, and a tree over them in their given order would be searched whole.
void order_crowded_cells(Context& context, Span<const Vec3f> points,
                         View<const std::uint64_t> codes, View<std::uint32_t> items);

}  // namespace trilume
