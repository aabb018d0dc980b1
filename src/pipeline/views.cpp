#include "trilume/pipeline/views.h"

#include <algorithm>
#include <set>
#include <span>

#include <fmt/ranges.h>

#include "trilume/mesh/measure.h"

#include "core/host_memory.h"
#include "core/require.h"
#include "core/text.h"
#include "pipeline/batch.h"
#include "pipeline/view_writer.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;

/// Checks a job, and fills in what follows from its source, its maps and its other outputs.
RenderJob settled(RenderJob job, const SceneSource& source, const ViewFiles& files) {
  const std::set<ViewMap> maps(job.maps.begin(), job.maps.end());
  job.maps.assign(maps.begin(), files.archive.empty() ? maps.begin() : maps.end());
  require(files.archive.empty() || !maps.empty(), "render: `maps` is empty");
  const auto is_wanted = [&](ViewMap map, const fs::path& file) {
    return !file.empty() || std::ranges::count(job.maps, map) > 0;
  };
  RenderOptions& render = job.render;
  render.color = is_wanted(ViewMap::color, files.color);
  render.depth = is_wanted(ViewMap::depth, files.depth);
  render.normals = is_wanted(ViewMap::normals, files.normals);
  render.ids = is_wanted(ViewMap::ids, files.ids);
  // Loading has already warned of missing textures.
  if (source.scene == nullptr) render.warn_of_missing_textures = false;
  if (!render.up) render.up = job.camera.up;
  if (!job.camera.up) job.camera.up = render.up;

  require(!job.normalize || source.files.size() == 1, "render: `normalize` takes one mesh{}",
          source.scene != nullptr ? "'s file, not a scene" : "");
  const std::string_view unused = render.color ? "" : first_changed(render, "color");
  require(unused.empty(), "render: `{}` shapes the colour picture, so it needs color in `maps`",
          unused);
  auto& colors = render.instance_colors;
  const std::size_t meshes =
      source.scene != nullptr ? source.scene->instances().size() : source.files.size();
  if (colors.size() == 1) colors = std::vector(meshes, colors[0]);
  require(colors.empty() || colors.size() == meshes,
          "render: `instance_colors` has {} colours for {} mesh{}", colors.size(), meshes,
          meshes == 1 ? "" : "es");

  if (job.cameras) {
    CameraOptions lens = job.camera;
    lens.up.reset();
    require(!job.orbit && first_changed(lens).empty(),
            "render: given cameras take the place of an orbit, a size, `fov`, `eye` and `look_at`");
    validate(*job.cameras);
    if (job.normalize) job.cameras->normalization = {};
    job.camera.width = job.cameras->cameras[0].width;
    job.camera.height = job.cameras->cameras[0].height;
  }
  require_in_range(job, "render");
  job.orbit ? validate(job.camera, *job.orbit) : validate(job.camera);
  validate(render);
  validate(job.surfels);
  return job;
}

/// Empty for the one plain view.
std::optional<int> count_views(const RenderJob& job) {
  if (job.cameras) return static_cast<int>(job.cameras->cameras.size());
  return job.orbit ? std::optional(job.orbit->views) : std::nullopt;
}

/// About how long one core takes to draw all views of a model.
double seconds_to_draw(const RenderJob& job) {
  constexpr double seconds_per_sample = 8e-7;
  return seconds_per_sample * job.camera.width * job.camera.height * count_views(job).value_or(1) *
         (job.render.color ? job.render.samples : 1);
}

/// Turns a point cloud into discs. Returns why there is nothing to draw, or else null.
const char* make_drawable(Context& context, const SurfelOptions& options, Mesh& mesh) {
  if (!mesh.triangles.empty()) return nullptr;
  if (mesh.positions.empty()) return "the file has no faces and no points";
  if (!is_point_cloud(mesh)) return "the file has no faces, and lines are not drawn";
  if (const Box3f box = bounds(context, mesh.positions); !options.radius && box.min == box.max)
    return "the file has no faces, and a single point needs --point-radius";
  mesh = make_surfels(context, mesh, options);
  return nullptr;
}

/// Makes a file drawable, and moves it to the cameras' coordinates by the matrix that it returns.
/// Having nothing to draw is an error for a file that is alone, and otherwise a warning.
Matrix4 prepare_to_draw(Context& context, const RenderJob& job, bool is_alone, FileGeometry& file) {
  Mesh* mesh = file.mesh();
  if (const char* fault = mesh != nullptr ? make_drawable(context, job.surfels, *mesh) : nullptr) {
    if (is_alone) throw FileError(file.name(), fault);
    context.warn(at_line(file.name(), 0, fault));
    *mesh = {.up = mesh->up};
  }
  if (job.normalize) return file.normalize(context);
  if (!job.cameras || job.cameras->normalization == Matrix4{}) return {};
  file.transform(context, job.cameras->normalization);
  return job.cameras->normalization;
}

