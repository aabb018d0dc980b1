#include <algorithm>

#include <fmt/format.h>

#include "trilume/core/error.h"
#include "trilume/mesh/measure.h"

#include "commands/render_outputs.h"
#include "core/function_ref.h"
#include "core/text.h"
#include "support/batch.h"
#include "support/camera_file.h"

namespace trilume::cli {
namespace {

namespace fs = std::filesystem;

constexpr double seconds_per_gigabyte = 20;

/// Turns a point cloud into discs. Returns why there is nothing to draw, if there is not.
std::optional<FileError> make_drawable(Job& job, const SurfelOptions& options,
                                       const fs::path& input, Mesh& mesh) {
  if (!mesh.triangles.empty()) return {};
  if (mesh.positions.empty()) return FileError(input, "the file has no faces and no points");
  if (!mesh.segments.empty() && mesh.points.empty())
    return FileError(input, "the file has no faces, and lines are not drawn");
  if (const Box3f box = bounds(job.context(), mesh.positions);
      !options.radius && box.min == box.max)
    return FileError(input, "the file has no faces, and a single point needs --point-radius");
  mesh = make_surfels(job.context(), mesh, options);
  return {};
}

void warn_of_blank_views(Job& job, const std::vector<Index>& blank, Index total) {
  if (blank.empty()) return;
  constexpr std::size_t most_listed = 8;
  std::string list;
  for (std::size_t i = 0; i < std::min(blank.size(), most_listed); ++i)
    list += fmt::format("{}{}", i == 0 ? "" : ", ", blank[i]);
  if (blank.size() > most_listed) list += fmt::format(" and {} more", blank.size() - most_listed);
  job.warn(total == 1 ? "the view is blank: it shows only the background"
                      : fmt::format("{} of {} views {} blank: {}", blank.size(), total,
                                    blank.size() == 1 ? "is" : "are", list));
}

/// Draws a few views at a time, so that memory does not grow with their number.
void draw_views(Job& job, const Scene& scene, const std::vector<Camera>& cameras,
                const RenderOptions& options,
                FunctionRef<void(const ViewBatch&, const Rendering&)> take) {
  constexpr Index batch_pixels = 1 << 23;
  const Index total = std::ssize(cameras);
  const Index step = std::clamp<Index>(batch_pixels / cameras[0].width / cameras[0].height, 1, 32);
  if (total > step) job.show_only_progress_of("views");
  const Renderer renderer(job.context(), scene, options);
  std::vector<Index> blank;
  for (Index first = 0; first < total; first += step) {
    job.context().report_progress("views", static_cast<double>(first) / static_cast<double>(total));
    const ViewBatch batch{first, std::min(step, total - first), total};
    const Rendering rendering = renderer.render_views(
        job.context(), {cameras.begin() + first, cameras.begin() + first + batch.count});
    for (const int view : blank_views(job.context(), rendering, options))
      blank.push_back(first + view);
    job.end_stage("render");
    take(batch, rendering);
    job.end_stage("write");
  }
  warn_of_blank_views(job, blank, total);
}

class RenderCommand final : public Command {
 public:
  Description describe() override {
    Description description{
        .name = "render",
        .summary = "Draw meshes from one view or many, with depth, normal and id maps on request",
        .examples =
            {"render model.obj -o model.png",
             "render scan.obj -o scan.png --up 0,0,1 --size 3840x2160 --samples 32 --transparent",
             "render room.obj chair.obj -o view.png --eye 2,1.6,-3 --look-at 0,1,0 --fov 60",
             "render model.obj --depth depth.npy --ids ids.npy --json",
             "render model.glb --turntable 36 -o turn_%03d.png --cameras cameras.json",
             "render --each models/ --out-dir views/ --views 24 --size 512x512 --normalize"},
        .reads_meshes = true,
        .options = {
            {"MESH", "FILE", "Meshes or point clouds, drawn together; - for standard input",
             [this](Text t) { inputs_.emplace_back(t); }, false, true},
            {"-o,--output", "FILE",
             "The picture, as PNG (view_%03d.png for many) or NPY; or an NPZ of maps and cameras",
             [this](Text t) { (lower_case(t).ends_with(".npz") ? archive_path_ : paths_[0]) = t; }},
            {"--depth", "FILE", "Distance along the camera's axis, as NPY or CSV; inf for none",
             [this](Text t) { paths_[1] = t; }},
            {"--normals", "FILE", "World normals, turned toward the camera; 0 for none",
             [this](Text t) { paths_[2] = t; }},
            {"--ids", "FILE", "The mesh and triangle at each pixel; -1 for none",
             [this](Text t) { paths_[3] = t; }},
            {"--cameras", "FILE", "Save each view's K and world_to_camera, as JSON",
             [this](Text t) { cameras_path_ = t; }}}};
    request_.add_options(description.options);
    batch_.add_options(description.options);
    return description;
  }

  void run(Job& job) override {
    const bool each = batch_.is_wanted(!inputs_.empty(), "MESH");
    if (each != output_names().empty()) {
      throw UsageError(each ? "--each takes --out-dir and --maps, not the names of outputs"
                            : "give an output, as in -o model.png");
    }
    request_.settle(each ? 1 : inputs_.size(), each || archive_path_, paths_[0].has_value());
    each ? render_each(job) : render_one(job);
  }

