// The decoders of a list of pictures and of an NPY stack.

#include <deque>
#include <future>

#include "io/image/npy_images.h"
#include "video/frame_decoder.h"

namespace trilume::video {
namespace {

namespace fs = std::filesystem;

void take_picture(DecodedImage picture, RawFrame& frame) {
  frame.layout = {picture.width, picture.height, picture.channels, picture.view().type,
                  picture.has_alpha};
  frame.bytes = std::move(picture.bytes);
  frame.room = std::move(picture.room);
  frame.capacity = frame.layout.bytes();
}

void place_in_list(Index index, Index count, const VideoInfo& info, RawFrame& frame) {
  frame.time = static_cast<double>(index) / info.fps;
  frame.progress = static_cast<double>(index + 1) / static_cast<double>(count);
}

/// Decodes several pictures at once, because decoding one takes far longer than tracking it.
class PictureDecoder final : public FrameDecoder {
 public:
  PictureDecoder(std::vector<fs::path> paths, const DecoderSetting& setting)
      : paths_(std::move(paths)), setting_(setting) {}

  bool read(RawFrame& frame) override {
    frame.free_bytes();
    while (std::ssize(started_) < at_once_ && index_ + std::ssize(started_) < std::ssize(paths_))
      started_.push_back(std::async(std::launch::async, decode, setting_.memory,
                                    paths_[index_ + started_.size()]));
    if (started_.empty()) return false;
    Decoded decoded = started_.front().get();
    started_.pop_front();
    if (!decoded.warning.empty() && !std::exchange(has_warned_, true))
      setting_.warn(decoded.warning);
    take_picture(std::move(decoded.picture), frame);
    frame.name = paths_[index_];
    place_in_list(index_++, std::ssize(paths_), info, frame);
    // A picture can take several times its own size to decode.
    const auto most_bytes =
        static_cast<Index>(std::min<std::size_t>(512 << 20, setting_.memory.limit() / 16));
    at_once_ = std::clamp<Index>(most_bytes / frame.capacity, 1, std::min(setting_.threads, 32));
    return true;
  }

 private:
  struct Decoded {
    DecodedImage picture;
    std::string warning;
  };

  static Decoded decode(const HostMemory& memory, const fs::path& path) {
    Decoded decoded;
    decoded.picture = decode_any_pixels(memory, InputFile(path), {},
                                        [&](const std::string& text) { decoded.warning = text; });
    return decoded;
  }

  std::vector<fs::path> paths_;
  const DecoderSetting& setting_;
  std::deque<std::future<Decoded>> started_;
  Index index_ = 0;
  Index at_once_ = 1;
  bool has_warned_ = false;
};

class StackDecoder final : public FrameDecoder {
 public:
  StackDecoder(InputFile file, const DecoderSetting& setting)
      : memory_(setting.memory),
        file_(std::move(file)),
        images_(file_, NpyImages::Holds::one_or_stack, setting.warn) {}

  bool read(RawFrame& frame) override {
    if (index_ == images_.count()) return false;
    frame.free_bytes();
    take_picture(images_.read(memory_, index_), frame);
    frame.name = file_.name();
    place_in_list(index_++, images_.count(), info, frame);
    return true;
  }

 private:
  HostMemory memory_;
  InputFile file_;
  NpyImages images_;
  Index index_ = 0;
};

}  // namespace

std::unique_ptr<FrameDecoder> open_pictures(std::vector<fs::path> paths,
                                            const DecoderSetting& setting) {
  return std::make_unique<PictureDecoder>(std::move(paths), setting);
}

std::unique_ptr<FrameDecoder> open_stack(const fs::path& path, ByteStream stream,
                                         const DecoderSetting& setting) {
  if (!stream.is_pipe()) return std::make_unique<StackDecoder>(InputFile(path), setting);
  return std::make_unique<StackDecoder>(
      InputFile::spooled(stream.name(), [&] { return stream.read_some(); }), setting);
}

}  // namespace trilume::video
