// The bindings of corners, flow, the tracker, and whole videos. The package passes on all of a
// function's arguments as keywords, of which these read the ones that the option tables name.

#include "trilume/track/options.h"

#include "bindings/frames.h"
#include "support/records.h"

namespace trilume::python {
namespace {

using HeldTracker = Held<Tracker>;

ImageArgument borrow_mask(Call& call, Options& options) {
  const nb::handle object = options.find("mask");
  return object.is_none() ? ImageArgument{} : borrow_frame(call, object, "mask");
}

/// Takes points of any shape that ends in 2, such as OpenCV's (N, 1, 2).
Tensor borrow_points(Call& call, nb::handle object, std::string_view name) {
  const Given given = borrow(call, object, name);
  return conform<Vec2f>(call, given, given.rows(call, {2}));
}

template <class T>
Tensor copy_values(Context& context, View<const T> values) {
  return Tensor::adopt(to_device(context, values), context.device());
}

PackageObject<"SelectedCorners"> corners_of(Call& call, Options& options) {
  const ImageArgument frame = borrow_frame(call, options.find("frame"), "frame");
  const ImageArgument mask = borrow_mask(call, options);
  const auto chosen = read_keywords<CornerOptions>(options);
  SelectedCorners corners = call.run(
      [&](Context& context) { return select_corners(context, frame.view, chosen, mask.view); });
  return construct<"SelectedCorners">("positions"_a = adopt_array(corners.positions, call.device()),
                                      "scores"_a = adopt_array(corners.scores, call.device()));
}

PackageObject<"TrackedPoints"> flow_of(Call& call, Options& options) {
  const ImageArgument first = borrow_frame(call, options.find("first"), "first");
  const ImageArgument second = borrow_frame(call, options.find("second"), "second");
  const Tensor points = borrow_points(call, options.find("points"), "points");
  const nb::handle guessed = options.find("guesses");
  const Tensor guesses = guessed.is_none() ? Tensor{} : borrow_points(call, guessed, "guesses");
  const auto chosen = read_keywords<FlowOptions>(options);
  TrackedPoints found = call.run([&](Context& context) {
    return track_points(context, first.view, second.view, points.view<const Vec2f>(), chosen,
                        guesses.view<const Vec2f>());
  });
  const Shape rows(points.shape.begin(), points.shape.end() - 1);
  const auto adopt = [&](auto& buffer) { return adopt_array(buffer, call.device(), rows); };
  return construct<"TrackedPoints">("positions"_a = adopt(found.positions),
                                    "status"_a = adopt(found.status),
                                    "backward_errors"_a = adopt(found.backward_errors));
}

HeldTracker make_tracker(Call& call, Options& options) {
  const bool has_points = !options.find("points").is_none();
  const TrackerOptions chosen =
      read_keywords(options, TrackerOptions{.corners = {.features = default_features(has_points)}},
                    [&](nb::handle given, const Argument& argument, std::vector<Vec2f>& target) {
                      const Tensor points = borrow_points(call, given, argument.name);
                      target = call.run([&](Context& context) {
                        return to_host(context, points.view<const Vec2f>());
                      });
                    });
  return HeldTracker(
      call.run([&](Context& context) { return std::make_unique<Tracker>(context, chosen); }));
}

void set_mask(Call& call, Tracker& tracker, Options& options) {
  const ImageArgument mask = borrow_mask(call, options);
  call.run([&](Context& context) { tracker.set_mask(context, mask.view); });
}

PackageObject<"Tracks"> update(Call& call, Tracker& tracker, Options& options) {
  const ImageArgument frame = borrow_frame(call, options.find("frame"), "frame");
  Tracks now;
  const auto arrays = call.run([&](Context& context) {
    now = tracker.update(context, frame.view);
    return std::vector<std::pair<const char*, Tensor>>{
        {"ids", copy_values(context, now.ids)},
        {"positions", copy_values(context, now.positions)},
        {"previous", copy_values(context, now.previous)},
        {"ages", copy_values(context, now.ages)},
        {"lost_ids", copy_values(context, now.lost_ids)},
        {"lost_positions", copy_values(context, now.lost_positions)},
        {"lost_reasons", copy_values(context, now.lost_reasons)}};
  });
  Record tracks = named("frame"_a = now.frame);
  for (const auto& [name, tensor] : arrays) tracks[name] = to_array(tensor);
  return construct<"Tracks">(**tracks);
}

/// Makes the columns of a table, of which `last` is the one that the live and the lost do not
/// share.
template <class T>
Record track_columns(Context& host, const TrackRows& rows, View<const T> last) {
  const auto column = [&](const auto& values) { return to_array(copy_values(host, values)); };
  return named("frames"_a = column(host_view(rows.frames)), "ids"_a = column(host_view(rows.ids)),
               "positions"_a = column(host_view(rows.positions)), "last"_a = column(last));
}

Record track_all(Call& call, Tracker& tracker, Options& options) {
  auto files = read_keywords<TrackFiles>(options);
  options.read("inputs", files.other_inputs);
  const bool keeps_rows = options.get_or("keep", true);
  TrackTables tables;
  const TrackSummary sum = run_on_frames(call, options, [&](Context& context, FrameSource& source) {
    return track_video(context, source, tracker, files, {}, keeps_rows ? &tables : nullptr);
  });
  Context& host = call.context_on(Device::cpu());
  const auto& [live, times, lost, reasons] = std::as_const(tables);
  return named("frames"_a = sum.frames, "tracks"_a = sum.tracks,
               "lost"_a = named("left_image"_a = sum.left_image,
                                "too_little_texture"_a = sum.too_little_texture,
                                "failed_backward_check"_a = sum.failed_backward_check,
                                "changed_appearance"_a = sum.changed_appearance),
               "rows"_a = track_columns(host, live, host_view(times)),
               "lost_rows"_a = track_columns(host, lost, host_view(reasons)));
}

}  // namespace

void bind_tracking(nb::module_& module) {
  module.def("select_corners", on_device("select_corners", corners_of));
  module.def("track_points", on_device("track_points", flow_of));
  module.def("load_track_points", [](const PathArgument& path, int width, int height) {
    return Call("track", Device::cpu()).run([&](Context& context) {
      return Tensor::adopt(to_device(context, load_track_points(context, path, width, height)),
                           Device::cpu());
    });
  });
  module.def("load_track_mask", [](const PathArgument& path, int width, int height) {
    return Call("track", Device::cpu()).run([&](Context& context) {
      return adopt_image(load_track_mask(context, path, width, height), {height, width});
    });
  });
  nb::class_<HeldTracker>(module, "Tracker")
      .def_static("make", on_device("Tracker", make_tracker))
      .def("device",
           [](HeldTracker& held) { return HeldTracker::Use(held, "Tracker")->device().name(); })
      .def("set_mask", on_held("Tracker", set_mask))
      .def("update", on_held("Tracker", update))
      .def("track_all", on_held("track", track_all));
}

}  // namespace trilume::python
