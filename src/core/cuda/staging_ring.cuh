#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

#include "core/cuda/check.cuh"

namespace trilume {

/// Pinned memory through which several threads copy at once. Each thread has a lane of two slots,
/// and fills one while the other is in flight. Pinning is slow, so a context keeps its ring.
class StagingRing {
 public:
  static constexpr int slots_per_lane = 2;

  /// Returns the context's ring, made anew if it is in use, or has fewer lanes or smaller slots.
  static std::shared_ptr<StagingRing> of(Cuda on, int lanes, std::size_t slot_bytes);

  StagingRing(Device device, int lanes, std::size_t slot_bytes);

  /// Returns the lane's next slot, once that slot's previous copy has ended.
  char* take_slot(int lane);
  /// Queues the upload of the slot just taken.
  void upload(int lane, void* to, std::size_t bytes);

  /// Fills the slot just taken, and waits for it.
  void download(int lane, const void* from, std::size_t bytes);

  /// Makes later work on the context's stream wait for every upload queued so far.
  void order_before(Cuda on);
  /// Waits for every upload.
  void drain() noexcept;

 private:
  using Event = std::shared_ptr<CUevent_st>;
  struct Lane {
    std::array<Event, slots_per_lane> copied;
    int slot = 0;
  };

  char* slot_memory(int lane) const;
  void queue_slot_copy(int lane, void* to, const void* from, std::size_t bytes);

  Device device_;
  std::size_t slot_bytes_;
  std::shared_ptr<char> memory_;
  std::vector<Lane> lanes_;
  /// There are several streams, so that the gap between two copies of one is filled by another's.
  std::vector<std::shared_ptr<CUstream_st>> streams_;
  Event marker_;
};

}  // namespace trilume
