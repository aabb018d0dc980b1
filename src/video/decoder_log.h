#pragma once

// What ffmpeg's log says of a video that it is decoding to raw frames. Its filter `showinfo` gives
// each frame's time, size and colours there, before the frame's bytes.

#include <deque>

#include "video/ffmpeg.h"
#include "video/frame_decoder.h"

namespace trilume::video {

/// The formats that frames may come in, as ffmpeg's filter `format` takes them.
constexpr std::string_view raw_formats =
    "gray|gray16le|rgb24|rgb48le|yuv420p|yuvj420p|yuv422p|yuvj422p|yuv444p|yuvj444p|yuv420p10le|"
    "yuv422p10le|yuv444p10le|yuv444p16le";

class DecoderLog {
 public:
  struct Frame {
    FrameLayout layout;
    std::string format;
    /// From the file's start; NaN where it has none.
    double time = 0;
    /// What was said of it or of one just before it, if that was lost or patched up.
    std::string damage;
  };

  void add(std::string_view bytes);

  /// Whether the first of `frames` has all been told.
  bool has_frame() const { return frames.size() > (awaits_colors_ ? 1 : 0); }

  std::deque<Frame> frames;
  /// In seconds; 0 where it is not known.
  double duration = 0;
  /// Whether it is a broadcast's kind of stream, whose clock may jump.
  bool may_jump = false;
  /// Without `sound_file`.
  VideoInfo info;
  bool is_hdr = false;
  /// The first sign that bytes are missing. It runs ahead of the frames, which may all be whole.
  std::string missing_bytes;
  /// As that of a frame, after the last one.
  std::string damage;
  /// The first other error since decoding began, and the first of all that says why it ended.
  std::string complaint;
  std::string failure;

 private:
  void read_line(std::string_view line);
  void read_header(std::string_view text);
  void read_problem(const FfmpegMessage& message);
  void read_frame(std::string_view text);
  void read_colors(std::string_view text);

  std::string unread_;
  double tick_ = 0;
  double start_ = 0;
  bool is_decoding_ = false;
  bool has_had_frame_ = false;
  bool awaits_colors_ = false;
};

}  // namespace trilume::video
