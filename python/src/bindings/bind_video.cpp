// Reading and writing video.

#include "trilume/video/options.h"
#include "trilume/video/video_writer.h"

#include "support/held.h"
#include "support/images.h"
#include "support/records.h"

namespace trilume::python {
namespace {

namespace fs = std::filesystem;
using Reader = Held<VideoReader>;
using Writer = Held<VideoWriter>;

Reader open_reader(Call& call, Options& options) {
  const auto inputs = options.get_or<std::vector<fs::path>>("inputs", {});
  const auto chosen = read_keywords<VideoOptions>(options);
  return Reader(call.run(
      [&](Context& context) { return std::make_unique<VideoReader>(context, inputs, chosen); }));
}

Record describe(Reader& held) {
  const Reader::Use reader(held, "VideoReader");
  return named("device"_a = reader->device().name(), "files"_a = reader->files(),
               "info"_a = VideoInfo(reader->info()));
}

PackageObject<"VideoFrame"> read_frame(Call& call, VideoReader& reader, Options& /*options*/) {
  std::optional<Tensor> image;
  Tensor luma;
  const std::optional<VideoFrame> frame = call.run([&](Context& context) {
    const std::optional<VideoFrame> next = reader.read(context);
    if (!next) return next;
    luma = copy_to_tensor(context, next->luma);
    if (next->image.data != nullptr) image = copy_to_tensor(context, next->image);
    return next;
  });
  if (!frame) throw nb::stop_iteration();
  return construct<"VideoFrame">(
      "index"_a = frame->index, "time"_a = frame->time, "luma"_a = construct<"Image">(luma),
      "_image"_a = image ? nb::object(construct<"Image">(*image)) : nb::none());
}

Writer open_writer(const nb::kwargs& values) {
  Options options("VideoWriter", values);
  auto like = nb::cast<std::optional<VideoInfo>>(options.find("like")).value_or(VideoInfo{});
  options.read("fps", like.fps);
  return Writer(std::make_unique<VideoWriter>(options.get<fs::path>("path"), like));
}

void write_frame(Writer& held, nb::handle device, nb::handle image, const nb::kwargs& values) {
  const Writer::Use writer(held, "VideoWriter");
  Call call("VideoWriter", device_of(device));
  const auto time = Options(call.function(), values).get_or<std::optional<double>>("time", {});
  const ImageArgument frame = borrow_image(call, image, "image");
  call.run([&](Context& context) { writer->write(context, frame.view, time); });
}

void end_writing(Writer& held, bool is_whole) {
  {
    const Writer::Use writer(held, "VideoWriter");
    Call("VideoWriter", Device::cpu()).run([&](Context& context) {
      is_whole ? writer->finish() : writer->keep_partial(context);
    });
  }
  held.close("VideoWriter");
}

}  // namespace

void bind_video(nb::module_& module) {
  nb::class_<VideoInfo>(module, "VideoInfo")
      .def_ro("width", &VideoInfo::width)
      .def_ro("height", &VideoInfo::height)
      .def_ro("fps", &VideoInfo::fps)
      .def_ro("pixel_aspect", &VideoInfo::pixel_aspect);
  nb::class_<Reader>(module, "VideoReader")
      .def_static("open", on_device("VideoReader", open_reader))
      .def("describe", describe)
      .def("read", on_held("VideoReader", read_frame))
      .def("close", [](Reader& held) { held.close("VideoReader"); });
  nb::class_<Writer>(module, "VideoWriter")
      .def_static("open", open_writer)
      .def("write", write_frame)
      .def("end", end_writing);
}

}  // namespace trilume::python
