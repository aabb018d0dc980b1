#include "trilume/video/video_reader.h"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "trilume/image/filter.h"
#include "trilume/video/options.h"

#include "core/require.h"
#include "core/text.h"
#include "image/scratch_image.h"
#include "io/image/image_reader.h"
#include "io/table/npy.h"
#include "video/frame_decoder.h"
#include "video/yuv.h"

namespace trilume {

namespace fs = std::filesystem;
using namespace video;

namespace {

/// Chooses the decoder by the file's first bytes.
std::unique_ptr<FrameDecoder> open_decoder(const std::vector<fs::path>& files,
                                           const DecoderSetting& setting) {
  if (files.size() > 1) return open_pictures(files, setting);
  const fs::path& path = files[0];
  ByteStream stream(path, setting.stop);
  // A live stream may pause after a few bytes, but not within a RIFF header.
  const std::string_view start = stream.peek(!stream.is_pipe()          ? 4096
                                             : stream.peek(4) == "RIFF" ? picture_signature_bytes
                                                                        : y4m_magic.size());
  if (start.empty()) throw ParseError(stream.name(), 0, "the file is empty");
  if (start.starts_with(y4m_magic)) return open_y4m(std::move(stream), setting);
  if (start.starts_with(npy_magic) || is_tiff(start) || is_animated_webp(start))
    return open_stack(path, std::move(stream), setting);
  const std::string extension = lower_case(path.extension().native());
  const bool is_animated =
      is_png(start) && start.find(std::string_view("\0\0\0\bacTL", 8)) < start.find("IDAT");
  const bool may_move =
      stream.is_pipe() || is_animated || extension == ".mjpg" || extension == ".mjpeg";
  if (is_picture(start) && !may_move) return open_pictures(files, setting);
  return open_with_ffmpeg(std::move(stream), setting);
}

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

  /// The files must outlive the queue.
  FrameQueue(const Context& context, const std::vector<fs::path>& files,
             const VideoOptions& options) {
    DecoderSetting setting{options, context.threads(), HostMemory(context), stop_,
                           [this](const std::string& text) { warnings_.push_back(text); }};
    if (!context.device().is_cpu()) uploader_ = make_worker_context(context, context.threads());
    thread_ = std::thread(&FrameQueue::produce, this, std::cref(files), std::move(setting));
  }
  FrameQueue(const FrameQueue&) = delete;
  FrameQueue& operator=(const FrameQueue&) = delete;
  ~FrameQueue() {
    {
      const std::scoped_lock lock(mutex_);
      is_closing_ = true;
    }
    changed_.notify_all();
    stop_.raise();
    thread_.join();
  }

  /// Waits for the next entry, and reports `progress` meanwhile so that the wait can be cancelled.
  /// It must not be called after the end.
  Entry take(const Context& context, double progress) {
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

  /// Returns an entry to the queue, which reuses its memory for a later frame.
  void give_back(Entry entry) {
    const std::scoped_lock lock(mutex_);
    spare_.push_back(std::move(entry));
    changed_.notify_all();
  }

 private:
  static void upload(Context& context, bool with_chroma, Entry& entry) {
    const FrameLayout& layout = entry.raw.layout;
    const Index size = with_chroma ? layout.bytes() : layout.image_bytes();
    if (entry.uploaded.size() != size) entry.uploaded = {context, size};
    copy(context, {reinterpret_cast<const std::byte*>(entry.raw.bytes.get()), size, Device::cpu()},
         entry.uploaded.view());
  }

  void produce(const std::vector<fs::path>& files, const DecoderSetting& setting) {
    std::unique_ptr<FrameDecoder> decoder;
    for (bool is_end = false; !is_end;) {
      Entry entry;
      if (!wait_for_spare(entry)) return;
      try {
        const bool is_first = !decoder;
        if (is_first) decoder = open_decoder(files, setting);
        entry.is_end = !decoder->read(entry.raw);
        if (is_first) entry.info = decoder->info;
        if (is_first && !entry.is_end) shorten_for(entry.raw, setting.memory);
        if (uploader_ && !entry.is_end) upload(*uploader_, setting.options.color, entry);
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

  /// Reads less far ahead, so that the frames that wait take a small part of the memory limit.
  void shorten_for(const RawFrame& first, const HostMemory& memory) {
    const std::scoped_lock lock(mutex_);
    spare_.resize(std::min<std::size_t>(spare_.size(), memory.limit() / 16 / first.capacity));
  }

  /// Returns false when the queue is closing.
  bool wait_for_spare(Entry& entry) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return is_closing_ || !spare_.empty(); });
    if (is_closing_) return false;
    entry = std::move(spare_.front());
    spare_.pop_front();
    return true;
  }

  /// Uploads have a context of their own, so that their stream runs beside the consumer's.
  std::optional<Context> uploader_;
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

}  // namespace

class VideoReader::State {
 public:
  State(Context& context, std::vector<fs::path> inputs, const VideoOptions& options)
      : files(list_frame_files(context, std::move(inputs))),
        device(context.device()),
        wants_color_(options.color),
        has_given_rate_(options.fps.has_value()),
        options_(options),
        queue_(std::make_unique<FrameQueue>(context, files, options)) {
    advance(context);
    if (entry_->is_end) throw ParseError(name(), 0, "it has no frames");
    info = entry_->info;
    info.width = entry_->raw.layout.width;
    info.height = entry_->raw.layout.height;
    if (!options.fps) return;
    info.fps = *options.fps;
    info.sound_file.clear();
    info.sound_codec.clear();
  }

