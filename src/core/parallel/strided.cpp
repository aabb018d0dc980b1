#include "core/parallel/strided.h"

#include "core/parallel/parallel.h"
#include "core/parallel/strided_kernels.h"

namespace trilume {
namespace {

/// Merges axes that are contiguous, because each axis costs a division for every number.
StridedArray with_fewest_axes(const StridedArray& array) {
  StridedArray joined{.data = array.data, .type = array.type};
  for (int axis = 0; axis < array.axes; ++axis) {
    const Index size = array.shape[axis];
    if (size == 1) continue;
    if (joined.axes == 0 || joined.strides[joined.axes - 1] != size * array.strides[axis])
      joined.shape[joined.axes++] = 1;
    joined.shape[joined.axes - 1] *= size;
    joined.strides[joined.axes - 1] = array.strides[axis];
  }
  return joined;
}

}  // namespace

std::optional<Index> pack_numbers(Context& context, const StridedArray& array, NumberType type,
                                  std::byte* packed) {
  Index count = 1;
  for (int axis = 0; axis < array.axes; ++axis) count *= array.shape[axis];
  const Index unfit =
      reduce(context, count, PackNumbers{{}, with_fewest_axes(array), type, packed}).item;
  return unfit < count ? std::optional(unfit) : std::nullopt;
}

}  // namespace trilume
