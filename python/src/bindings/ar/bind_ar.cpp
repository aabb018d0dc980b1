// The augmenter, and whole videos.

#include "trilume/ar/options.h"
#include "trilume/io/mesh_file.h"

#include "bindings/frames.h"
#include "bindings/softbody/soft_world.h"
#include "support/records.h"
#include "support/runtime.h"

namespace trilume::python {
namespace {

namespace fs = std::filesystem;
using namespace ar;
using HeldAugmenter = Held<Augmenter>;

using FrameSize = std::optional<std::array<int, 2>>;

Calibration make_calibration(const CameraMatrix& k, const std::vector<double>& distortion,
                             const FrameSize& size, nb::handle lens) {
  Calibration camera{size ? (*size)[0] : 0, size ? (*size)[1] : 0};
  camera.lens = value_of<LensModel>(lens, {"Calibration", "lens"});
  camera.set_intrinsics(k);
  camera.set_distortion(distortion, "Calibration: distortion");
  return camera;
}

Calibration calibration_from(nb::handle camera) {
  const auto rows = nb::cast<std::array<Vec3d, 3>>(as_sequence(camera.attr("K")));
  return make_calibration(trilume::bit_cast<CameraMatrix>(rows),
                          nb::cast<std::vector<double>>(as_sequence(camera.attr("distortion"))),
                          nb::cast<FrameSize>(camera.attr("size")), camera.attr("lens"));
}

Record calibration_fields(const Calibration& camera) {
  return named(
      "K"_a = camera.intrinsics(), "distortion"_a = camera.distortion,
      "lens"_a = to_python(camera.lens),
      "size"_a = camera.width > 0 ? nb::cast(Vec2i{camera.width, camera.height}) : nb::none());
}

Pose pose_from(nb::handle rvec, nb::handle tvec) {
  return {value_of<Vec3d>(rvec, {"ar", "rvec"}), value_of<Vec3d>(tvec, {"ar", "tvec"})};
}

Sighting sighting_from(nb::handle sighting) {
  return {.found = nb::cast<bool>(nb::bool_(sighting.attr("found"))),
          .pose = pose_from(sighting.attr("rvec"), sighting.attr("tvec")),
          .calibration = calibration_from(sighting.attr("calibration"))};
}

Record sighting_fields(const Sighting& seen) {
  return named("found"_a = seen.found, "corners"_a = seen.corners, "rvec"_a = seen.pose.rvec,
               "tvec"_a = seen.pose.tvec, "calibration"_a = calibration_fields(seen.calibration),
               "inliers"_a = seen.inliers);
}

/// The `custom` of "support/records.h" for the augmenter's keywords.
struct ArKeywords {
  Call& call;

  void operator()(nb::handle value, const Argument& /*argument*/, Calibration& camera) const {
    camera = calibration_from(value);
  }
  void operator()(nb::handle value, const Argument& argument, softbody::Material& material) const {
    SoftValues{call}(value, argument, material);
  }
  void operator()(nb::handle value, const Argument& argument,
                  std::optional<SoftModelOptions>& soft) const {
    if (value_of<bool>(value, argument)) soft.emplace();
  }
};

AugmenterOptions read_augmenter_options(Call& call, Options& keywords) {
  const bool has_model = !keywords.find("model").is_none();
  const auto refuse_unmet_needs = [&](const auto& /*member*/, const Option& option) {
    require(has_model || option.needs.empty() || keywords.find(option.name).is_none(),
            "{}: {} needs a model", call.function(), option.name);
  };
  for_each_option(ModelOptions{}, OptionUse::keyword, refuse_unmet_needs);
  for_each_option(SoftModelOptions{}, OptionUse::keyword, refuse_unmet_needs);
  auto options = read_keywords(keywords, AugmenterOptions{}, ArKeywords{call});
  keywords.read("warn_of_missing_textures", options.model.warn_of_missing_textures);
  const auto soft = read_keywords(keywords, SoftModelOptions{}, ArKeywords{call});
  require(options.model.soft || !(soft.material || soft.young || soft.spacing || soft.loose),
          "{}: material, young, spacing and loose need soft=True", call.function());
  if (options.model.soft) options.model.soft = soft;
  return options;
}

HeldAugmenter make_augmenter(std::string_view function, nb::handle device,
                             const nb::kwargs& values) {
  Call call(function, device_of(device));
  Options options(function, values);
  const AugmenterOptions chosen = read_augmenter_options(call, options);
  Target target;
  ImageArgument picture;
  if (const nb::handle path = options.find("path"); !path.is_none())
    target = value_of<fs::path>(path, call.argument("target"));
  if (const nb::handle array = options.find("picture"); !array.is_none()) {
    picture = borrow_frame(call, array, "target");
    target = picture.view;
  }
  target = choose_target(target, nb::cast<std::optional<TargetCorners>>(options.find("corners")));
  if (const nb::handle files = options.find("files"); !files.is_none())
    validate(options_from<Files>(function, files), target);
  const nb::handle mesh = options.find("model");
  const Mesh* model = mesh.is_none() ? nullptr : nb::cast<MeshHandle&>(mesh).mesh.get();
  call.wait_for(call.device());
  return HeldAugmenter(call.run([&](Context& context) {
    return std::make_unique<Augmenter>(context, target, model, chosen);
  }));
}

Record sight(Call& call, Augmenter& augmenter, Options& options) {
  const ImageArgument frame = borrow_frame(call, options.find("frame"), "frame");
  return sighting_fields(
      call.run([&](Context& context) { return augmenter.track(context, frame.view); }));
}

/// The arguments of a call that draws.
struct Drawing {
  Drawing(Call& call, Options& options)
      : frame(borrow_frame(call, options.find("frame"), "frame")) {
    options.read("time", time);
    require(frame.tensor.shape.size() < 4, "Augmenter: frame must be one image, not a batch");
    const ImageArgument rgb{{},
                            {static_cast<std::uint8_t*>(nullptr), frame.view.width,
                             frame.view.height, 3, call.device()}};
    if (options.get_or("out_is_on_cpu", false) && call.device().is_cuda()) {
      Call on_cpu(call.function(), Device::cpu());
      out = make_result(on_cpu, rgb, rgb.view, options.find("out"));
    } else {
      out = make_result(call, rgb, rgb.view, options.find("out"));
    }
  }

