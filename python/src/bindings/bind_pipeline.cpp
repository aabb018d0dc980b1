// Binds whole jobs: batches of models, camera files, and one scene's views, hits and distances.

#include "trilume/pipeline/options.h"

#include "bindings/given_rays.h"
#include "bindings/model/model_handle.h"
#include "support/runtime.h"

namespace trilume::python {
namespace {

using FilePath = std::filesystem::path;

/// Reads an iterable of cameras, with the normalization that a `trilume.CameraSet` has.
void read_camera_set(nb::handle value, const Argument& argument, CameraSet& set) {
  read_member(value, argument, set.cameras, {}, nullptr);
  if (!nb::hasattr(value, "normalization")) return;
  read_value(value.attr("normalization"), {argument.function, "normalization"}, set.normalization);
}

RenderJob read_render_job(Options& options) {
  auto job = read_keywords<RenderJob>(
      options, {}, [](nb::handle value, const Argument& argument, CameraSet& set) {
        if (nb::isinstance<nb::str>(value) || nb::hasattr(value, "__fspath__")) {
          set = load_cameras(value_of<FilePath>(value, argument),
                             Runtime::get().settings().memory_limit);
        } else {
          read_camera_set(value, argument, set);
        }
      });
  for (const std::string_view map : choices<ViewMap>) {
    if (!options.find(map).is_none())
      throw_type_error(
          fmt::format("{}: list '{}' in maps, or leave it out", options.function(), map));
  }
  job.camera = read_keywords<CameraOptions>(options);
  job.render = read_keywords<RenderOptions>(options);
  for_each_option(OrbitOptions{}, OptionUse::keyword, [&](const auto&, const Option& option) {
    if (!job.orbit && !options.find(option.name).is_none())
      job.orbit = read_keywords<OrbitOptions>(options);
  });
  return job;
}

DistanceJob read_distance_job(Options& options) {
  auto job = read_keywords<DistanceJob>(options);
  job.distance = read_keywords<DistanceOptions>(options);
  job.mix = read_keywords<MixOptions>(options);
  job.region = read_keywords<Region>(options);
  return job;
}

ConvertJob read_convert_job(Options& options) {
  return read_keywords(options, ConvertJob{.save = read_keywords<MeshSaveOptions>(options)});
}

/// Binds a batch job, where `read_job` takes the job's own keywords.
template <class Job>
void bind_each(nb::module_& module, const char* name, Job (*read_job)(Options&),
               BatchResult (*each)(const JobContext&, const Batch&, const Job&)) {
  module.def(name, [=](nb::handle device, const Record& values) {
    Options options(name, values);
    auto batch = read_keywords<Batch>(options);
    options.read("files", batch.files);
    const Job job = read_job(options);
    options.refuse_others();
    Call call(name, device_of(device));
    return to_python(call.run([&](Context& context) {
      JobContext where(context);
      where.on_model = [&](const FilePath&, const std::string& error) {
        if (!error.empty()) context.warn(error);
        call.give_warnings_so_far();
      };
      return each(where, batch, job);
    }));
  });
}

/// Runs a job that writes the call's scene to the file that the keyword `path` names.
template <class Save>
void save_scene(SceneCall& call, Options& options, const Save& save) {
  const auto path = options.get<FilePath>("path");
  options.refuse_others();
  call.prepare_meshes();
  call.run([&](Context& context) { save(context, SceneSource{.scene = &call.scene()}, path); });
}

void save_scene_views(SceneCall& call, Options& options) {
  const RenderJob job = read_render_job(options);
  save_scene(call, options, [&](Context& context, const SceneSource& source, const FilePath& path) {
    save_views(context, source, {.archive = path}, job);
  });
}

void save_scene_hits(SceneCall& call, Options& options) {
  auto job = read_keywords<RaycastJob>(options);
  const GivenRays rays(call, options);
  QueryArrays arrays(call, nb::none(), job.rays.shape.emplace(rays.rows()));
  job.rays.arrays = rays.place_in(arrays);
  save_scene(call, options, [&](auto&&... given) { save_hits(given..., job); });
}

void save_scene_distances(SceneCall& call, Options& options) {
  DistanceJob job = read_distance_job(options);
  Tensor points;
  if (const nb::handle value = options.find("points"); !value.is_none()) {
    const Given given = borrow(call, value, "points");
    const Shape rows = given.rows(call, {3});
    // As in the command's files, points are float32 unless the scene needs float64.
    with_real(call.is_far(), [&]<class Real>(Real) {
      points = conform<Vec3<Real>>(call, given, rows);
      job.points = {.arrays = points.view<const Vec3<Real>>(), .shape = rows};
    });
  }
  save_scene(call, options, [&](auto&&... given) { save_distances(given..., job); });
}

/// Gives the handle of the model or the mesh that was saved.
nb::object convert_file(Call& call, Options& options) {
  const auto input = options.get<FilePath>("input");
  const auto output = options.get<FilePath>("output");
  const ConvertJob job = read_convert_job(options);
  MeshLoadOptions load;
  options.read("asset_root", load.asset_root);
  options.read("time", load.time);
  Conversion saved =
      call.run([&](Context& context) { return convert(context, input, output, job, load); });
  return saved.model ? nb::cast(make_handle(*std::move(saved.model), call.device()))
                     : nb::cast(make_handle(std::move(saved.mesh), call.device()));
}

Record describe_mesh(const MeshHandle& handle) {
  return to_record(on_mesh("info", handle, [](auto&... given) { return mesh_info(given...); }));
}

Record describe_model(const ModelHandle& handle) {
  return to_record(on_model("info", handle, [](auto&... given) { return mesh_info(given...); }));
}

Record describe_file(Call& call, Options& options) {
  const auto path = options.get<FilePath>("path");
  const auto load = read_keywords<MeshLoadOptions>(options);
  return to_record(call.run([&](Context& context) { return mesh_info(context, path, load); }));
}

PackageObject<"CameraSet"> load_camera_file(const nb::kwargs& values) {
  const CameraSet set = load_cameras(Options("load_cameras", values).get<FilePath>("path"),
                                     Runtime::get().settings().memory_limit);
  return construct<"CameraSet">(to_python(set.cameras), set.normalization);
}

void save_camera_file(const nb::kwargs& values) {
  Options options("save_cameras", values);
  CameraSet set;
  read_camera_set(options.find("cameras"), {"save_cameras", "cameras"}, set);
  save_cameras(set, options.get<FilePath>("path"));
}

}  // namespace

void bind_pipeline(nb::module_& module) {
  bind_each(module, "render_each", read_render_job, render_each);
  bind_each(module, "distance_each", read_distance_job, distance_each);
  bind_each(module, "convert_each", read_convert_job, convert_each);
  bind_each<bool>(
      module, "info_each", [](Options&) { return true; },
      [](const JobContext& where, const Batch& batch, const bool&) {
        return info_each(where, batch);
      });
  bind_query(module, "save_views", save_scene_views);
  bind_query(module, "save_hits", save_scene_hits);
  bind_query(module, "save_distances", save_scene_distances);
  module.def("convert", on_device("convert", convert_file));
  module.def("info", describe_mesh);
  module.def("info", describe_model);
  module.def("file_info", on_device("info", describe_file));
  module.def("load_cameras", load_camera_file);
  module.def("save_cameras", save_camera_file);
}

}  // namespace trilume::python
