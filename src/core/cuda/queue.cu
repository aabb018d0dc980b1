#include <cstdint>

#include "core/cuda/check.cuh"
#include "core/cuda/queue.h"

namespace trilume {
namespace {

class CudaPool final : public detail::MemoryPool {
 public:
  CudaPool(Device gpu, cudaStream_t stream, std::size_t limit)
      : MemoryPool(gpu, limit != 0 ? limit : SIZE_MAX), stream_(stream) {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = gpu.index();
    check_cuda(cudaMemPoolCreate(&pool_, &properties), "making a memory pool");
    check_cuda(keep_freed_bytes(UINT64_MAX), "making a memory pool");
  }

  ~CudaPool() override {
    clean_up_on(device(), [&] { return cudaMemPoolDestroy(pool_); });
  }

 private:
  void* try_allocate(std::size_t bytes) override {
    const CudaScope scope(device());
    void* block = nullptr;
    const cudaError_t status = cudaMallocFromPoolAsync(&block, bytes, pool_, stream_);
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      return nullptr;
    }
    check_cuda(status, "allocating memory");
    return block;
  }

  void give_back(void* block, std::size_t /*bytes*/) noexcept override {
    clean_up_on(device(), [&] {
      if (!detached()) return cudaFreeAsync(block, stream_);
      // Some other stream may still be reading the block, and there is no telling which.
      cudaDeviceSynchronize();
      cudaFree(block);
      return cudaMemPoolTrimTo(pool_, 0);
    });
  }

  void trim() noexcept override {
    clean_up_on(device(), [&] {
      cudaStreamSynchronize(stream_);
      return cudaMemPoolTrimTo(pool_, 0);
    });
  }

  cudaError_t keep_freed_bytes(std::uint64_t bytes) {
    return cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &bytes);
  }

  cudaStream_t stream_;
  cudaMemPool_t pool_ = nullptr;
};

}  // namespace

std::shared_ptr<CUstream_st> make_cuda_stream(Device device) {
  const CudaScope scope(device);
  cudaStream_t stream = nullptr;
  check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "starting");
  return own_on(device, stream, cudaStreamDestroy);
}

std::shared_ptr<detail::MemoryPool> make_cuda_pool(Device device, CUstream_st* stream,
                                                   std::size_t limit) {
  const CudaScope scope(device);
  return std::make_shared<CudaPool>(device, stream, limit);
}

void wait_for_stream(Cuda on) { wait_for_stream(on, on.stream()); }

void wait_for_stream(Cuda /*on*/, CUstream_st* stream) {
  check_cuda(cudaStreamSynchronize(stream), "running kernels");
}

void wait_for_device(Cuda /*on*/) { check_cuda(cudaDeviceSynchronize(), "running kernels"); }

void queue_copy(Cuda on, const void* from, void* to, std::size_t bytes) {
  check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, on.stream()), "copying memory");
}

}  // namespace trilume
