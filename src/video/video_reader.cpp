#include "trilume/video/video_reader.h"

#include <algorithm>

#include "trilume/image/filter.h"
#include "trilume/video/options.h"

#include "core/require.h"
#include "core/text.h"
#include "image/scratch_image.h"
#include "io/image/image_reader.h"
#include "io/table/npy.h"
#include "video/frame_list.h"
#include "video/frame_queue.h"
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
  const std::string_view start = stream.peek(stream.is_pipe() ? y4m_magic.size() : 4096);
  if (start.empty()) throw ParseError(stream.name(), 0, "the file is empty");
  if (start.starts_with(y4m_magic)) return open_y4m(std::move(stream));
  if (start.starts_with(npy_magic)) return open_stack(path, std::move(stream), setting);
  const std::string extension = lower_case(path.extension().native());
  const bool is_animated =
      is_png(start) && start.find(std::string_view("\0\0\0\bacTL", 8)) < start.find("IDAT");
  const bool may_move =
      stream.is_pipe() || is_animated || extension == ".mjpg" || extension == ".mjpeg";
  if (is_picture(start) && !may_move) return open_pictures(files, setting);
  return open_with_ffmpeg(std::move(stream), setting);
}

}  // namespace

class VideoReader::State {
 public:
  State(Context& context, std::vector<fs::path> inputs, const VideoOptions& options)
      : files(list_frame_files(context, std::move(inputs))),
        device(context.device()),
        wants_color_(options.color),
        has_given_rate_(options.fps.has_value()),
        queue_(context, options,
               [this](const DecoderSetting& setting) { return open_decoder(files, setting); }) {
    advance(context);
    if (entry_->is_end)
      throw ParseError(files[0] == "-" ? "standard input" : files[0], 0, "it has no frames");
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

  const std::vector<fs::path> files;
  const Device device;
  VideoInfo info;

 private:
  void advance(Context& context) {
    if (entry_ && !entry_->is_end) {
      context.synchronize();
      progress_ = std::clamp(entry_->raw.progress, progress_, 0.999);
      queue_.give_back(std::move(*std::exchange(entry_, nullptr)));
    }
    if (!entry_) entry_ = std::make_unique<FrameQueue::Entry>(queue_.take(context, progress_));
    is_unread_ = !entry_->is_end;
    for (const std::string& text : std::exchange(entry_->warnings, {})) context.warn(text);
    if (entry_->failure) std::rethrow_exception(entry_->failure);
    if (entry_->is_end) context.report_progress("reading frames", 1);
  }

  VideoFrame convert(Context& context, FrameQueue::Entry& entry) {
    const FrameLayout& layout = entry.raw.layout;
    const ImageView stored = packed_view(entry.data(), layout.type, layout.width, layout.height,
                                         layout.channels, device);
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
      gray(context, stored, luma);
      frame.luma = luma;
    }
    return frame;
  }

  bool wants_color_;
  bool has_given_rate_;
  FrameQueue queue_;
  /// The current entry, which is null after a wait that was cancelled.
  std::unique_ptr<FrameQueue::Entry> entry_;
  bool is_unread_ = false;
  ScratchImage scratch_;
  Index index_ = 0;
  double progress_ = 0;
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

}  // namespace trilume
