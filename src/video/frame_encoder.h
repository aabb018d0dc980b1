#pragma once

// Encoders, which take 8-bit 4:2:0 frames. The file and the `VideoInfo` must outlive them, and all
// their methods throw FileError.

#include <memory>

#include "trilume/video/video_reader.h"

#include "io/file/output_file.h"
#include "video/frame_layout.h"

namespace trilume::video {

class FrameEncoder {
 public:
  virtual ~FrameEncoder() = default;

  /// Takes the first frame's size and time, and returns how it wants the frames.
  virtual FrameLayout start(int width, int height, double time) = 0;
  virtual void write(const Context& context, std::string_view planes, double time) = 0;
  /// Ends the stream, after which the file is whole and can be committed.
  virtual void end() = 0;
  /// Where the last whole frame ends, if the file can be cut there after a failed write.
  virtual std::optional<Index> whole_bytes() const { return {}; }
};

std::unique_ptr<FrameEncoder> make_y4m_encoder(OutputFile& file, const VideoInfo& like);
/// Returns null for an extension that it does not know.
std::unique_ptr<FrameEncoder> make_ffmpeg_encoder(OutputFile& file, const VideoInfo& like);

/// Finds a simple numerator and denominator whose quotient is very nearly `ratio`.
std::pair<Index, Index> to_rational(double ratio);

// These two are just enough of Matroska to hand ffmpeg raw frames, each with its own time.

std::string matroska_header(const FrameLayout& layout, double fps);

/// The bytes that come before a frame's planes.
std::string matroska_frame_header(Index microseconds, Index plane_bytes);

}  // namespace trilume::video
