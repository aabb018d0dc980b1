#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "trilume/video/frame_source.h"

namespace trilume {

struct VideoOptions {
  /// Whether frames come with their `image`. Without, only a video's luma goes to the device.
  bool color = true;
  /// Replaces a video's own times, which drops its sound. Without it, pictures and arrays have 30.
  std::optional<double> fps;
  /// Whether damage that ffmpeg can decode past draws a warning in place of an error.
  bool allow_damage = false;
};

/// Gives every frame once, upright. A thread of its own decodes and uploads the next few.
///
/// Its methods take a context on its device. They throw FileError, or ParseError for a frame that
/// is damaged, cut short, too large or of another size than the first, after the frames before it.
class VideoReader final : public FrameSource {
 public:
  /// The inputs are pictures in their order, or one of these: a Y4M file; a folder of pictures, in
  /// natural order; an NPY stack; anything else that the program ffmpeg reads. The path "-" is
  /// standard input. It waits for the first frame.
  VideoReader(Context& context, std::vector<std::filesystem::path> inputs,
              const VideoOptions& options = {});
  VideoReader(VideoReader&& other) noexcept;
  VideoReader& operator=(VideoReader&& other) noexcept;
  ~VideoReader() override;

  Device device() const;
  const VideoInfo& info() const override;
  /// The inputs, with a folder's pictures in its place.
  const std::vector<std::filesystem::path>& files() const override;

  /// Nothing at the end. It first waits for the context's work, which may be using the last frame.
  std::optional<VideoFrame> read(Context& context) override;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace trilume
