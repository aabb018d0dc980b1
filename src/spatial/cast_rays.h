#pragma once

// Picks the schedule for a `RayBatch`.

#include "spatial/ray_packet.h"
#include "spatial/search_pool.h"

namespace trilume {
namespace detail {

/// Sends rays as packets while that works, and after each failure waits longer to try again.
template <class Batch>
void cast_range(const Batch& batch, Index begin, Index end) {
  SearchPool<Batch> pool(batch);
  Index next_try = end;
#if TRILUME_HAS_AVX2_PATH
  using Packet = RayPacket<Batch>;
  Index pause = Packet::size;
  if (!has_instances<typename Batch::SceneView> && cpu_has_avx2()) next_try = begin;
#endif
  for (Index i = begin; i < end; ++i) {
#if TRILUME_HAS_AVX2_PATH
    if constexpr (!has_instances<typename Batch::SceneView>) {
      if (i == next_try) {
        for (Packet packet(batch); i + Packet::size <= end && packet.cast(i); i += Packet::size)
          pause = Packet::size;
        if (i == end) break;
        next_try = i + pause;
        pause = std::min<Index>(2 * pause, 32 * Packet::size);
      }
    }
#endif
    pool.add(i);
  }
  pool.finish();
}

}  // namespace detail

template <class Batch>
void cast_rays(Cpu on, Index count, const Batch& batch) {
  constexpr Index tile = PixelTiles::tile_pixels;
  parallel_for(on.context, divide_up(count, tile), 8, [&](Index begin, Index end) {
    with_best_instructions(
        [&] { detail::cast_range(batch, begin * tile, std::min(end * tile, count)); });
  });
}

/// For rays numbered by `PixelTiles`. On the GPU, the batch needs TRILUME_KERNEL.
template <class Batch>
void cast_picture(Context& context, Index count, const Batch& batch) {
  dispatch(context, [&]<class On>(On on) {
    if constexpr (std::is_same_v<On, Cpu>) {
      cast_rays(on, count, batch);
    } else {
      for_each(on, count, batch);
    }
  });
}

/// For rays in any order. On the GPU, the batch needs TRILUME_SEARCH.
template <class Batch>
void cast_rays(Context& context, Index count, const Batch& batch) {
  dispatch(context, [&]<class On>(On on) {
    if constexpr (std::is_same_v<On, Cpu>) {
      cast_rays(on, count, batch);
    } else {
      search_each(on, count, batch);
    }
  });
}

}  // namespace trilume
