#include "trilume/render/render.h"

#include <fmt/core.h>

#include "core/require.h"
#include "core/text.h"
#include "io/image_writer.h"
#include "job.h"
#include "values.h"

namespace trilume::cli {
namespace {

/// One of the four results, and the file that it goes to if it is wanted.
template <class T>
struct ImageOutput {
  std::optional<std::filesystem::path> path;
  OutputFile* file = nullptr;

  bool open(Job& job) {
    if (!path) return false;
    file = &job.open_output(*path);
    image_format<T>(*file);
    return true;
  }
  void write(Context& context, const Image<T>& image) const {
    if (file != nullptr) write_image(context, image, *file);
  }
};

Json describe_camera(const Camera& camera) {
  const Vec3d eye = camera.eye();
  return {{"K", {{camera.fx, 0.0, camera.cx}, {0.0, camera.fy, camera.cy}, {0.0, 0.0, 1.0}}},
          {"world_to_camera", camera.world_to_camera.rows},
          {"eye", {eye.x, eye.y, eye.z}}};
}

class RenderCommand final : public Command {
 public:
  Description describe() override {
    using Text = const std::string&;
    return {.name = "render",
            .summary = "Draw meshes, with depth, normal and id maps on request",
            .examples =
                {"render model.obj -o model.png",
                 "render scan.obj -o scan.png --up 0,0,1 --size 3840x2160 --samples 32",
                 "render room.obj chair.obj -o view.png --eye 2,1.6,-3 --look-at 0,1,0 --fov 60",
                 "render model.obj --depth depth.npy --ids ids.npy --json"},
            .options = {
                {"MESH", "FILE", "Mesh files, drawn together; - for standard input",
                 [this](Text t) { inputs_.emplace_back(t); }, true, true},
                {"-o,--output", "FILE", "The picture, as PNG; - for standard output",
                 [this](Text t) { color_.path = t; }},
                {"--size", "WxH", "In pixels (default 1280x960)",
                 [this](Text t) {
                   const Vec2i size = parse_size(t);
                   camera_.width = size.x;
                   camera_.height = size.y;
                 }},
                {"--eye", "X,Y,Z", "Where the camera stands (default: so as to frame the model)",
                 [this](Text t) { camera_.eye = parse_vector(t); }},
                {"--look-at", "X,Y,Z", "What it looks at (default: the model's middle)",
                 [this](Text t) { camera_.look_at = parse_vector(t); }},
                {"--up", "X,Y,Z",
                 "The direction that is up (default: y for OBJ and glTF, and otherwise z)",
                 [this](Text t) { camera_.up = options_.up = parse_vector(t); }},
                {"--fov", "DEG", "The vertical field of view (default 30)",
                 [this](Text t) { camera_.fov = parse_number(t); }},
                {"--samples", "N", "For each pixel of the picture (default 8)",
                 [this](Text t) { options_.samples = parse_integer(t); }},
                {"--no-floor", "", "Cast no shadow below the model",
                 [this](Text) { options_.floor_shadow = false; }},
                {"--depth", "FILE", "Distance along the camera's axis, as NPY or CSV; inf for none",
                 [this](Text t) { depth_.path = t; }},
                {"--normals", "FILE", "World normals, turned toward the camera; 0 for none",
                 [this](Text t) { normals_.path = t; }},
                {"--smooth-normals", "", "Interpolate that map's normals, as the picture does",
                 [this](Text) { options_.smooth_normals = true; }},
                {"--ids", "FILE", "The mesh and triangle at each pixel; -1 for none",
                 [this](Text t) { ids_.path = t; }}}};
  }

  void run(Job& job) override {
    prepare(job);
    Context& context = job.context();
    const Scene scene(context, load_meshes(job));
    job.end_stage("build");
    const Camera camera = make_camera(context, scene, camera_);
    const Rendering rendering = render(context, scene, camera, options_);
    job.end_stage("render");

    color_.write(context, rendering.color);
    depth_.write(context, rendering.depth);
    normals_.write(context, rendering.normals);
    ids_.write(context, rendering.ids);
    for (OutputFile* file : {color_.file, depth_.file, normals_.file, ids_.file}) {
      if (file != nullptr) file->finish();
    }
    std::string names;
    for (OutputFile* file : {color_.file, depth_.file, normals_.file, ids_.file}) {
      if (file == nullptr) continue;
      file->commit();
      names += (names.empty() ? "" : ", ") + printable(file->name().native());
    }
    job.end_stage("write");

    job.result() = {{"width", camera.width},
                    {"height", camera.height},
                    {"triangles", scene.triangle_count()},
                    {"camera", describe_camera(camera)}};
    job.report(fmt::format("Wrote {}: {}x{}, {}", names, camera.width, camera.height,
                           counted(scene.triangle_count(), "triangle")));
  }

 private:
  /// Finds every fault that it can before the long work starts.
  void prepare(Job& job) {
    if (!color_.path && !depth_.path && !normals_.path && !ids_.path) {
      throw UsageError("give an output, as in -o model.png");
    }
    validate(camera_);
    require(options_.samples >= 1 && options_.samples <= max_render_samples,
            "render: --samples must be from 1 to {}, not {}", max_render_samples, options_.samples);
    job.set_inputs(inputs_);
    options_.color = color_.open(job);
    options_.depth = depth_.open(job);
    options_.normals = normals_.open(job);
    options_.ids = ids_.open(job);
    constexpr double seconds_per_sample = 8e-7;
    job.start(20, seconds_per_sample * camera_.width * camera_.height *
                      (options_.color ? options_.samples : 1));
  }

  std::vector<std::shared_ptr<const Mesh>> load_meshes(Job& job) const {
    std::vector<std::shared_ptr<const Mesh>> meshes;
    for (const std::filesystem::path& input : inputs_) {
      meshes.push_back(std::make_shared<Mesh>(job.load(input)));
      if (!meshes.back()->triangles.empty()) continue;
      const FileError nothing(input, "the file has no faces, and points and lines are not drawn");
      if (inputs_.size() == 1) throw FileError(nothing);
      job.context().warn(nothing.what());
    }
    return meshes;
  }

  std::vector<std::filesystem::path> inputs_;
  ImageOutput<std::uint8_t> color_;
  ImageOutput<float> depth_;
  ImageOutput<float> normals_;
  ImageOutput<std::int32_t> ids_;
  CameraOptions camera_;
  RenderOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_render_command() { return std::make_unique<RenderCommand>(); }

}  // namespace trilume::cli
