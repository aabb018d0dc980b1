#pragma once

// What a video reader is made of. The decoders run on the reader's own thread.

#include <memory>

#include "trilume/video/video_reader.h"

#include "core/host_memory.h"
#include "video/byte_stream.h"
#include "video/frame_layout.h"

namespace trilume::video {

/// A decoded frame in host memory.
struct RawFrame {
  FrameLayout layout;
  double time = 0;
  /// The fraction of the input that has been read, up to the end of this frame.
  double progress = 0;
  /// The file that it is from, as messages give it.
  std::filesystem::path name;
  Reservation room;
  std::unique_ptr<unsigned char[]> bytes;
  Index capacity = 0;

  void free_bytes() {
    bytes.reset();
    room = {};
    capacity = 0;
  }

  /// Returns memory for the layout's bytes, and reuses the frame's own if that is large enough.
  std::span<char> reserve_bytes(const HostMemory& memory) {
    if (capacity < layout.bytes()) {
      free_bytes();
      room = memory.reserve(layout.bytes());
      bytes = std::make_unique_for_overwrite<unsigned char[]>(layout.bytes());
      capacity = layout.bytes();
    }
    return {reinterpret_cast<char*>(bytes.get()), static_cast<std::size_t>(layout.bytes())};
  }
};

/// The settings that a decoder is given, all of which outlive it.
struct DecoderSetting {
  VideoOptions options;
  int threads;
  HostMemory memory;
  const StopSignal& stop;
  WarningCallback warn;
};

class FrameDecoder {
 public:
  virtual ~FrameDecoder() = default;

  /// Returns false at the end. Throws FileError, OutOfMemory and Cancelled.
  virtual bool read(RawFrame& frame) = 0;

  /// Everything but the size is filled in once a frame has been read.
  VideoInfo info;
};

/// Lists the pictures in a single folder, or else returns the inputs as they are. Throws FileError.
std::vector<std::filesystem::path> list_frame_files(const Context& context,
                                                    std::vector<std::filesystem::path> inputs);

/// Checks a file's size for signs that its end is missing, in the formats where ffmpeg may not
/// report that. Returns the evidence in words, or nothing if there is none or the stream is a pipe.
std::optional<std::string> find_truncation(const ByteStream& file);

/// Has ffmpeg list the packets of all of a file's streams, without decoding them, and returns the
/// time at which the last one ends, by the file's own clock. Throws Cancelled.
double end_of_streams(const std::string& program, const ByteStream& file, const StopSignal& stop);

/// Whether it is an HLS, DASH, IMF or concat playlist, or another file that names the files to
/// read.
bool is_playlist(ByteStream& stream);

constexpr std::string_view y4m_magic = "YUV4MPEG2 ";

std::unique_ptr<FrameDecoder> open_y4m(ByteStream stream, const DecoderSetting& setting);
std::unique_ptr<FrameDecoder> open_with_ffmpeg(ByteStream stream, const DecoderSetting& setting);
std::unique_ptr<FrameDecoder> open_pictures(std::vector<std::filesystem::path> paths,
                                            const DecoderSetting& setting);
/// Opens a file that holds many pictures: NPY, TIFF or an animated WebP.
std::unique_ptr<FrameDecoder> open_stack(const std::filesystem::path& path, ByteStream stream,
                                         const DecoderSetting& setting);

}  // namespace trilume::video