/// Gives each instance the colour of its file.
RenderOptions colored_by_file(const JobScene& files, RenderOptions options) {
  const auto of_files = std::exchange(options.instance_colors, {});
  for (std::size_t i = 0; !of_files.empty() && i < files.scene().instances().size(); ++i)
    options.instance_colors.push_back(of_files[files.file_of(i)]);
  return options;
}

std::vector<Camera> cameras_for(Context& context, const Scene& scene, const RenderJob& job) {
  if (job.cameras) return job.cameras->cameras;
  if (job.orbit) return make_cameras(context, scene, job.camera, *job.orbit);
  return {make_camera(context, scene, job.camera)};
}

void warn_of_blank_views(const Context& context, const std::vector<Index>& blank, Index total) {
  if (blank.empty()) return;
  constexpr std::size_t most_listed = 8;
  const std::span listed(blank.data(), std::min(blank.size(), most_listed));
  std::string list = fmt::format("{}", fmt::join(listed, ", "));
  if (blank.size() > most_listed) list += fmt::format(" and {} more", blank.size() - most_listed);
  context.warn(total == 1 ? "the view is blank: it shows only the background"
                          : fmt::format("{} of {} views {} blank: {}", blank.size(), total,
                                        blank.size() == 1 ? "is" : "are", list));
}

/// Starts an NPZ file of views with everything but their pixels.
void archive_cameras(JobRun& run, const CameraSet& views, const RenderJob& job,
                     NpzArchive& archive) {
  std::vector<CameraMatrix> intrinsics;
  std::vector<Matrix4> poses;
  for (const Camera& camera : views.cameras) {
    intrinsics.push_back(camera.intrinsics());
    poses.push_back(camera.world_to_camera);
  }
  archive.add("format_version", npz_version);
  archive.add<double>(run.host(), "K", {std::ssize(poses), 3, 3}, host_view(intrinsics));
  archive.add<double>(run.host(), "world_to_camera", {std::ssize(poses), 4, 4}, host_view(poses));
  archive.add("normalization", views.normalization);
  if (job.orbit && job.orbit->orbit == Orbit::scattered) archive.add("seed", job.orbit->seed);
}

void archive_views(JobRun& run, const RenderJob& job, const ViewRange& range,
                   const Rendering& rendering, NpzArchive& archive) {
  const std::size_t most_waiting_bytes =
      std::min<std::size_t>(512 << 20, HostMemory(run.host()).limit() / 16);
  if (archive.waiting_bytes() > most_waiting_bytes) archive.compress();
  for_each_map(rendering, [&]<class T>(ViewMap map, const Image<T>& image) {
    if (std::ranges::count(job.maps, map) == 0) return;
    const std::string name(choice_name(map));
    range.first == 0
        ? archive.add<T>(run.context(), name, stack_shape(image, range), image.values())
        : archive.append(run.context(), name, image.values());
  });
}

/// Draws the views a few at a time, and gives them to the archive, if there is one, and the
/// writers.
void draw_views(JobRun& run, const JobScene& files, const RenderJob& job, const CameraSet& views,
                NpzArchive* archive, std::array<MapWriter, 4> writers = {}) {
  constexpr Index pixels_at_once = 1 << 23;
  Context& context = run.context();
  const std::vector<Camera>& cameras = views.cameras;
  const Index total = std::ssize(cameras);
  const Index step =
      std::clamp<Index>(pixels_at_once / cameras[0].width / cameras[0].height, 1, 32);
  const auto shown = report_only(context, total > step ? "views" : "rendering");
  if (archive != nullptr) archive_cameras(run, views, job, *archive);
  if (job.render.ids) files.require_ids();
  const Renderer renderer(context, files.scene(), colored_by_file(files, job.render));
  std::vector<Index> blank;
  for (Index first = 0; first < total; first += step) {
    context.report_progress("views", static_cast<double>(first) / static_cast<double>(total));
    const ViewRange range{first, std::min(step, total - first), total};
    Rendering rendering = renderer.render_views(
        context, {cameras.begin() + first, cameras.begin() + first + range.count});
    files.number_map_by_file(context, rendering.ids.values());
    for (const int view : blank_views(context, rendering, job.render))
      blank.push_back(first + view);
    run.end_stage("render");
    for_each_map(rendering, [&](ViewMap map, const auto& image) {
      writers[static_cast<int>(map)].write(run, range, image);
    });
    if (archive != nullptr) archive_views(run, job, range, rendering, *archive);
    run.end_stage("write");
  }
  warn_of_blank_views(context, blank, total);
}

