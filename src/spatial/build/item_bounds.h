#pragma once

#include "spatial/build/binary_bvh.h"
#include "spatial/build/bvh.h"

namespace trilume {

/// The base of a reduction over items' boxes.
struct BoundsOfItems {
  using Value = ItemBounds;

  TRILUME_INLINE static Value of(Box3f box) {
    return {box, {box.center(), box.center()}, half_area(box)};
  }
  TRILUME_HD static Value combine(const Value& a, const Value& b) {
    return {merged(a.boxes, b.boxes), merged(a.centers, b.centers),
            maximum(a.largest_area, b.largest_area)};
  }
};

}  // namespace trilume
