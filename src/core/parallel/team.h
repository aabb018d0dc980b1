#pragma once

// A cooperative group of neighbouring threads that share one item. It serves a kernel body with too
// few items to fill a GPU, and much to do for each. On the CPU a team is one thread.

#include "core/backend.h"

namespace trilume {

template <int GpuMembers>
struct Team {
  static_assert(GpuMembers < 32 && 32 % GpuMembers == 0);

  /// Returns the team's size, by which the host multiplies its count of items.
  static int members_on(Device device) { return device.is_cuda() ? GpuMembers : 1; }

#ifdef __CUDA_ARCH__
  static constexpr int members = GpuMembers;
  /// A shuffle: returns the `own` that `member` passed. All members must call it together.
  TRILUME_INLINE static float value_of(int member, float own) {
    const unsigned lanes = ((1U << members) - 1) << (threadIdx.x % 32 / members * members);
    return __shfl_sync(lanes, own, member, members);
  }
#else
  static constexpr int members = 1;
  TRILUME_INLINE static float value_of(int /*member*/, float own) { return own; }
#endif
};

}  // namespace trilume
