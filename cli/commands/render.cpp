#include <algorithm>

#include "trilume/io/numbered_name.h"
#include "trilume/pipeline/options.h"

#include "support/batch_flags.h"

namespace trilume::cli {
namespace {

struct RenderParsers {
  const Vec3f* background = nullptr;

  void operator()(Text text, Vec3f& color) const {
    color =
        parse_color(text, &color == background ? "; for no background, give --transparent" : "");
  }

  /// The file is read once the whole command line is known to be good.
  void operator()(Text text, CameraSet& set) const { take_path(set.file)(text); }

  void operator()(Text text, std::vector<ViewMap>& maps) const {
    maps.clear();
    for (const std::string_view item : split_list(text))
      maps.push_back(
          static_cast<ViewMap>(find_choice(lower_case(trimmed(item)), choices<ViewMap>)));
  }

  void operator()(Text text, std::vector<std::optional<InstanceColor>>& colors) const {
    for (const std::string_view written : split_list(text)) {
      const std::string item = lower_case(trimmed(written));
      if (!colors.emplace_back(color_from_text(item)) && item != "own")
        refuse(item, "RRGGBB, RRGGBBAA, white, black or own");
    }
  }

  void operator()(Text text, Vec2<double>& elevation) const {
    const std::vector<double> numbers = parse_numbers(text);
    if (numbers.empty() || numbers.size() > 2) refuse(text, "one angle, or two as in -10,60");
    elevation = {numbers.front(), numbers.back()};
  }
};

class RenderCommand final : public Command {
 public:
  RenderCommand() {
    description = {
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
        .options = {{"MESH", "FILE", "Meshes or point clouds, drawn together; - for standard input",
                     [this](Text t) { meshes_.emplace_back(t); }, false, true},
                    {"-o,--output", "FILE",
                     "The picture (view_%03d.png for many) or NPY; or an NPZ of maps and cameras",
                     [this](Text t) {
                       take_path(lower_case(t).ends_with(".npz") ? files_.archive
                                                                 : files_.color)(t);
                     }},
                    {"--depth", "FILE",
                     "Distance along the camera's axis, as NPY, EXR, TIFF or CSV; inf for none",
                     take_path(files_.depth)},
                    {"--normals", "FILE", "World normals, turned toward the camera; 0 for none",
                     take_path(files_.normals)},
                    {"--ids", "FILE", "The mesh and triangle at each pixel; -1 for none",
                     take_path(files_.ids)},
                    {"--cameras", "FILE", "Save each view's K and world_to_camera, as JSON",
                     take_path(files_.cameras)}}};
    std::vector<Flag>& flags = description.options;
    given_.add(flags, request_, RenderParsers{});
    given_.add(flags, request_.surfels);
    given_.add(flags, request_.camera);
    given_.add(flags, orbit_, RenderParsers{});
    flags.push_back(
        {"--turntable", "N", "Views at equal steps of one turn round the model", [this](Text t) {
           orbit_.orbit = Orbit::turntable;
           orbit_.views = parse_integer(t);
         }});
    given_.add(flags, request_.render, RenderParsers{&request_.render.background});
    flags.push_back({"--see-through", "",
                     "Show the inside: short for --shading headlight --opacity 0.3",
                     [this](Text) { see_through_ = true; }});
    batch_.add_to(flags);
  }

  void run(Job& job) override {
    const bool each = batch_.is_wanted(!meshes_.empty(), "MESH");
    for (const auto& path : outputs()) job.name_output(path);
    refuse_if(each != outputs().empty(),
              each ? "--each takes --out-dir and --maps, not the names of outputs"
                   : "give an output, as in -o model.png");
    settle_picture(each || !files_.archive.empty());
    settle_cameras(job);
    if (!each) return render_one(job);
    batch_.run(job, [&](const auto&... batch) { return render_each(batch..., request_); });
  }

 private:
  std::vector<std::filesystem::path> outputs() const {
    std::vector paths{files_.archive, files_.color, files_.depth,
                      files_.normals, files_.ids,   files_.cameras};
    std::erase(paths, "");
    return paths;
  }

  /// Lists the files that were written, with the first and last of a numbered series.
  std::string describe_outputs(Index views) const {
    std::string names;
    for (const auto& path : outputs()) {
      const std::optional<NumberedName> numbered = NumberedName::parse(path);
      names += (names.empty() ? "" : ", ") + (numbered ? numbered->with(0) : path).native();
      if (numbered && views > 1) names += " to " + numbered->with(views - 1).native();
    }
    return printable(names);
  }

  void settle_picture(bool has_archive) {
    refuse_if(given_.has("maps") && !has_archive, "--maps needs -o NAME.npz or --each");
    refuse_if(given_.has("background") && request_.render.transparent,
              "give either --background or --transparent");
    const std::string flag = see_through_ ? "--see-through" : given_.last_that_needs("color");
    refuse_if(!flag.empty() && files_.color.empty() &&
                  std::ranges::count(request_.maps, ViewMap::color) == 0,
              fmt::format("{} shapes the colour picture, so it needs {}", flag,
                          has_archive ? "color in --maps" : "-o NAME.png"));
    if (see_through_ && !given_.has("shading")) request_.render.shading = Shading::headlight;
    if (see_through_ && !given_.has("opacity")) request_.render.opacity = 0.3f;
  }

  void settle_cameras(const Job& job) {
    const int orbits = int{given_.has("views")} + int{orbit_.orbit == Orbit::turntable};
    refuse_if(orbits + int{given_.has("cameras")} > 1,
              "give only one of --views, --turntable and --use-cameras");
    refuse_if(given_.has("seed") && !given_.has("views"), "--seed needs --views");
    refuse_if((orbit_.elevation || orbit_.distance) && orbits == 0,
              "--elevation and --distance need --views or --turntable");
    if (orbits > 0) request_.orbit = orbit_;
    if (!request_.cameras) return;
    for (const char* name : {"size", "fov", "eye", "look_at"})
      refuse_if(given_.has(name), "--use-cameras already sets --size, --fov, --eye and --look-at");
    request_.cameras = load_cameras(request_.cameras->file, job.memory_limit());
  }

  void render_one(Job& job) const {
    const auto [views, triangles] = job.run([&](const JobContext& where) {
      return save_views(where, {meshes_, job.load_options()}, files_, request_);
    });
    const Camera& camera = views.cameras[0];
    const bool has_many = request_.orbit || request_.cameras;
    job.result() = {{"width", camera.width},
                    {"height", camera.height},
                    {"triangles", triangles},
                    {"camera", as_json<Json>(camera)}};
    if (has_many) job.result()["cameras"] = as_json<Json>(views.cameras);
    if (request_.normalize || views.normalization != Matrix4{})
      job.result()["normalization"] = views.normalization.rows;
    job.report(fmt::format("Wrote {}: {}{}x{}, {}", describe_outputs(std::ssize(views.cameras)),
                           has_many ? counted(std::ssize(views.cameras), "view") + " of " : "",
                           camera.width, camera.height, counted(triangles, "triangle")));
  }

  std::vector<std::filesystem::path> meshes_;
  ViewFiles files_;
  RenderJob request_;
  OrbitOptions orbit_;
  bool see_through_ = false;
  BatchFlags batch_;
};

}  // namespace

std::unique_ptr<Command> make_render_command() { return std::make_unique<RenderCommand>(); }

}  // namespace trilume::cli
