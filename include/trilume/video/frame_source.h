#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "trilume/core/error.h"
#include "trilume/image/image_view.h"

namespace trilume {

struct VideoInfo {
  /// The size of the frames in pixels, once they have been turned upright.
  int width = 0;
  int height = 0;
  /// The nominal frame rate. Each frame also has a time of its own.
  double fps = 30;
  /// A pixel's width over its height.
  double pixel_aspect = 1;
  /// The file whose sound goes with the frames, and ffmpeg's name for its codec. Both are empty if
  /// there is no sound.
  std::filesystem::path sound_file;
  std::string sound_codec;
};

/// One frame. Its pixels belong to its source, and are valid until the source's next `read`.
struct VideoFrame {
  /// The frame's number, counted from 0.
  Index index = 0;
  /// The time in seconds from the start of the file.
  double time = 0;
  /// The picture. A `VideoReader` converts YUV to 8-bit RGB, and otherwise gives the channels and
  /// the type that the file has.
  ImageView image;
  /// The pixels to track. A `VideoReader` gives one channel: a video's luma, in the range and the
  /// depth that it is stored in, or else the image converted to grey, over mid-grey if it has
  /// alpha.
  ImageView luma;
};

/// A sequence of frames of one size, which `track_video` and `ar::augment_video` take to its end.
/// `VideoReader` is the source for files. Derive from this class to supply frames of your own, on
/// the CPU or on the context's device; `image` and `luma` may then be the same view.
class FrameSource {
 public:
  virtual ~FrameSource() = default;

  /// The rate, pixel shape and sound that a video made from these frames should have.
  virtual const VideoInfo& info() const = 0;
  /// The files that the frames come from, which no output may overwrite.
  virtual const std::vector<std::filesystem::path>& files() const {
    static const std::vector<std::filesystem::path> none;
    return none;
  }

  /// Returns the next frame, or nothing at the end. Work that is queued on the context may still be
  /// using the last frame, so synchronize the context before reusing that frame's memory.
  virtual std::optional<VideoFrame> read(Context& context) = 0;

  /// A recording can be read again, and a live stream cannot. Override both methods for the former.
  virtual bool can_rewind() const { return false; }
  /// Makes frame 0 the next, even after a failure. Throws ArgumentError for a live stream.
  virtual void rewind(Context& /*context*/) {
    throw ArgumentError("a live stream cannot be rewound");
  }
};

}  // namespace trilume
