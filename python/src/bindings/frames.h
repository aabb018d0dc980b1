#pragma once

// The frames that `track` and `ar` take: a reader's, or those of a Python iterable.

#include "trilume/video/video_reader.h"

#include "support/gil.h"
#include "support/held.h"
#include "support/images.h"

namespace trilume::python {

inline ImageArgument borrow_frame(Call& call, nb::handle object, std::string_view name) {
  return borrow_image(call, object, name, Place::device_or_cpu);
}

/// Reads the items that `_frames.py` yields, from within `Call::run`.
class IterableFrames final : public FrameSource {
 public:
  IterableFrames(Call& call, nb::handle frames, Options& options)
      : call_(call), frames_(frames), items_(nb::iter(frames)) {
    options.read("fps", info_.fps);
    require(info_.fps > 0, "{}: fps must be above 0, not {}", call.function(), info_.fps);
  }

  const VideoInfo& info() const override { return info_; }

  std::optional<VideoFrame> read(Context& context) override {
    context.synchronize();  // the iterable may reuse the last frame's memory
    const std::optional<VideoFrame> frame = borrow_next();
    call_.start_waits();
    return frame;
  }

  /// An iterator is its own iterator, and so can be read only once.
  bool can_rewind() const override { return !items_.is(frames_); }

  void rewind(Context& /*context*/) override {
    const WithGil held;
    items_ = nb::iter(frames_);
    index_ = 0;
  }

 private:
  std::optional<VideoFrame> borrow_next() {
    const WithGil held;
    call_.give_warnings_so_far();
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    const nb::object item = nb::steal(PyIter_Next(items_.ptr()));
    if (PyErr_Occurred() != nullptr) throw nb::python_error();
    if (!item) return std::nullopt;
    luma_ = borrow_frame(call_, item.attr("luma"), "each frame");
    const nb::object image = item.attr("image");
    image_ = image.is_none() ? luma_ : borrow_frame(call_, image, "each frame");
    const double time = nb::cast<std::optional<double>>(item.attr("time"))
                            .value_or(static_cast<double>(index_) / info_.fps);
    return VideoFrame{index_++, time, image_.view, luma_.view};
  }

  Call& call_;
  nb::handle frames_;
  nb::object items_;
  VideoInfo info_;
  Index index_ = 0;
  ImageArgument luma_;
  ImageArgument image_;
};

/// Calls `work(context, source)` through `Call::run`, where the keyword `frames` is a reader or an
/// iterable. An iterable takes its rate from the option `fps`.
template <class Work>
auto run_on_frames(Call& call, Options& options, const Work& work) {
  const nb::handle frames = options.find("frames");
  const auto run = [&](FrameSource& source) {
    return call.run([&](Context& context) { return work(context, source); });
  };
  if (nb::isinstance<Held<VideoReader>>(frames))
    return run(*Held<VideoReader>::Use(nb::cast<Held<VideoReader>&>(frames), call.function()));
  IterableFrames source(call, frames, options);
  return run(source);
}

}  // namespace trilume::python