 private:
  void render_each(Job& job) const {
    const auto compute = [&](Mesh& mesh, const Model& model, NpzArchive& archive) {
      if (const auto fault = make_drawable(job, request_.surfels(), model.input, mesh))
        throw FileError(*fault);
      ViewPlan plan;
      plan.normalization = request_.normalize(job.context(), mesh);
      if (const auto seed = request_.seed()) plan.seed = seed_for(model, *seed);
      const Scene scene(job.context(), std::move(mesh));
      job.end_stage("build");
      plan.cameras = request_.cameras(job.context(), scene, plan.seed);
      archive_plan(job, plan, archive);
      draw_views(job, scene, plan.cameras, request_.options(),
                 [&](const ViewBatch& batch, const Rendering& rendering) {
                   archive_views(job, request_.archive_results(), batch, rendering, archive);
                 });
    };
    batch_.run(job, {.settings = request_.settings(),
                     .seconds_per_gigabyte = seconds_per_gigabyte,
                     .seconds_per_model = request_.seconds_to_draw(),
                     .extension_for = [](const fs::path&) { return ".npz"; },
                     .compute = compute});
  }

  void render_one(Job& job) {
    open_outputs(job);
    job.start(seconds_per_gigabyte, request_.seconds_to_draw());
    ViewPlan plan{.seed = request_.seed()};
    const Scene scene(job.context(), load_meshes(job, plan.normalization));
    job.end_stage("build");
    plan.cameras = request_.cameras(job.context(), scene, plan.seed);
    write_views(job, scene, plan);

    const Camera& camera = plan.cameras[0];
    job.result() = {{"width", camera.width},
                    {"height", camera.height},
                    {"triangles", scene.triangle_count()},
                    {"camera", describe_camera(camera)}};
    if (request_.views()) job.result()["cameras"] = describe_cameras(plan.cameras);
    if (request_.normalizes()) job.result()["normalization"] = plan.normalization.rows;
    job.report(
        fmt::format("Wrote {}: {}{}x{}, {}", output_names(),
                    request_.views() ? counted(std::ssize(plan.cameras), "view") + " of " : "",
                    camera.width, camera.height, counted(scene.triangle_count(), "triangle")));
  }

  /// Finds every fault that it can before the long work starts.
  void open_outputs(Job& job) {
    std::vector<fs::path> inputs = inputs_;
    if (const auto& path = request_.camera_file()) inputs.push_back(*path);
    job.set_inputs(inputs);
    ResultChoice wanted{};
    for_each_result({}, [&]<class T>(int result, const Image<T>&) {
      const std::optional<fs::path>& path = paths_[result];
      wanted[result] = path.has_value();
      if (path) files_[result].open<T>(job, *path, request_.views());
    });
    request_.want(wanted);
    for (const auto& path : {archive_path_, cameras_path_}) {
      if (!path || !parse_numbered_name(*path)) continue;
      throw UsageError(excerpt(path->native()) + " holds all views, so its name takes no number");
    }
    if (archive_path_) archive_file_ = &job.open_output(*archive_path_);
    if (!cameras_path_) return;
    cameras_file_ = &job.open_output(*cameras_path_);
    if (!cameras_file_->is_stream() && cameras_file_->extension() != ".json")
      throw FileError(*cameras_path_, "the name must end in .json");
  }

  std::vector<std::shared_ptr<const Mesh>> load_meshes(Job& job, Matrix4& normalization) const {
    std::vector<std::shared_ptr<const Mesh>> meshes;
    for (const fs::path& input : inputs_) {
      Mesh mesh = job.load(input);
      if (const auto fault = make_drawable(job, request_.surfels(), input, mesh)) {
        if (inputs_.size() == 1) throw FileError(*fault);
        job.warn(fault->what());
      }
      normalization = request_.normalize(job.context(), mesh);
      meshes.push_back(std::make_shared<Mesh>(std::move(mesh)));
    }
    return meshes;
  }

  void write_views(Job& job, const Scene& scene, const ViewPlan& plan) {
    NpzArchive archive(job.host());
    if (archive_file_ != nullptr) archive_plan(job, plan, archive);
    draw_views(job, scene, plan.cameras, request_.options(),
               [&](const ViewBatch& batch, const Rendering& rendering) {
                 for_each_result(rendering, [&](int result, const auto& image) {
                   files_[result].write(job, batch, image);
                 });
                 if (archive_file_ != nullptr)
                   archive_views(job, request_.archive_results(), batch, rendering, archive);
               });
    if (archive_file_ != nullptr) archive.write(*archive_file_);
    if (cameras_file_ != nullptr)
      cameras_file_->write(format_cameras(plan.cameras, plan.normalization));
    job.commit_outputs();
    job.end_stage("write");
  }

  /// Empty when there are none.
  std::string output_names() const {
    std::string names;
    for (const auto& path :
         {archive_path_, paths_[0], paths_[1], paths_[2], paths_[3], cameras_path_}) {
      if (path) names += (names.empty() ? "" : ", ") + printable(path->native());
    }
    return names;
  }

  std::vector<fs::path> inputs_;
  /// In the order of `result_names`.
  std::array<std::optional<fs::path>, 4> paths_;
  std::array<ViewFiles, 4> files_;
  std::optional<fs::path> archive_path_;
  std::optional<fs::path> cameras_path_;
  OutputFile* archive_file_ = nullptr;
  OutputFile* cameras_file_ = nullptr;
  RenderRequest request_;
  Batch batch_;
};

}  // namespace

std::unique_ptr<Command> make_render_command() { return std::make_unique<RenderCommand>(); }

}  // namespace trilume::cli
