#pragma once

#include "trilume/video/frame_source.h"

namespace trilume {

/// Calls `add(frame)` for each frame to the video's end, and then finishes the recorder's files.
/// After a failure, it has the recorder keep what was done, and rethrows.
template <class Recorder, class Add>
void record_video(Context& context, FrameSource& video, Recorder& recorder, const Add& add) {
  try {
    while (const std::optional<VideoFrame> frame = video.read(context)) add(*frame);
    recorder.finish(context);
  } catch (...) {
    recorder.keep_partial(context);
    throw;
  }
}

}  // namespace trilume
