#pragma once

#include <memory>
#include <vector>

#include "io/image/image_reader.h"

struct WebPAnimDecoder;

namespace trilume {

/// The frames of an animated WebP, each as the whole canvas. It throws as the decoders do. The
/// bytes and `how` must outlive it.
class WebpFrames {
 public:
  WebpFrames(std::string_view bytes, const Decoding& how);

  Index count() const { return std::ssize(starts_) - 1; }
  /// Returns when a frame is shown, in seconds. The time of frame `count()` is the end.
  double time(Index frame) const { return static_cast<double>(starts_[frame]) / 1000; }

  /// Returns the next frame, of which there must be one.
  DecodedImage read();

 private:
  const Decoding& how_;
  int width_ = 0;
  int height_ = 0;
  bool has_alpha_ = false;
  int orientation_ = 1;
  /// The times are in milliseconds.
  std::vector<Index> starts_{0};
  Reservation canvases_;
  std::unique_ptr<WebPAnimDecoder, void (*)(WebPAnimDecoder*)> decoder_;
};

}  // namespace trilume
