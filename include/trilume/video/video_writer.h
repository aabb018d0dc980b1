#pragma once

#include "trilume/video/video_reader.h"

namespace trilume {

/// Writes the format that the path's extension names:
///
/// - `.y4m`, or "-" for standard output: uncompressed, at a fixed rate, with no sound.
/// - `.mp4`, `.m4v`, `.mov` and `.mkv` as H.264, and `.webm` as VP9, through the program ffmpeg.
///   An odd width or height gains a copy of the last column or row.
/// - `.png`, `.jpg`, `.webp`, `.tif` and `.exr`: a single frame, as `save_image` writes it.
///
/// The file appears at `finish`, whole, or not at all. Its methods throw FileError and
/// ArgumentError.
class VideoWriter {
 public:
  /// The video takes its rate, its pixel aspect ratio and its sound from `like`, and its size from
  /// the first frame.
  explicit VideoWriter(const std::filesystem::path& path, const VideoInfo& like = {});
  VideoWriter(VideoWriter&& other) noexcept;
  VideoWriter& operator=(VideoWriter&& other) noexcept;
  ~VideoWriter();

  /// Writes a frame of uint8 or uint16, grey or RGB, that is on the CPU or on the context's device.
  /// A video shows a picture that `has_alpha` over black, and drops any other second or fourth
  /// channel. Without a time in seconds, the frame follows the last at the frame
  /// rate.
  void write(Context& context, const ImageView& image, std::optional<double> time = {});

  void finish();
  /// Call this in place of `finish` after a failure. It makes the frames so far appear as
  /// "NAME.partial.EXT", if there are any, and warns of that or of why it cannot.
  void keep_partial(const Context& context);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace trilume
