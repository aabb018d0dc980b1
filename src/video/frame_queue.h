#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "video/frame_decoder.h"

namespace trilume::video {

/// Decodes and uploads frames on a thread of its own, a few ahead of their use.
class FrameQueue {
 public:
  struct Entry {
    RawFrame raw;
    /// The frame's copy on the GPU. It is empty when the reader is on the CPU.
    Buffer<std::byte> uploaded;
    /// Only the first frame's entry has this.
    VideoInfo info;
    std::vector<std::string> warnings;
    /// At the end there is no frame, but there may be warnings or a failure.
    bool is_end = false;
    std::exception_ptr failure;

    std::byte* data() {
      return uploaded.empty() ? reinterpret_cast<std::byte*>(raw.bytes.get()) : uploaded.data();
    }
  };
  using Opener = std::function<std::unique_ptr<FrameDecoder>(const DecoderSetting&)>;

  FrameQueue(const Context& context, const VideoOptions& options, Opener open);
  FrameQueue(const FrameQueue&) = delete;
  FrameQueue& operator=(const FrameQueue&) = delete;
  ~FrameQueue();

  /// Waits for the next entry, and reports `progress` meanwhile so that the wait can be cancelled.
  /// It must not be called after the end.
  Entry take(const Context& context, double progress);
  /// Returns an entry to the queue, which reuses its memory for a later frame.
  void give_back(Entry entry);

 private:
  void produce(Device device, const DecoderSetting& setting, const Opener& open);
  /// Returns false when the queue is closing.
  bool wait_for_spare(Entry& entry);

  StopSignal stop_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Entry> ready_;
  std::deque<Entry> spare_ = std::deque<Entry>(4);
  bool is_closing_ = false;
  /// Only the decoding thread touches these.
  std::vector<std::string> warnings_;
  std::thread thread_;
};

}  // namespace trilume::video
