#include <algorithm>
#include <array>
#include <atomic>
#include <thread>

#include <fcntl.h>

#include "trilume/core/buffer.h"

#include "core/cuda/check.cuh"
#include "harness.h"
#include "io/file/file_descriptor.h"
#include "upload_floor.h"

namespace trilume::bench {
namespace {

/// One thread's stream and two pinned slots.
class Uploader {
 public:
  static constexpr Index largest_slot = 4 << 20;

  Uploader() {
    check_cuda(cudaMallocHost(&slots_, 2 * largest_slot), "pinning");
    check_cuda(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "starting");
    for (cudaEvent_t& event : sent_) {
      check_cuda(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "starting");
    }
  }
  Uploader(const Uploader&) = delete;
  Uploader& operator=(const Uploader&) = delete;
  ~Uploader() {
    for (cudaEvent_t event : sent_) cudaEventDestroy(event);
    cudaStreamDestroy(stream_);
    cudaFreeHost(slots_);
  }

  /// Returns whether all went well.
  bool run(int file, View<char> target, Index slot_bytes, std::atomic<Index>& next) {
    if (cudaSetDevice(target.device().index()) != cudaSuccess) return false;
    for (int side = 0;; side = 1 - side) {
      const Index offset = next.fetch_add(slot_bytes);
      if (offset >= target.size()) return cudaStreamSynchronize(stream_) == cudaSuccess;
      const Index bytes = std::min(slot_bytes, target.size() - offset);
      char* slot = slots_ + side * slot_bytes;
      if (cudaEventSynchronize(sent_[side]) != cudaSuccess ||
          pread(file, slot, bytes, offset) != bytes ||
          cudaMemcpyAsync(target.data() + offset, slot, bytes, cudaMemcpyHostToDevice, stream_) !=
              cudaSuccess ||
          cudaEventRecord(sent_[side], stream_) != cudaSuccess) {
        return false;
      }
    }
  }

 private:
  char* slots_ = nullptr;
  cudaStream_t stream_ = nullptr;
  std::array<cudaEvent_t, 2> sent_{};
};

}  // namespace

double upload_floor_ms(Cuda on, const std::filesystem::path& path) {
  const FileDescriptor file(open(path.c_str(), O_RDONLY));
  Buffer<char> target(on.context, static_cast<Index>(std::filesystem::file_size(path)));
  std::vector<Uploader> uploaders(std::min(16, on.context.threads()));
  std::atomic<bool> failed = false;
  double best = INFINITY;
  for (const std::size_t threads : {(uploaders.size() + 1) / 2, uploaders.size()}) {
    for (const Index slot_bytes : {1 << 20, 2 << 20, 4 << 20}) {
      const auto upload = [&] {
        std::atomic<Index> next = 0;
        std::vector<std::jthread> running;
        running.reserve(threads);
        for (std::size_t i = 0; i < threads; ++i) {
          running.emplace_back([&, i] {
            if (!uploaders[i].run(file.get(), target, slot_bytes, next)) failed = true;
          });
        }
      };
      best = std::min(best, median_ms(on.context, upload));
    }
  }
  char last = 0;
  check(!failed && pread(file.get(), &last, 1, target.size() - 1) == 1 &&
            to_host(on.context, target.view().subview(target.size() - 1, 1))[0] == last,
        "the raw upload");
  return best;
}

}  // namespace trilume::bench
