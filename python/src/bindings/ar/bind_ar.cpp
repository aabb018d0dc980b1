// The augmenter, and whole videos.

#include "trilume/io/mesh_file.h"

#include "ar/files/recorder.h"
#include "ar/spellings.h"
#include "bindings/frames.h"
#include "bindings/softbody/soft_world.h"
#include "support/records.h"
#include "video/record_video.h"

namespace trilume::python {
namespace {

namespace fs = std::filesystem;
using namespace ar;
using HeldAugmenter = Held<Augmenter>;

/// Its fields in their order, as `Calibration._fields` gives them.
Calibration calibration_from(nb::handle fields) {
  const auto number = [&](int k) { return nb::cast<double>(fields[k]); };
  return {nb::cast<int>(fields[0]),
          nb::cast<int>(fields[1]),
          number(2),
          number(3),
          number(4),
          number(5),
          nb::cast<std::array<double, 12>>(fields[6])};
}

nb::tuple to_fields(const Calibration& c) {
  return nb::make_tuple(c.width, c.height, c.fx, c.fy, c.cx, c.cy, c.distortion);
}

Pose pose_from(nb::handle rvec, nb::handle tvec) {
  return {value_of<Vec3d>(rvec, {"ar", "rvec"}), value_of<Vec3d>(tvec, {"ar", "tvec"})};
}

Sighting sighting_from(nb::handle sighting) {
  return {.found = nb::cast<bool>(nb::bool_(sighting.attr("found"))),
          .pose = pose_from(sighting.attr("rvec"), sighting.attr("tvec")),
          .calibration = calibration_from(sighting.attr("calibration").attr("_fields")())};
}

nb::tuple to_fields(const Sighting& seen) {
  return nb::make_tuple(seen.found, seen.corners, seen.pose.rvec, seen.pose.tvec,
                        to_fields(seen.calibration), seen.inliers);
}

ModelOptions read_model_options(Call& call, Options& options) {
  ModelOptions model;
  options.read("up", model.up);
  options.read("rotate", model.rotate);
  options.read("size", model.size);
  options.read("scale", model.scale);
  options.read("translate", model.translate);
  options.read("as_is", model.as_is);
  if (const nb::handle color = options.find("color"); !color.is_none())
    model.color = color_of(color, {call.function(), "color"});
  options.read("light", model.light);
  options.choose("shadow", shadow_names, model.shadow);
  options.read("samples", model.samples);
  options.read("warn_of_missing_textures", model.warn_of_missing_textures);

  SoftModelOptions soft;
  if (const nb::handle material = options.find("material"); !material.is_none())
    soft.material = soft_part_from<softbody::Material>(call, material, "material");
  options.read("young", soft.young);
  options.read("spacing", soft.spacing);
  options.read("loose", soft.loose);
  bool is_soft = false;
  options.read("soft", is_soft);
  require(is_soft || !(soft.material || soft.young || soft.spacing || soft.loose),
          "{}: material, young, spacing and loose need soft=True", call.function());
  if (is_soft) model.soft = soft;
  return model;
}

HeldAugmenter make_augmenter(std::string_view function, nb::handle device,
                             const nb::kwargs& values) {
  Call call(function, device_of(device));
  Options options(function, values);
  AugmenterOptions chosen{.model = read_model_options(call, options)};
  options.read("target_width", chosen.target_width);
  options.read("target_height", chosen.target_height);
  options.read("focal", chosen.focal);
  options.read("pixel_aspect", chosen.pixel_aspect);
  if (const nb::handle fields = options.find("calibration"); !fields.is_none())
    chosen.calibration = calibration_from(fields);

  Target target;
  ImageArgument picture;
  if (const nb::handle corners = options.find("corners"); !corners.is_none())
    target = nb::cast<TargetCorners>(corners);
  if (const nb::handle path = options.find("path"); !path.is_none())
    target = value_of<fs::path>(path, call.argument("target"));
  if (const nb::handle array = options.find("picture"); !array.is_none()) {
    picture = borrow_frame(call, array, "target");
    target = picture.view;
  }
  const nb::handle mesh = options.find("model");
  const Mesh* model = mesh.is_none() ? nullptr : nb::cast<MeshHandle&>(mesh).mesh.get();
  options.refuse_others();
  call.wait_for(call.device());
  return HeldAugmenter(call.run([&](Context& context) {
    return std::make_unique<Augmenter>(context, target, model, chosen);
  }));
}

nb::tuple sight(HeldAugmenter& held, nb::handle object) {
  const HeldAugmenter::Use augmenter(held, "Augmenter");
  Call call("Augmenter", augmenter->device());
  const ImageArgument frame = borrow_frame(call, object, "frame");
  return to_fields(
      call.run([&](Context& context) { return augmenter->track(context, frame.view); }));
}

/// The arguments of a call that draws.
struct Drawing {
  Drawing(Call& call, Options& options)
      : frame(borrow_frame(call, options.find("frame"), "frame")) {
    options.read("time", time);
    require(frame.tensor.shape.size() < 4, "Augmenter: frame must be one image, not a batch");
    const ImageArgument rgb{{},
                            packed_view(nullptr, ScalarType::uint8, frame.view.width,
                                        frame.view.height, 3, call.device())};
    bool is_on_cpu = false;
    options.read("out_is_on_cpu", is_on_cpu);
    if (is_on_cpu && call.device().is_cuda()) {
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

nb::tuple update(HeldAugmenter& held, const nb::kwargs& values) {
  const HeldAugmenter::Use augmenter(held, "Augmenter");
  Call call("Augmenter", augmenter->device());
  Options options(call.function(), values);
  const Drawing drawing(call, options);
  const Sighting seen = call.run([&](Context& context) {
    return augmenter->update(context, drawing.frame.view, drawing.time, drawing.out.view);
  });
  return nb::make_tuple(to_fields(seen), drawing.out.object);
}

nb::object draw(HeldAugmenter& held, const nb::kwargs& values) {
  const HeldAugmenter::Use augmenter(held, "Augmenter");
  Call call("Augmenter", augmenter->device());
  Options options(call.function(), values);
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
    if (pose) seen = augmenter->sighting_at(context, *pose, frame.width, frame.height);
    augmenter->draw(context, frame, seen, drawing.time, drawing.out.view);
  });
  return drawing.out.object;
}

nb::tuple record(HeldAugmenter& held, nb::handle frames, const nb::kwargs& values) {
  const HeldAugmenter::Use augmenter(held, "ar");
  Call call("ar", augmenter->device());
  Options options(call.function(), values);
  Files files;
  std::vector<fs::path> inputs;
  fs::path model_path;
  options.read("output", files.output);
  options.read("poses", files.poses);
  options.read("use_poses", files.use_poses);
  options.read("inputs", inputs);
  options.read("model_path", model_path);
  if (const nb::handle mesh = options.find("model"); !mesh.is_none()) {
    for (const fs::path& path : companions_of(model_path, *nb::cast<MeshHandle&>(mesh).mesh))
      inputs.push_back(path);
  }
  const auto recorder =
      run_on_frames(call, frames, options, [&](Context& context, FrameSource& source) {
        auto made = std::make_unique<ar::Recorder>(context, *augmenter, files, source.info(),
                                                   inputs, /*keeps_rows=*/true);
        record_video(context, source, *made,
                     [&](const VideoFrame& frame) { made->add(context, frame); });
        return made;
      });
  const Summary& sum = recorder->summary;
  return nb::make_tuple(sum.frames, sum.frames_found, sum.losses, sum.focal,
                        nb::bytes(recorder->rows.data(), recorder->rows.size()));
}

}  // namespace

void bind_ar(nb::module_& module) {
  module.def("load_calibration", [](nb::handle path) {
    return to_fields(load_calibration(value_of<fs::path>(path, {"load_calibration", "path"})));
  });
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
             return nb::make_tuple(augmenter->device().name(), augmenter->target_size(),
                                   augmenter->knows_focal());
           })
      .def("track", sight, nb::arg().none())
      .def("update", update)
      .def("draw", draw)
      .def("record", record);
}

}  // namespace trilume::python
