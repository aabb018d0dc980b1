#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "trilume/video/frame_source.h"

namespace trilume {

struct VideoOptions {
  /// Whether frames come with their `image`. If not, only a video's luma goes to the device.
  bool color = true;
  /// A frame rate that replaces a video's own times, and so drops its sound. Pictures and arrays
  /// have 30 frames a second unless it is given.
  std::optional<double> fps;
  /// Whether damage that ffmpeg can decode past draws a warning in place of an error.
  bool allow_damage = false;
  /// Whether the colours of EXR and HDR pictures, which are linear light, become 8-bit sRGB, as
  /// tracking, drawing and `VideoWriter` need them. Otherwise they are float32, as they are stored.
  bool srgb = false;
};

/// Reads every frame once, turned upright. A thread of its own decodes and uploads the next few.
///
/// Its methods take a context on its device, and throw FileError. A frame that is damaged, cut
/// short, too large or of another size than the first throws ParseError, once the frames before it
/// have been read.
class VideoReader final : public FrameSource {
 public:
  /// The inputs are pictures in their order, or one of these: a Y4M file; a folder of pictures, in
  /// natural order; a TIFF or NPY stack; an animated WebP; anything else that the program ffmpeg
  /// reads. The path "-" is standard input. It waits for the first frame.
  VideoReader(Context& context, std::vector<std::filesystem::path> inputs,
              const VideoOptions& options = {});
  VideoReader(VideoReader&& other) noexcept;
  VideoReader& operator=(VideoReader&& other) noexcept;
  ~VideoReader() override;

  Device device() const;
  const VideoInfo& info() const override;
  /// The input files, with a folder replaced by its pictures.
  const std::vector<std::filesystem::path>& files() const override;

  /// Returns the next frame, on the reader's device, or nothing at the end. It first waits for the
  /// context's work, which may be using the last frame.
  std::optional<VideoFrame> read(Context& context) override;

  /// Whether the inputs are files, and not standard input or a pipe.
  bool can_rewind() const override;
  /// Decodes the files again, without repeating their warnings.
  void rewind(Context& context) override;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace trilume