  std::optional<VideoFrame> read(Context& context) {
    require(context.device() == device, "VideoReader: it is on {}, but the context is on {}",
            device.name(), context.device().name());
    if (!is_unread_) advance(context);
    if (entry_->is_end) return std::nullopt;
    const FrameLayout& layout = entry_->raw.layout;
    if (layout.width != info.width || layout.height != info.height) {
      throw ParseError(entry_->raw.name, 0,
                       fmt::format("frame {} is {}x{}, but the first is {}x{}", index_,
                                   layout.width, layout.height, info.width, info.height));
    }
    const VideoFrame frame = convert(context, *entry_);
    is_unread_ = false;
    ++index_;
    return frame;
  }

  void rewind(Context& context) {
    context.synchronize();
    entry_.reset();
    queue_ = std::make_unique<FrameQueue>(context, files, options_);
    is_unread_ = false;
    index_ = warnings_met_ = 0;
    progress_ = 0;
  }

  const std::vector<fs::path> files;
  const Device device;
  VideoInfo info;

 private:
  fs::path name() const { return files[0] == "-" ? "standard input" : files[0]; }

  void advance(Context& context) {
    if (entry_ && !entry_->is_end) {
      context.synchronize();
      progress_ = std::clamp(entry_->raw.progress, progress_, 0.999);
      queue_->give_back(std::move(*std::exchange(entry_, nullptr)));
    }
    if (!entry_) entry_ = std::make_unique<FrameQueue::Entry>(queue_->take(context, progress_));
    is_unread_ = !entry_->is_end;
    for (const std::string& text : std::exchange(entry_->warnings, {})) {
      if (++warnings_met_ <= warnings_given_) continue;
      ++warnings_given_;
      context.warn(text);
    }
    if (entry_->failure) on_behalf_of(name(), [&] { std::rethrow_exception(entry_->failure); });
    if (entry_->is_end) context.report_progress("reading frames", 1);
  }

  VideoFrame convert(Context& context, FrameQueue::Entry& entry) {
    const FrameLayout& layout = entry.raw.layout;
    ImageView stored = packed_view(entry.data(), layout.type, layout.width, layout.height,
                                   layout.channels, device);
    stored.has_alpha = layout.has_alpha;
    const double time = has_given_rate_ ? static_cast<double>(index_) / info.fps : entry.raw.time;
    VideoFrame frame{index_, time, wants_color_ ? stored : ImageView(), stored};
    if (layout.has_chroma && wants_color_) {
      const MutableImageView rgb =
          scratch_.make(context, ScalarType::uint8, layout.width, layout.height, 3);
      yuv_to_rgb(context, entry.data(), layout, rgb);
      frame.image = rgb;
    } else if (layout.channels > 1) {
      const MutableImageView luma =
          scratch_.make(context, layout.type, layout.width, layout.height, 1);
      gray(context, flat_.flattened(context, stored, tracking_ground), luma);
      frame.luma = luma;
    }
    return frame;
  }

  bool wants_color_;
  bool has_given_rate_;
  VideoOptions options_;
  /// The current entry, which is null after a wait that was cancelled. The caller's kernels may
  /// still be reading it at the end, so it must outlive the queue: a buffer whose context has gone
  /// waits for the whole device before it is freed.
  std::unique_ptr<FrameQueue::Entry> entry_;
  std::unique_ptr<FrameQueue> queue_;
  bool is_unread_ = false;
  ScratchImage scratch_;
  ScratchImage flat_;
  Index index_ = 0;
  double progress_ = 0;
  /// The number of the decoder's warnings since frame 0, and the most that there have ever been.
  Index warnings_met_ = 0;
  Index warnings_given_ = 0;
};

VideoReader::VideoReader(Context& context, std::vector<fs::path> inputs,
                         const VideoOptions& options) {
  require(!inputs.empty(), "VideoReader: there are no inputs");
  require_in_range(options, "VideoReader");
  state_ = std::make_unique<State>(context, std::move(inputs), options);
}

VideoReader::VideoReader(VideoReader&&) noexcept = default;
VideoReader& VideoReader::operator=(VideoReader&&) noexcept = default;
VideoReader::~VideoReader() = default;

Device VideoReader::device() const { return state_->device; }
const VideoInfo& VideoReader::info() const { return state_->info; }
const std::vector<fs::path>& VideoReader::files() const { return state_->files; }

std::optional<VideoFrame> VideoReader::read(Context& context) { return state_->read(context); }

bool VideoReader::can_rewind() const {
  return std::ranges::all_of(files(), [](const fs::path& path) {
    std::error_code error;
    return path != "-" && fs::is_regular_file(path, error);
  });
}

void VideoReader::rewind(Context& context) {
  can_rewind() ? state_->rewind(context) : FrameSource::rewind(context);
}

}  // namespace trilume
