#pragma once

// Incoherent rays seldom test the same triangle, but they share nodes. So for them a GPU loads
// triangles as streaming data, to be evicted first, which keeps more nodes in its cache.

#include "spatial/scene_view.h"

namespace trilume {

template <bool incoherent>
TRILUME_INLINE LoadedNode load_node(const WideNode* node) {
#ifdef __CUDA_ARCH__
  if constexpr (incoherent) {
    WideNode held;
    TRILUME_UNROLL
    for (int k = 0; k < static_cast<int>(sizeof(WideNode) / sizeof(uint4)); ++k)
      reinterpret_cast<uint4*>(&held)[k] = __ldg(reinterpret_cast<const uint4*>(node) + k);
    return held;
  }
#endif
  return *node;
}

/// Returns a pointer to a triangle's three corners, either where they are or copied to `storage`.
template <bool incoherent>
TRILUME_INLINE const BvhCorner* load_corners(const BvhCorner* corners,
                                             [[maybe_unused]] BvhCorner* storage) {
#ifdef __CUDA_ARCH__
  if constexpr (incoherent) {
    TRILUME_UNROLL
    for (int k = 0; k < 3; ++k)
      reinterpret_cast<uint4*>(storage)[k] = __ldcs(reinterpret_cast<const uint4*>(corners) + k);
    return storage;
  }
#endif
  return corners;
}

}  // namespace trilume