  ImageArgument frame;
  double time = 0;
  ImageResult out;
};

Record update(Call& call, Augmenter& augmenter, Options& options) {
  const Drawing drawing(call, options);
  const Sighting seen = call.run([&](Context& context) {
    return augmenter.update(context, drawing.frame.view, drawing.time, drawing.out.view);
  });
  Record fields = sighting_fields(seen);
  fields["image"] = drawing.out.object;
  return fields;
}

ImageObject draw(Call& call, Augmenter& augmenter, Options& options) {
  const Drawing drawing(call, options);
  const nb::handle given = options.find("sighting");
  Sighting seen = given.is_none() ? Sighting{} : sighting_from(given);
  std::optional<Pose> pose;
  if (const nb::handle rvec = options.find("rvec"); !rvec.is_none())
    pose = pose_from(rvec, options.find("tvec"));
  if (const nb::handle matrix = options.find("matrix"); !matrix.is_none())
    pose = Pose::from_matrix(value_of<Matrix4>(matrix, call.argument("pose")));
  call.run([&](Context& context) {
    const ImageView& frame = drawing.frame.view;
    if (pose) seen = augmenter.sighting_at(context, *pose, frame.width, frame.height);
    augmenter.draw(context, frame, seen, drawing.time, drawing.out.view);
  });
  return drawing.out.object;
}

Record record(Call& call, Augmenter& augmenter, Options& options) {
  auto files = read_keywords<Files>(options);
  options.read("other_inputs", files.other_inputs);
  if (const nb::handle mesh = options.find("model"); !mesh.is_none()) {
    const auto model_path = options.get_or<fs::path>("model_path", {});
    for (const fs::path& path : companions_of(model_path, *nb::cast<MeshHandle&>(mesh).mesh))
      files.other_inputs.push_back(path);
  }
  std::vector<PoseRow> rows;
  const Summary summary = run_on_frames(call, options, [&](Context& context, FrameSource& source) {
    return augment_video(context, source, augmenter, files, {}, &rows);
  });
  return named("frames"_a = summary.frames, "frames_found"_a = summary.frames_found,
               "losses"_a = summary.losses, "focal"_a = summary.focal,
               "target_size"_a = summary.target_size,
               "rows"_a = nb::bytes(rows.data(), rows.size() * sizeof(PoseRow)));
}

}  // namespace

void bind_ar(nb::module_& module) {
  module.def(
      "load_calibration",
      [](nb::handle path, nb::handle lens) {
        std::optional<LensModel> model;
        if (!lens.is_none()) model = value_of<LensModel>(lens, {"load_calibration", "lens"});
        return calibration_fields(
            load_calibration(value_of<fs::path>(path, {"load_calibration", "path"}), model,
                             Runtime::get().settings().memory_limit));
      },
      "path"_a, "lens"_a.none());
  module.def(
      "make_calibration",
      [](const CameraMatrix& k, const std::vector<double>& distortion, const FrameSize& size,
         nb::handle lens) {
        return calibration_fields(make_calibration(k, distortion, size, lens));
      },
      "k"_a, "distortion"_a, "size"_a.none(), "lens"_a.none());
  module.def("pose_matrix",
             [](nb::handle rvec, nb::handle tvec) { return pose_from(rvec, tvec).matrix(); });
  module.def("project", [](nb::handle sighting, const std::vector<Vec3d>& points) {
    const Sighting seen = sighting_from(sighting);
    std::vector<Vec2<double>> pixels;
    pixels.reserve(points.size());
    for (const Vec3d point : points) pixels.push_back(project(seen, point));
    return pixels;
  });
  nb::class_<HeldAugmenter>(module, "Augmenter")
      .def_static("make", make_augmenter)
      .def("status",
           [](HeldAugmenter& held) {
             const HeldAugmenter::Use augmenter(held, "Augmenter");
             return named("device"_a = augmenter->device().name(),
                          "target_size"_a = augmenter->target_size(),
                          "knows_focal"_a = augmenter->knows_focal());
           })
      .def("track", on_held("Augmenter", sight))
      .def("update", on_held("Augmenter", update))
      .def("draw", on_held("Augmenter", draw))
      .def("record", on_held("ar", record));
}

}  // namespace trilume::python
