// The driver copies ordinary host memory with one thread, at a fraction of the bus's speed. Large
// arrays go through the staging ring on all threads instead. A few bytes come back sooner when a
// kernel writes them to the host.

#include <algorithm>
#include <atomic>
#include <cstring>

#include "core/context_state.h"
#include "core/cuda/early_launch.cuh"
#include "core/cuda/queue.h"
#include "core/cuda/staging_ring.cuh"

namespace trilume {
namespace {

constexpr Index max_lanes = 16;
/// A lane must copy this much to repay the cost of pinning its slots.
constexpr Index min_bytes_per_lane = 8 << 20;
/// This is enough for a count. Larger structs may have padding, which compute-sanitizer would
/// report as uninitialised.
constexpr int mailbox_bytes = 8;

bool is_pinned(const void* pointer) {
  cudaPointerAttributes attributes{};
  check_cuda(cudaPointerGetAttributes(&attributes, pointer), "copying memory");
  return attributes.type != cudaMemoryTypeUnregistered;
}

void copy_through_ring(Cuda on, int lanes, Index chunk_bytes, View<const std::byte> from,
                       View<std::byte> to) {
  const std::shared_ptr<StagingRing> ring = StagingRing::of(on, lanes, chunk_bytes);
  std::atomic<Index> next = 0;
  const auto run_lane = [&](int lane) {
    const CudaScope scope(on.context.device());
    for (Index at = next.fetch_add(chunk_bytes); at < from.size();
         at = next.fetch_add(chunk_bytes)) {
      const Index bytes = std::min(chunk_bytes, from.size() - at);
      char* slot = ring->take_slot(lane);
      if (from.device().is_cpu()) {
        std::memcpy(slot, from.data() + at, bytes);
        ring->upload(lane, to.data() + at, bytes);
      } else {
        ring->download(lane, from.data() + at, bytes);
        std::memcpy(to.data() + at, slot, bytes);
      }
    }
  };
  wait_for_stream(on);
  parallel_for(on.context, lanes, 1,
               [&](Index first, Index) { run_lane(static_cast<int>(first)); });
  ring->order_before(on);
}

void copy_in_lanes(Cuda on, Index lanes, Index chunk_bytes, View<const std::byte> from,
                   View<std::byte> to) {
  lanes = std::min({lanes, max_lanes, Index{on.context.threads()}});
  if (lanes < 2 || is_pinned(from.device().is_cpu() ? from.data() : to.data())) {
    queue_copy(on, from.data(), to.data(), from.size_bytes());
  } else {
    copy_through_ring(on, static_cast<int>(lanes), chunk_bytes, from, to);
  }
  wait_for_stream(on);
}

__global__ void post_kernel(const std::byte* from, std::byte* mailbox) {
  await_predecessor();
  mailbox[threadIdx.x] = from[threadIdx.x];
}

void copy_through_mailbox(Cuda on, View<const std::byte> from, View<std::byte> to) {
  std::shared_ptr<std::byte>& mailbox = on.context.state().mailbox;
  if (!mailbox) {
    std::byte* memory = nullptr;
    check_cuda(cudaMallocHost(&memory, mailbox_bytes), "pinning host memory");
    mailbox = own_on(on.context.device(), memory, cudaFreeHost);
  }
  launch_early(on, post_kernel, 1, static_cast<int>(from.size()), from.data(), mailbox.get());
  wait_for_stream(on);
  std::memcpy(to.data(), mailbox.get(), from.size_bytes());
}

}  // namespace

void copy_across(Cuda on, View<const std::byte> from, View<std::byte> to) {
  if (from.device() == on.context.device() && !from.empty() && from.size() <= mailbox_bytes)
    return copy_through_mailbox(on, from, to);
  copy_in_lanes(on, from.size() / min_bytes_per_lane, 1 << 20, from, to);
}

void copy_frame_across(Cuda on, View<const std::byte> from, View<std::byte> to) {
  const Index chunk_bytes = from.size() < (4 << 20) ? 256 << 10 : 512 << 10;
  copy_in_lanes(on, std::min<Index>(from.size() / chunk_bytes, 8), chunk_bytes, from, to);
}

}  // namespace trilume
