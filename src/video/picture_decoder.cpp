// The decoders of a list of pictures, and of the files that hold a stack of them.

#include <deque>
#include <future>
#include <set>

#include "io/image/npy_images.h"
#include "io/image/pixel_conversion.h"
#include "io/image/tiff_pages.h"
#include "io/image/webp_frames.h"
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
                                    paths_[index_ + started_.size()], setting_.options.srgb));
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

  static Decoded decode(const HostMemory& memory, const fs::path& path, bool as_srgb) {
    Decoded decoded;
    decoded.picture = decode_any_pixels(
        memory, InputFile(path), {}, [&](const std::string& text) { decoded.warning = text; },
        as_srgb);
    return decoded;
  }

  std::vector<fs::path> paths_;
  const DecoderSetting& setting_;
  std::deque<std::future<Decoded>> started_;
  Index index_ = 0;
  Index at_once_ = 1;
  bool has_warned_ = false;
};

class NpyDecoder final : public FrameDecoder {
 public:
  NpyDecoder(InputFile file, const DecoderSetting& setting)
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

class TiffDecoder final : public FrameDecoder {
 public:
  TiffDecoder(InputFile file, const DecoderSetting& setting)
      : file_(std::move(file)),
        how_{.memory = setting.memory,
             .name = file_.name(),
             .on_warning =
                 [this, &setting](const std::string& text) {
                   if (warnings_.insert(text).second) setting.warn(text);
                 }},
        pages_(file_.size(), std::bind_front(&InputFile::read, &file_), how_) {
    pages_.warn_of_axes();
    if (const std::optional<double> interval = pages_.interval()) info.fps = 1 / *interval;
  }

  bool read(RawFrame& frame) override {
    if (index_ > 0 && !pages_.advance()) return false;
    frame.free_bytes();
    take_picture(as_asked(pages_.read(), how_), frame);
    frame.name = file_.name();
    frame.time = static_cast<double>(index_++) / info.fps;
    frame.progress = pages_.progress();
    return true;
  }

 private:
  InputFile file_;
  /// Every page may give the same ones.
  std::set<std::string> warnings_;
  Decoding how_;
  TiffPages pages_;
  Index index_ = 0;
};

class WebpDecoder final : public FrameDecoder {
 public:
  WebpDecoder(const InputFile& file, const DecoderSetting& setting)
      : name_(file.name()),
        encoded_(read_image_bytes(setting.memory, file)),
        how_{.memory = setting.memory, .name = name_},
        frames_(encoded_.bytes, how_) {
    info.fps = static_cast<double>(frames_.count()) / frames_.time(frames_.count());
  }

  bool read(RawFrame& frame) override {
    if (index_ == frames_.count()) return false;
    frame.free_bytes();
    take_picture(as_asked(frames_.read(), how_), frame);
    frame.name = name_;
    place_in_list(index_, frames_.count(), info, frame);
    frame.time = frames_.time(index_++);
    return true;
  }

 private:
  fs::path name_;
  EncodedImage encoded_;
  Decoding how_;
  WebpFrames frames_;
  Index index_ = 0;
};

}  // namespace

std::unique_ptr<FrameDecoder> open_pictures(std::vector<fs::path> paths,
                                            const DecoderSetting& setting) {
  return std::make_unique<PictureDecoder>(std::move(paths), setting);
}

std::unique_ptr<FrameDecoder> open_stack(const fs::path& path, ByteStream stream,
                                         const DecoderSetting& setting) {
  InputFile file = stream.is_pipe()
                       ? InputFile::spooled(stream.name(), [&] { return stream.read_some(); })
                       : InputFile(path);
  const std::string start = file.read_up_to(0, picture_signature_bytes);
  if (is_tiff(start)) return std::make_unique<TiffDecoder>(std::move(file), setting);
  if (is_webp(start)) return std::make_unique<WebpDecoder>(file, setting);
  return std::make_unique<NpyDecoder>(std::move(file), setting);
}

}  // namespace trilume::video
