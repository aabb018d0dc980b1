#pragma once

// The GPU's schedule for a `RayBatch` whose rays are numbered by `PixelTiles`. The batch is named
// in a `*_kernels.h` header, by TRILUME_TILES.

#include "spatial/ray/ray_batch.h"

namespace trilume {

template <class Batch>
void cast_tiles(Cuda on, Index count, const Batch& batch);

}  // namespace trilume

#ifdef __CUDACC__
#include "spatial/ray/ray_tiles.cuh"
#define TRILUME_TILES(...) template void cast_tiles(Cuda, Index, const __VA_ARGS__&)
#else
#define TRILUME_TILES(...) static_assert(std::is_trivially_copyable_v<__VA_ARGS__>)
#endif
