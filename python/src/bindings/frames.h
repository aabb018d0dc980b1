#pragma once

// The frames of `track` and `ar`.

#include "support/held.h"
#include "support/images.h"
#include "video/record_video.h"

namespace trilume::python {

inline ImageArgument borrow_frame(Call& call, nb::handle object, std::string_view name) {
  return borrow_image(call, object, name, Place::device_or_cpu);
}

/// A reader, or an iterable. Each item of that is what to track, what to draw on or None for the
/// same, and its time or None.
class Frames {
 public:
  /// It reads the option `fps`.
  Frames(Call& call, nb::handle frames, Options& options) : call_(call), frames_(frames) {
    if (nb::isinstance<Held<VideoReader>>(frames)) {
      info_ = video_.emplace(nb::cast<Held<VideoReader>&>(frames), call.function())->info();
    } else {
      options.read("fps", info_.fps);
    }
    require(info_.fps > 0, "{}: fps must be above 0, not {}", call.function(), info_.fps);
  }

  const VideoInfo& info() const { return info_; }

  /// As `record_video` does, with `add(context, frame)`.
  template <class Recorder, class Add>
  void record(Recorder& recorder, const Add& add) const {
    if (video_) {
      VideoReader& video = **video_;
      return call_.run([&](Context& context) {
        record_video(context, video, recorder,
                     [&](const VideoFrame& frame) { add(context, frame); });
      });
    }
    try {
      Index index = 0;
      for (const nb::handle item : frames_) {
        const ImageArgument image = borrow_frame(call_, item[0], "each frame");
        const ImageArgument shown =
            item[1].is_none() ? image : borrow_frame(call_, item[1], "each frame");
        const double time = nb::cast<std::optional<double>>(item[2]).value_or(
            static_cast<double>(index) / info_.fps);
        call_.run([&](Context& context) { add(context, {index, time, shown.view, image.view}); });
        ++index;
        if (PyErr_CheckSignals() != 0) throw nb::python_error();
      }
      call_.run([&](Context& context) { recorder.finish(context); });
    } catch (...) {
      call_.run([&](Context& context) { recorder.keep_partial(context); });
      throw;
    }
  }

 private:
  Call& call_;
  nb::handle frames_;
  std::optional<Held<VideoReader>::Use> video_;
  VideoInfo info_;
};

}  // namespace trilume::python