/// Opens a file that holds all views. Gives null for an empty path.
OutputFile* open_for_all_views(JobRun& run, const fs::path& path, std::string_view extension) {
  if (path.empty()) return nullptr;
  require(!NumberedName::parse(path), "render: {} holds all views, so its name takes no number",
          excerpt(path.native()));
  OutputFile& file = run.open_output(path);
  require_extension(file, extension);
  return &file;
}

}  // namespace

JobSettings settings_of(const RenderJob& job) {
  JobSettings settings("render");
  settings.set("format_version", npz_version);
  settings.add(job);
  settings.add(job.camera);
  settings.add(job.render);
  settings.add(job.surfels, "point_");
  if (job.render.up != job.camera.up) settings.set("floor_up", as_json<Json>(job.render.up));
  if (job.render.color && job.render.transparent) settings.set("background", nullptr);
  settings.erase("transparent");
  if (job.orbit) {
    const bool is_scattered = job.orbit->orbit == Orbit::scattered;
    settings.add(*job.orbit);
    settings.erase("views");
    settings.set(is_scattered ? "views" : "turntable", job.orbit->views);
    is_scattered ? settings.set("seed", job.orbit->seed) : settings.erase("seed");
  }
  if (job.cameras) {
    settings.set("cameras", as_json<Json>(job.cameras->cameras));
    const Matrix4& normalization = job.cameras->normalization;
    if (normalization != Matrix4{}) settings.set("normalization", normalization.rows);
    settings.set_file(job.cameras->file, {"cameras", "normalization", "size"});
  }
  // This is the order of the first release, which compares them in order. Later ones follow these.
  // clang-format off
  settings.put_first({"command", "format_version", "maps", "normalize", "smooth_normals", "size",
      "fov", "eye", "look_at", "up", "views", "turntable", "seed", "elevation", "distance", "cameras",
      "normalization", "solid_maps", "point_radius", "samples", "shading", "floor_shadow", "shadows",
      "background", "opacity", "layers", "floor_height", "instance_colors"});
  // clang-format on
  return settings;
}

ViewSummary save_views(const JobContext& where, const SceneSource& source, const ViewFiles& files,
                       RenderJob job) {
  JobRun run(where, "render", {job.cameras ? job.cameras->file : ""}, &source);
  job = settled(std::move(job), source, files);
  const std::array paths{files.color, files.depth, files.normals, files.ids};
  std::array<MapWriter, 4> writers;
  for_each_map({}, [&]<class T>(ViewMap map, const Image<T>&) {
    const int i = static_cast<int>(map);
    if (!paths[i].empty()) writers[i].open<T>(run, paths[i], count_views(job));
  });
  OutputFile* archive_file = open_for_all_views(run, files.archive, ".npz");
  OutputFile* camera_file = open_for_all_views(run, files.cameras, ".json");
  run.start(scene_seconds_per_gigabyte, seconds_to_draw(job));

  CameraSet views{.normalization = job.cameras ? job.cameras->normalization : Matrix4{}};
  const JobScene scene = run.scene_of(source, [&](FileGeometry& file) {
    views.normalization = prepare_to_draw(run.context(), job, source.files.size() == 1, file);
  });
  views.cameras = cameras_for(run.context(), scene.scene(), job);
  NpzArchive archive(run.host());
  draw_views(run, scene, job, views, archive_file != nullptr ? &archive : nullptr, writers);
  if (archive_file != nullptr) archive.write(*archive_file);
  if (camera_file != nullptr) write_cameras(views, *camera_file);
  run.commit();
  return {views, scene.scene().triangle_count()};
}

BatchResult render_each(const JobContext& where, const Batch& batch, const RenderJob& job) {
  // Each model is settled as one file that goes to an archive.
  const RenderJob common = settled(job, {.files = {"model"}}, {.archive = "model.npz"});
  const auto compute = [&](JobRun& run, FileGeometry file, const BatchItem& item,
                           NpzArchive& archive) {
    RenderJob own = common;
    if (own.orbit && own.orbit->orbit == Orbit::scattered)
      own.orbit->seed = seed_for(item, own.orbit->seed);
    CameraSet views{.normalization = prepare_to_draw(run.context(), own, true, file)};
    const JobScene scene(run.context(), std::move(file));
    run.end_stage("build");
    views.cameras = cameras_for(run.context(), scene.scene(), own);
    draw_views(run, scene, own, views, &archive);
  };
  return run_batch(where, "render_each", batch,
                   {.settings = settings_of(common),
                    .seconds_per_gigabyte = scene_seconds_per_gigabyte,
                    .seconds_per_model = seconds_to_draw(common),
                    .compute = compute});
}

}  // namespace trilume
