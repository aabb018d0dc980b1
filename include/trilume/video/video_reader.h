#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "trilume/image/image_view.h"

namespace trilume {

struct VideoOptions {
  /// Whether frames come with their `image`. Without, only a video's luma goes to the device.
  bool color = true;
  /// Replaces a video's own times, which drops its sound. Without it, pictures and arrays have 30.
  std::optional<double> fps;
  /// Whether damage that ffmpeg can decode past draws a warning in place of an error.
  bool allow_damage = false;
};

struct VideoInfo {
  /// Of the upright frames.
  int width = 0;
  int height = 0;
  /// The nominal one. Each frame has its own time.
  double fps = 30;
  /// A pixel's width over its height.
  double pixel_aspect = 1;
  /// The file whose sound goes with the frames, and ffmpeg's name for its codec; or empty.
  std::filesystem::path sound_file;
  std::string sound_codec;
};

/// On the reader's device, and good until its next `read`.
struct VideoFrame {
  /// From 0.
  Index index = 0;
  /// In seconds from the start of the file.
  double time = 0;
  /// 8-bit RGB from YUV, and otherwise the channels and the type that the file has.
  ImageView image;
  /// One channel, for tracking: a video's luma in the range and the depth that it is stored in, or
  /// else the image's grey.
  ImageView luma;
};

/// Gives every frame once, upright. A thread of its own decodes and uploads the next few.
///
/// Its methods take a context on its device. They throw FileError, or ParseError for a frame that
/// is damaged, cut short, too large or of another size than the first, after the frames before it.
class VideoReader {
 public:
  /// The inputs are pictures in their order, or one of these: a Y4M file; a folder of pictures, in
  /// natural order; an NPY stack; anything else that the program ffmpeg reads. The path "-" is
  /// standard input. It waits for the first frame.
  VideoReader(Context& context, std::vector<std::filesystem::path> inputs,
              const VideoOptions& options = {});
  VideoReader(VideoReader&& other) noexcept;
  VideoReader& operator=(VideoReader&& other) noexcept;
  ~VideoReader();

  Device device() const;
  const VideoInfo& info() const;
  /// The inputs, with a folder's pictures in its place.
  const std::vector<std::filesystem::path>& files() const;

  /// Nothing at the end. It first waits for the context's work, which may be using the last frame.
  std::optional<VideoFrame> read(Context& context);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace trilume
