#include "video/frame_queue.h"

#include <chrono>

namespace trilume::video {
namespace {

void upload(Context& context, bool with_chroma, FrameQueue::Entry& entry) {
  const FrameLayout& layout = entry.raw.layout;
  const Index size = with_chroma ? layout.bytes() : layout.image_bytes();
  if (entry.uploaded.size() != size) entry.uploaded = {context, size};
  copy(context, {reinterpret_cast<const std::byte*>(entry.raw.bytes.get()), size, Device::cpu()},
       entry.uploaded.view());
}

}  // namespace

FrameQueue::FrameQueue(const Context& context, const VideoOptions& options, Opener open) {
  DecoderSetting setting{options, context.threads(), stop_,
                         [this](const std::string& text) { warnings_.push_back(text); }};
  thread_ = std::thread(&FrameQueue::produce, this, context.device(), std::move(setting),
                        std::move(open));
}

FrameQueue::~FrameQueue() {
  {
    const std::scoped_lock lock(mutex_);
    is_closing_ = true;
  }
  changed_.notify_all();
  stop_.raise();
  thread_.join();
}

FrameQueue::Entry FrameQueue::take(const Context& context, double progress) {
  while (true) {
    context.report_progress("reading frames", progress);
    std::unique_lock lock(mutex_);
    if (!changed_.wait_for(lock, std::chrono::milliseconds(50), [&] { return !ready_.empty(); }))
      continue;
    Entry entry = std::move(ready_.front());
    ready_.pop_front();
    return entry;
  }
}

void FrameQueue::give_back(Entry entry) {
  const std::scoped_lock lock(mutex_);
  spare_.push_back(std::move(entry));
  changed_.notify_all();
}

bool FrameQueue::wait_for_spare(Entry& entry) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return is_closing_ || !spare_.empty(); });
  if (is_closing_) return false;
  entry = std::move(spare_.front());
  spare_.pop_front();
  return true;
}

void FrameQueue::produce(Device device, const DecoderSetting& setting, const Opener& open) {
  std::unique_ptr<FrameDecoder> decoder;
  // Uploads have a context of their own, so that their stream runs beside the consumer's.
  std::optional<Context> uploader;
  for (bool is_end = false; !is_end;) {
    Entry entry;
    if (!wait_for_spare(entry)) return;
    try {
      const bool is_first = !decoder;
      if (is_first) decoder = open(setting);
      if (is_first && !device.is_cpu()) uploader.emplace(ContextOptions{device, setting.threads});
      entry.is_end = !decoder->read(entry.raw);
      if (is_first) entry.info = decoder->info;
      if (uploader && !entry.is_end) upload(*uploader, setting.options.color, entry);
    } catch (...) {
      entry.is_end = true;
      entry.failure = std::current_exception();
    }
    entry.warnings = std::exchange(warnings_, {});
    is_end = entry.is_end;
    const std::scoped_lock lock(mutex_);
    ready_.push_back(std::move(entry));
    changed_.notify_all();
  }
}

}  // namespace trilume::video
