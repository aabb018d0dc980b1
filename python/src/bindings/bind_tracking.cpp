// Corners, flow, the tracker, and whole videos.

#include "trilume/track/files.h"

#include "bindings/frames.h"

namespace trilume::python {
namespace {

namespace fs = std::filesystem;
using HeldTracker = Held<Tracker>;

CornerOptions read_corner_options(Options& options) {
  CornerOptions chosen;
  options.read("features", chosen.features);
  options.read("quality", chosen.quality);
  options.read("min_distance", chosen.min_distance);
  options.read("block_size", chosen.block_size);
  return chosen;
}

FlowOptions read_flow_options(Options& options) {
  FlowOptions chosen;
  options.read("window", chosen.window);
  options.read("levels", chosen.levels);
  options.read("max_iterations", chosen.max_iterations);
  options.read("precision", chosen.precision);
  options.read("max_backward_error", chosen.max_backward_error);
  options.read("min_texture", chosen.min_texture);
  return chosen;
}

ImageArgument borrow_mask(Call& call, nb::handle object) {
  return object.is_none() ? ImageArgument{} : borrow_frame(call, object, "mask");
}

/// Of any shape that ends in 2, such as OpenCV's (N, 1, 2).
Tensor borrow_points(Call& call, nb::handle object, std::string_view name) {
  const Given given = borrow(call, object, name);
  return conform<Vec2f>(call, given, given.rows(call, {2}));
}

nb::list corners_of(nb::handle device, const nb::kwargs& values) {
  Call call("select_corners", device_of(device));
  Options options(call.function(), values);
  const ImageArgument frame = borrow_frame(call, options.find("frame"), "frame");
  const ImageArgument mask = borrow_mask(call, options.find("mask"));
  const CornerOptions chosen = read_corner_options(options);
  SelectedCorners corners = call.run(
      [&](Context& context) { return select_corners(context, frame.view, chosen, mask.view); });
  return adopt_all(call.device(), corners.positions, corners.scores);
}

nb::tuple flow_of(nb::handle device, const nb::kwargs& values) {
  Call call("track_points", device_of(device));
  Options options(call.function(), values);
  const ImageArgument first = borrow_frame(call, options.find("first"), "first");
  const ImageArgument second = borrow_frame(call, options.find("second"), "second");
  const Tensor points = borrow_points(call, options.find("points"), "points");
  const nb::handle guessed = options.find("guesses");
  const Tensor guesses = guessed.is_none() ? Tensor{} : borrow_points(call, guessed, "guesses");
  const FlowOptions chosen = read_flow_options(options);
  auto found = std::make_shared<TrackedPoints>(call.run([&](Context& context) {
    return track_points(context, first.view, second.view, points.view<const Vec2f>(), chosen,
                        guesses.view<const Vec2f>());
  }));
  const Shape rows(points.shape.begin(), points.shape.end() - 1);
  const View<const std::uint8_t> status(reinterpret_cast<const std::uint8_t*>(found->status.data()),
                                        found->status.size(), call.device());
  return nb::make_tuple(Tensor::adopt(std::move(found->positions), call.device(), rows),
                        Tensor::over(found, status, rows),
                        Tensor::adopt(std::move(found->backward_errors), call.device(), rows));
}

HeldTracker make_tracker(std::string_view function, nb::handle device, const nb::kwargs& values) {
  Call call(function, device_of(device));
  Options options(function, values);
  TrackerOptions chosen{read_corner_options(options), read_flow_options(options)};
  options.read("appearance_check", chosen.appearance_check);
  options.read("min_similarity", chosen.min_similarity);
  options.read("max_correction", chosen.max_correction);
  if (const nb::handle given = options.find("points"); !given.is_none()) {
    const Tensor points = borrow_points(call, given, "points");
    chosen.points =
        call.run([&](Context& context) { return to_host(context, points.view<const Vec2f>()); });
    if (options.find("features").is_none()) chosen.corners.features = 0;
  }
  options.refuse_others();
  return HeldTracker(
      call.run([&](Context& context) { return std::make_unique<Tracker>(context, chosen); }));
}

void set_mask(HeldTracker& held, nb::handle object) {
  const HeldTracker::Use tracker(held, "Tracker");
  Call call("Tracker", tracker->device());
  const ImageArgument mask = borrow_mask(call, object);
  call.run([&](Context& context) { tracker->set_mask(context, mask.view); });
}

View<const std::uint8_t> as_bytes(View<const TrackStatus> reasons) {
  return {reinterpret_cast<const std::uint8_t*>(reasons.data()), reasons.size(), reasons.device()};
}

template <class... Views>
std::vector<Tensor> copies_of(Context& context, const Views&... views) {
  return {Tensor::adopt(to_device(context, views), context.device())...};
}

nb::tuple update(HeldTracker& held, nb::handle object) {
  const HeldTracker::Use tracker(held, "Tracker");
  Call call("Tracker", tracker->device());
  const ImageArgument frame = borrow_frame(call, object, "frame");
  Tracks now;
  const std::vector<Tensor> arrays = call.run([&](Context& context) {
    now = tracker->update(context, frame.view);
    return copies_of(context, now.ids, now.positions, now.previous, now.ages, now.lost_ids,
                     now.lost_positions, as_bytes(now.lost_reasons));
  });
  return nb::make_tuple(now.frame, arrays);
}

nb::tuple track_all(HeldTracker& held, nb::handle frames, const nb::kwargs& values) {
  const HeldTracker::Use tracker(held, "track");
  Call call("track", tracker->device());
  Options options(call.function(), values);
  TrackFiles files;
  bool keeps_rows = true;
  options.read("output", files.output);
  options.read("lost", files.lost);
  options.read("draw", files.draw);
  options.read("inputs", files.other_inputs);
  options.read("keep", keeps_rows);
  TrackTables tables;
  const TrackSummary sum =
      run_on_frames(call, frames, options, [&](Context& context, FrameSource& source) {
        return track_video(context, source, *tracker, files, {}, keeps_rows ? &tables : nullptr);
      });
  const TrackRows& live = tables.live;
  const TrackRows& lost = tables.lost;
  return nb::make_tuple(
      std::vector{sum.frames, sum.tracks, sum.rows, sum.left_image, sum.too_little_texture,
                  sum.failed_backward_check, sum.changed_appearance},
      copies_of(call.context_on(Device::cpu()), host_view(live.frames), host_view(live.ids),
                host_view(live.positions), host_view(tables.times), host_view(lost.frames),
                host_view(lost.ids), host_view(lost.positions),
                as_bytes(host_view(tables.reasons))));
}

}  // namespace

void bind_tracking(nb::module_& module) {
  module.def("select_corners", corners_of);
  module.def("track_points", flow_of);
  module.def("load_track_points", [](const fs::path& path, int width, int height) {
    return Call("track", Device::cpu()).run([&](Context& context) {
      return Tensor::adopt(to_device(context, load_track_points(context, path, width, height)),
                           Device::cpu());
    });
  });
  module.def("load_track_mask", [](const fs::path& path, int width, int height) {
    return Call("track", Device::cpu()).run([&](Context& context) {
      return adopt_image(load_track_mask(context, path, width, height), {height, width});
    });
  });
  nb::class_<HeldTracker>(module, "Tracker")
      .def_static("make", make_tracker)
      .def("device",
           [](HeldTracker& held) { return HeldTracker::Use(held, "Tracker")->device().name(); })
      .def("set_mask", set_mask, nb::arg().none())
      .def("update", update, nb::arg().none())
      .def("track_all", track_all);
}

}  // namespace trilume::python
