#pragma once

// Decoders, which run on a reader's own thread.

#include <memory>

#include "trilume/video/video_reader.h"

#include "video/byte_stream.h"
#include "video/frame_layout.h"

namespace trilume::video {

/// On the host.
struct RawFrame {
  FrameLayout layout;
  double time = 0;
  /// The share of the input that has been read with it.
  double progress = 0;
  /// The file that it is from, as messages give it.
  std::filesystem::path name;
  std::unique_ptr<unsigned char[]> bytes;
  Index capacity = 0;

  /// For the bytes of its layout, in the memory that it has if that will do.
  std::span<char> make_room() {
    if (capacity < layout.bytes()) {
      bytes = std::make_unique_for_overwrite<unsigned char[]>(layout.bytes());
      capacity = layout.bytes();
    }
    return {reinterpret_cast<char*>(bytes.get()), static_cast<std::size_t>(layout.bytes())};
  }
};

/// What a decoder is given, all of which outlives it.
struct DecoderSetting {
  VideoOptions options;
  int threads;
  const StopSignal& stop;
  WarningCallback warn;
};

class FrameDecoder {
 public:
  virtual ~FrameDecoder() = default;

  /// Returns false at the end. Throws FileError and Cancelled.
  virtual bool read(RawFrame& frame) = 0;

  /// All but the size, once a frame has been read.
  VideoInfo info;
};

constexpr std::string_view y4m_magic = "YUV4MPEG2 ";

std::unique_ptr<FrameDecoder> open_y4m(ByteStream stream);
std::unique_ptr<FrameDecoder> open_with_ffmpeg(ByteStream stream, const DecoderSetting& setting);
std::unique_ptr<FrameDecoder> open_pictures(std::vector<std::filesystem::path> paths,
                                            const DecoderSetting& setting);
std::unique_ptr<FrameDecoder> open_stack(const std::filesystem::path& path, ByteStream stream,
                                         const DecoderSetting& setting);

}  // namespace trilume::video
