// Threads read the file into the staging ring and upload it, a few windows ahead of the parser.

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

#include "trilume/core/buffer.h"

#include "core/cuda/staging_ring.cuh"
#include "core/math/bits.h"
#include "io/text/text_windows.h"

namespace trilume {
namespace {

/// Smaller chunks make the readers queue for the driver's lock; larger ones take longer to pin than
/// they save in any one file.
constexpr Index chunk_bytes = 2 << 20;
constexpr Index most_readers = 16;

/// What one reader uploads at a time.
struct Chunk {
  std::size_t window;
  /// The offset within the window.
  Index offset;
  Index size;
};

class CudaWindowFeed final : public WindowFeed {
 public:
  CudaWindowFeed(Cuda on, const InputFile& file, const WindowPlan& plan)
      : on_(on), file_(file), plan_(plan), chunks_left_(plan.windows.size()) {
    for (std::size_t w = 0; w < plan.windows.size(); ++w) {
      const Index size = plan.windows[w].size;
      for (Index offset = 0; offset < size; offset += chunk_bytes, ++chunks_left_[w]) {
        chunks_.push_back({w, offset, std::min(chunk_bytes, size - offset)});
      }
    }
    const Index longest = plan.longest();
    const bool reused = std::ssize(plan.windows) > windows_in_flight;
    for (Index i = 0; i < std::min(windows_in_flight, std::ssize(plan.windows)); ++i) {
      texts_.emplace_back(on.context, (reused ? longest : plan.windows[i].size) + window_padding);
    }
    on.context.synchronize();  // other streams may use the memory only once this one has it

    // A reader pays for its pinned slots only if it fills them a few times.
    // Some cores are left to the thread that queues the parsing, and to the driver.
    const Index threads = on.context.threads();
    readers_ = static_cast<int>(
        std::min({divide_up(file.size(), 4 * chunk_bytes), most_readers, threads - threads / 8}));
    constexpr Index slot_step = 1 << 18;
    ring_ = StagingRing::of(on, readers_,
                            divide_up(std::min(chunk_bytes, longest), slot_step) * slot_step);
  }

  ~CudaWindowFeed() override {
    update([&] { stopping_ = true; });
    for (std::thread& thread : threads_) thread.join();
    ring_->drain();
  }

  Span<const char> next() override {
    const CudaScope scope(on_.context.device());
    const std::size_t window = next_window_++;
    if (window == 0) start_readers();
    update([&] { finished_windows_ = window; });
    {
      std::unique_lock lock(mutex_);
      arrived_.wait(lock, [&] { return chunks_left_[window] == 0 || failure_; });
      if (failure_) std::rethrow_exception(failure_);
    }
    ring_->order_before(on_);
    char* text = text_of(window);
    const Index size = plan_.windows[window].size;
    check_cuda(cudaMemsetAsync(text + size, '\n', window_padding, on_.stream()), "uploading");
    return {text, size};
  }

 private:
  char* text_of(std::size_t window) { return texts_[window % texts_.size()].data(); }

  template <class Change>
  void update(const Change& change) {
    {
      const std::scoped_lock lock(mutex_);
      change();
    }
    freed_.notify_all();
  }

  void start_readers() {
    if (readers_ == 1 && plan_.windows.size() == 1) {
      read_chunks(0);
      return;
    }
    for (int lane = 0; lane < readers_; ++lane)
      threads_.emplace_back([=, this] { read_chunks(lane); });
  }

  void read_chunks(int lane) noexcept {
    try {
      const CudaScope scope(on_.context.device());
      for (std::size_t i = next_chunk_++; i < chunks_.size(); i = next_chunk_++) {
        if (!read_chunk(lane, chunks_[i])) return;
      }
    } catch (...) {
      update([&] { failure_ = std::current_exception(); });
      arrived_.notify_one();
    }
  }

  /// Returns false when the feed is stopping.
  bool read_chunk(int lane, const Chunk& chunk) {
    char* slot = ring_->take_slot(lane);
    file_.read(plan_.windows[chunk.window].offset + chunk.offset, {slot, slot + chunk.size});
    std::unique_lock lock(mutex_);
    freed_.wait(lock,
                [&] { return chunk.window < finished_windows_ + texts_.size() || stopping_; });
    if (stopping_) return false;
    lock.unlock();
    ring_->upload(lane, text_of(chunk.window) + chunk.offset, chunk.size);
    lock.lock();
    if (--chunks_left_[chunk.window] == 0) arrived_.notify_one();
    return true;
  }

  Cuda on_;
  const InputFile& file_;
  const WindowPlan& plan_;
  std::vector<Chunk> chunks_;
  std::vector<Buffer<char>> texts_;
  std::shared_ptr<StagingRing> ring_;
  int readers_ = 0;
  std::vector<std::thread> threads_;
  std::atomic<std::size_t> next_chunk_ = 0;
  std::size_t next_window_ = 0;

  std::mutex mutex_;
  std::condition_variable arrived_;
  std::condition_variable freed_;
  /// For each window, the number of chunks whose upload has not been queued.
  std::vector<int> chunks_left_;
  std::size_t finished_windows_ = 0;
  bool stopping_ = false;
  std::exception_ptr failure_;
};

}  // namespace

std::unique_ptr<WindowFeed> make_window_feed(Cuda on, const InputFile& file,
                                             const WindowPlan& plan) {
  return std::make_unique<CudaWindowFeed>(on, file, plan);
}

}  // namespace trilume
