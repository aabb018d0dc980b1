#include <algorithm>

#include "core/context_state.h"
#include "core/cuda/queue.h"
#include "core/cuda/staging_ring.cuh"

namespace trilume {
namespace {

constexpr int max_streams = 4;

std::shared_ptr<CUevent_st> make_event(Device device) {
  cudaEvent_t event = nullptr;
  check_cuda(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "making an event");
  return own_on(device, event, cudaEventDestroy);
}

}  // namespace

std::shared_ptr<StagingRing> StagingRing::of(Cuda on, int lanes, std::size_t slot_bytes) {
  std::shared_ptr<StagingRing>& ring = on.context.state().staging;
  if (ring.use_count() == 1) {
    const int kept_lanes = static_cast<int>(ring->lanes_.size());
    if (kept_lanes >= lanes && ring->slot_bytes_ >= slot_bytes) return ring;
    lanes = std::max(lanes, kept_lanes);
    slot_bytes = std::max(slot_bytes, ring->slot_bytes_);
    ring.reset();
  }
  ring = std::make_shared<StagingRing>(on.context.device(), lanes, slot_bytes);
  return ring;
}

StagingRing::StagingRing(Device device, int lanes, std::size_t slot_bytes)
    : device_(device), slot_bytes_(slot_bytes), lanes_(lanes), marker_(make_event(device)) {
  char* memory = nullptr;
  check_cuda(cudaMallocHost(&memory, slot_bytes * slots_per_lane * lanes), "pinning host memory");
  memory_ = own_on(device, memory, cudaFreeHost);
  for (Lane& lane : lanes_) std::ranges::generate(lane.copied, [&] { return make_event(device); });
  for (int i = 0; i < std::min(lanes, max_streams); ++i)
    streams_.push_back(make_cuda_stream(device));
}

char* StagingRing::slot_memory(int lane) const {
  return memory_.get() + (lane * slots_per_lane + lanes_[lane].slot) * slot_bytes_;
}

char* StagingRing::take_slot(int lane) {
  Lane& state = lanes_[lane];
  state.slot = (state.slot + 1) % slots_per_lane;
  check_cuda(cudaEventSynchronize(state.copied[state.slot].get()), "copying memory");
  return slot_memory(lane);
}

void StagingRing::queue_slot_copy(int lane, void* to, const void* from, std::size_t bytes) {
  cudaStream_t stream = streams_[lane % streams_.size()].get();
  check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), "copying memory");
  check_cuda(cudaEventRecord(lanes_[lane].copied[lanes_[lane].slot].get(), stream),
             "copying memory");
}

void StagingRing::upload(int lane, void* to, std::size_t bytes) {
  queue_slot_copy(lane, to, slot_memory(lane), bytes);
}

void StagingRing::download(int lane, const void* from, std::size_t bytes) {
  queue_slot_copy(lane, slot_memory(lane), from, bytes);
  check_cuda(cudaEventSynchronize(lanes_[lane].copied[lanes_[lane].slot].get()), "copying memory");
}

void StagingRing::order_before(Cuda on) {
  for (const auto& stream : streams_) {
    check_cuda(cudaEventRecord(marker_.get(), stream.get()), "copying memory");
    check_cuda(cudaStreamWaitEvent(on.stream(), marker_.get()), "copying memory");
  }
}

void StagingRing::drain() noexcept {
  for (const auto& stream : streams_)
    clean_up_on(device_, [&] { return cudaStreamSynchronize(stream.get()); });
}

}  // namespace trilume
