#pragma once

// Picks the schedule for a `RayBatch`.

#include "spatial/ray/ray_packet.h"
#include "spatial/ray/ray_tiles.h"
#include "spatial/search_pool.h"

namespace trilume {
namespace detail {

/// Traces rays as packets while they are coherent, and singly otherwise. After each packet that
/// fails, it waits twice as long to try another.
template <class Batch>
void cast_range(const Batch& batch, Index begin, Index end) {
  SearchPool<Batch> pool(batch);
  Index i = begin;
#if TRILUME_HAS_AVX2_PATH
  constexpr Index size = RayBeam::size;
  for (Index pause = size; cpu_has_avx2() && i + size <= end;) {
    if (RayPacket<Batch>(batch).cast(i)) {
      i += size;
      pause = size;
    } else {
      for (const Index next_try = std::min(i + pause, end); i < next_try; ++i) pool.add(i);
      pause = std::min(2 * pause, 32 * size);
    }
  }
#endif
  for (; i < end; ++i) pool.add(i);
  pool.finish();
}

}  // namespace detail

/// The CPU has one schedule, which finds out for itself whether rays are coherent.
template <class Batch>
void cast_tiles(Cpu on, Index count, const Batch& batch) {
  constexpr Index tile = PixelTiles::tile_pixels;
  parallel_for(on.context, divide_up(count, tile), 8, [&](Index begin, Index end) {
    with_best_instructions(
        [&] { detail::cast_range(batch, begin * tile, std::min(end * tile, count)); });
  });
}

/// Casts coherent rays that are numbered by `PixelTiles`. On the GPU, the batch needs
/// TRILUME_TILES.
template <class Batch>
void cast_picture(Context& context, Index count, const Batch& batch) {
  dispatch(context, [&](auto on) { cast_tiles(on, count, batch); });
}

/// Casts rays in any order. On the GPU, the batch needs TRILUME_SEARCH.
template <class Batch>
void cast_rays(Context& context, Index count, const Batch& batch) {
  dispatch(context, [&]<class On>(On on) {
    if constexpr (std::is_same_v<On, Cpu>) {
      cast_tiles(on, count, batch);
    } else {
      search_each(on, count, batch);
    }
  });
}

}  // namespace trilume
