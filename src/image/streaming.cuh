#pragma once

namespace trilume {

/// Stores with the evict-first hint, so that a result does not push its sources out of the cache.
template <class T>
__device__ __forceinline__ void store_streaming(T* place, T value) {
#ifdef __CUDA_ARCH__
  __stcs(place, value);
#else
  *place = value;
#endif
}

}  // namespace trilume
