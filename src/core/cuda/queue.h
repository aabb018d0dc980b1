#pragma once

// A context's CUDA stream and memory. Defined only in a build with CUDA.

#include <cstddef>
#include <memory>

#include "trilume/core/view.h"

#include "core/backend.h"
#include "core/memory_pool.h"

namespace trilume {

/// Starts CUDA on the device if need be, and makes a stream that ends with the last owner.
std::shared_ptr<CUstream_st> make_cuda_stream(Device device);

/// Allocates and frees in the order of `stream`. A `limit` of 0 means none.
std::shared_ptr<detail::MemoryPool> make_cuda_pool(Device device, CUstream_st* stream,
                                                   std::size_t limit);

void wait_for_stream(Cuda on);
/// These wait for a stream that is not the context's, and for every stream on the context's device.
void wait_for_stream(Cuda on, CUstream_st* stream);
void wait_for_device(Cuda on);

/// Queues a copy between any two kinds of memory.
void queue_copy(Cuda on, const void* from, void* to, std::size_t bytes);

/// Copies between the host and the GPU, either way, after all queued work, and waits for it.
void copy_across(Cuda on, View<const std::byte> from, View<std::byte> to);
/// Like `copy_across`, for one of many copies, such as a video's frames, which repay pinning memory
/// at a smaller size.
void copy_frame_across(Cuda on, View<const std::byte> from, View<std::byte> to);

}  // namespace trilume
