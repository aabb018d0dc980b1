#pragma once

// Rays that take unlike paths seldom meet a triangle twice, but share nodes. So for them a GPU
// reads triangles as data to evict first, which keeps more nodes in its cache.

#include "spatial/scene_view.h"

namespace trilume {

template <bool mixed>
TRILUME_INLINE HeldNode hold_node(const WideNode* node) {
#ifdef __CUDA_ARCH__
  if constexpr (mixed) {
    WideNode held;
    TRILUME_UNROLL
    for (int k = 0; k < static_cast<int>(sizeof(WideNode) / sizeof(uint4)); ++k)
      reinterpret_cast<uint4*>(&held)[k] = __ldg(reinterpret_cast<const uint4*>(node) + k);
    return held;
  }
#endif
  return *node;
}

/// Gives a triangle's three corners, in place or in `room`.
template <bool mixed>
TRILUME_INLINE const BvhCorner* hold_corners(const BvhCorner* corners,
                                             [[maybe_unused]] BvhCorner* room) {
#ifdef __CUDA_ARCH__
  if constexpr (mixed) {
    TRILUME_UNROLL
    for (int k = 0; k < 3; ++k)
      reinterpret_cast<uint4*>(room)[k] = __ldcs(reinterpret_cast<const uint4*>(corners) + k);
    return room;
  }
#endif
  return corners;
}

}  // namespace trilume
