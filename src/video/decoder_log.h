#pragma once

// Parses ffmpeg's log while it decodes a video to raw frames. The filter `showinfo` logs each
// frame's time, size and colours before the frame's bytes are written.

#include <deque>

#include "video/ffmpeg.h"
#include "video/frame_decoder.h"

namespace trilume::video {

/// The pixel formats that frames may come in, as ffmpeg's filter `format` takes them.
constexpr std::string_view raw_formats =
    "gray|gray16le|rgb24|rgb48le|yuv420p|yuvj420p|yuv422p|yuvj422p|yuv444p|yuvj444p|yuv420p10le|"
    "yuv422p10le|yuv444p10le|yuv444p16le";

class DecoderLog {
 public:
  struct Frame {
    FrameLayout layout;
    std::string format;
    /// The time in seconds from the file's start, or NaN if the frame has no timestamp.
    double time = 0;
    /// ffmpeg's message, if this frame or one just before it was lost or patched up.
    std::string damage;
    /// Whether the decoder's frames have changed their size or format, here or before.
    bool follows_change = false;
  };

  void add(std::string_view bytes);

  /// Whether the log has finished describing the first of `frames`.
  bool has_frame() const { return frames.size() > (awaits_colors_ ? 1 : 0); }

  std::deque<Frame> frames;
  /// The video's duration in seconds, or 0 if it is not known.
  double duration = 0;
  /// The time of the file's start by its own clock, in seconds.
  double start = 0;
  /// Whether it is an MPEG program or transport stream, whose timestamps may jump.
  bool may_jump = false;
  /// Everything but the size and `sound_file` is filled in.
  VideoInfo info;
  bool is_hdr = false;
  /// Whether ffmpeg has passed over a picture of more than `-max_pixels` since its last frame.
  bool has_refused_size = false;
  /// The first message that bytes are missing. It comes ahead of the frames, which may all be
  /// whole.
  std::string missing_bytes;
  /// A message of damage that came after the last frame so far.
  std::string damage;
  /// The first error of any other kind since decoding began.
  std::string complaint;
  /// The first error of all, which is the reason to give if ffmpeg fails.
  std::string failure;

 private:
  void read_line(std::string_view line);
  void read_header(std::string_view text);
  void read_problem(const FfmpegMessage& message);
  void read_frame(std::string_view text);
  void read_colors(std::string_view text);

  std::string unread_;
  double tick_ = 0;
  bool is_decoding_ = false;
  bool has_had_frame_ = false;
  bool has_changed_ = false;
  bool awaits_colors_ = false;
};

}  // namespace trilume::video
