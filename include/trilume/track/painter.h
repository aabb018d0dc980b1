#pragma once

#include "trilume/track/tracker.h"

namespace trilume {

/// Draws each track as a dot with a fading tail, in a colour that depends on its id.
class TrackPainter {
 public:
  TrackPainter();
  TrackPainter(TrackPainter&& other) noexcept;
  TrackPainter& operator=(TrackPainter&& other) noexcept;
  ~TrackPainter();

  /// Takes the frames, all of one size, in turn. Returns the frame with its tracks as 8-bit RGB on
  /// the context's device, valid until the next call. Types other than uint8 are shown as the grey
  /// that is tracked. Throws ArgumentError.
  ImageView draw(Context& context, const ImageView& frame, const Tracks& tracks);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace trilume
