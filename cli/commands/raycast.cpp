#include "trilume/spatial/raycast.h"

#include <algorithm>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "commands/query.h"
#include "io/table/npy.h"
#include "io/table/query_file.h"
#include "support/values.h"

namespace trilume::cli {
namespace {

namespace fs = std::filesystem;

constexpr int hits_npz_version = 1;

/// A file's rays, with what the command line adds to them.
template <class Real>
struct LoadedRays {
  RayArray<Real> array;
  SkipArray skip;
  float t_min;
  float t_max;

  Index size() const { return array.origins.size(); }
  /// An array of rays with two axes or more is taken for pictures.
  int image_width() const {
    return array.shape.size() < 2 ? 0 : static_cast<int>(array.shape.back());
  }

  BasicRays<Real> part(Index first, Index count) const {
    return {.origins = part_of(array.origins, first, count),
            .directions = part_of(array.directions, first, count),
            .t_min = t_min,
            .t_max = t_max,
            .image_width = image_width(),
            .intervals = part_of(array.intervals, first, count),
            .skip_triangles = part_of(skip.triangles, first, count),
            .skip_instances = part_of(skip.instances, first, count)};
  }

  void cast_in_batches(Context& context, FunctionRef<void(Index, Index)> work) const {
    in_batches(context, "casting", size(), std::max(image_width(), 1), work);
  }
};

std::vector<RecordField> fields_of(const Hits& hits) {
  return {RecordField::of<float>("t", hits.t),
          RecordField::of<std::int32_t>("triangle", hits.triangle),
          RecordField::of<std::int32_t>("instance", hits.instance),
          RecordField::of<float>("uv", hits.uv)};
}

void write(Job& job, const Records& records, QueryOutput& output) {
  job.end_stage("raycast");
  output.write(records,
               [](NpzArchive& archive) { archive.add("format_version", hits_npz_version); });
}

template <class Real>
void write_closest_hits(Job& job, const Scene& scene, const LoadedRays<Real>& rays, bool with_count,
                        QueryOutput& output) {
  Context& context = job.context();
  const Index size = rays.size();
  Hits hits{{context, size}, {context, size}, {context, size}, {context, size}};
  Buffer<std::int32_t> crossings(context, with_count ? size : 0);
  rays.cast_in_batches(context, [&](Index first, Index count) {
    raycast(context, scene, rays.part(first, count),
            {part_of(hits.t, first, count), part_of(hits.triangle, first, count),
             part_of(hits.instance, first, count), part_of(hits.uv, first, count)});
    if (with_count)
      raycast_count(context, scene, rays.part(first, count), part_of(crossings, first, count));
  });
  Records records{rays.array.shape, fields_of(hits)};
  if (with_count) records.fields.push_back(RecordField::of<std::int32_t>("crossings", crossings));
  write(job, records, output);
}

template <class Real>
void write_any_hits(Job& job, const Scene& scene, const LoadedRays<Real>& rays,
                    QueryOutput& output) {
  Context& context = job.context();
  Buffer<std::uint8_t> hit(context, rays.size());
  rays.cast_in_batches(context, [&](Index first, Index count) {
    raycast_any(context, scene, rays.part(first, count), part_of(hit, first, count));
  });
  write(job, {rays.array.shape, {RecordField::of<bool>("hit", hit)}}, output);
}

template <class Real>
void write_all_hits(Job& job, const Scene& scene, const LoadedRays<Real>& rays,
                    QueryOutput& output) {
  const AllHits all = raycast_all(job.context(), scene, rays.part(0, rays.size()));
  const std::vector<Index> offsets = to_host(job.context(), all.offsets);
  std::vector<std::int32_t> ray_of_hit;
  ray_of_hit.reserve(all.hits.t.size());
  for (std::int32_t ray = 0; ray < rays.size(); ++ray) ray_of_hit.resize(offsets[ray + 1], ray);
  Records records{{all.hits.t.size()}, fields_of(all.hits)};
  records.fields.insert(records.fields.begin(),
                        RecordField::of<std::int32_t>("ray", host_view(ray_of_hit)));
  write(job, records, output);
  job.result()["hits"] = all.hits.t.size();
}

float parse_t(const std::string& text) { return static_cast<float>(parse_non_negative(text)); }

class RaycastCommand final : public Command {
 public:
  Description describe() override {
    return {
        .name = "raycast",
        .summary = "Find where rays hit meshes",
        .examples = {"raycast model.obj --rays rays.npy -o hits.npy",
                     "raycast room.obj chair.obj --rays rays.csv -o hits.csv --count",
                     "raycast model.obj --rays to_light.npy --skip hits.npy --t-max 1 --any -o "
                     "shadow.npy"},
        .options = {
            {"MESH", "FILE", "Mesh files, which become instances 0, 1, ...; - for standard input",
             [this](Text t) { meshes_.emplace_back(t); }, true, true},
            {"--rays", "FILE",
             "N x 6, origin then direction, as NPY or CSV; N x 8 adds t_min, t_max",
             [this](Text t) { rays_ = t; }, true},
            {"-o,--output", "FILE", "t, triangle, instance and uv for each ray, as NPY, CSV or NPZ",
             [this](Text t) { output_ = t; }, true},
            {"--count", "", "Add crossings: how often each ray crosses the surface",
             [this](Text) { count_ = true; }},
            {"--any", "", "Write only whether each ray hits anything, which is faster",
             [this](Text) { any_ = true; }},
            {"--all", "", "Write every hit, in order, with the number of its ray",
             [this](Text) { all_ = true; }},
            {"--t-min", "T", "Ignore nearer hits, in units of the direction (default 0)",
             [this](Text t) { t_min_ = parse_t(t); }},
            {"--t-max", "T", "Ignore farther hits", [this](Text t) { t_max_ = parse_t(t); }},
            {"--skip", "FILE", "A triangle for each ray to pass through: integers, or earlier hits",
             [this](Text t) { skip_ = t; }}}};
  }

  void run(Job& job) override {
    if (int{count_} + int{any_} + int{all_} > 1)
      throw UsageError("give only one of --count, --any and --all");
    if (t_min_ > t_max_) throw UsageError("--t-min is greater than --t-max");
    std::vector<fs::path> inputs = meshes_;
    inputs.push_back(rays_);
    if (skip_) inputs.push_back(*skip_);
    job.set_inputs(inputs);
    QueryOutput output(job, output_);
    const RayFile ray_file(rays_);
    std::optional<SkipFile> skip_file;
    if (skip_ && !skip_file.emplace(*skip_).has_instances() && meshes_.size() > 1)
      throw FileError(skip_file->name(),
                      "with several meshes, it needs an instance for each triangle");
    constexpr double seconds_per_ray = 3e-7;
    job.start(
        scene_seconds_per_gigabyte,
        seconds_per_ray * static_cast<double>(ray_file.expected_rows()) * (count_ || all_ ? 3 : 1));

    const Scene scene = load_scene(job, meshes_);
    with_coordinate_type(scene, [&]<class Real>(Real) {
      const LoadedRays<Real> rays = load_rays<Real>(job, scene, ray_file, skip_file);
      job.result() = {{"output", output_.native()},
                      {"triangles", scene.triangle_count()},
                      {"rays", rays.size()}};
      if (any_) write_any_hits(job, scene, rays, output);
      if (all_) write_all_hits(job, scene, rays, output);
      if (!any_ && !all_) write_closest_hits(job, scene, rays, count_, output);
      job.report(fmt::format("Wrote {}: {}, {}", output.name(), counted(rays.size(), "ray"),
                             counted(scene.triangle_count(), "triangle")));
    });
  }

 private:
  template <class Real>
  LoadedRays<Real> load_rays(Job& job, const Scene& scene, const RayFile& ray_file,
                             const std::optional<SkipFile>& skip_file) const {
    const std::size_t budget = job.load_options().read_budget;
    LoadedRays<Real> rays{ray_file.read<Real>(job.context(), budget), {}, t_min_, t_max_};
    if (skip_file) {
      Index most_triangles = 0;
      for (const auto& mesh : scene.meshes())
        most_triangles = std::max(most_triangles, mesh->triangles.size());
      rays.skip = skip_file->read(job.context(), budget, most_triangles, std::ssize(meshes_));
      if (rays.skip.triangles.size() != rays.size()) {
        throw FileError(
            skip_file->name(),
            fmt::format("it has {} for {}", counted(rays.skip.triangles.size(), "triangle"),
                        counted(rays.size(), "ray")));
      }
    }
    job.end_stage("read");
    return rays;
  }

  std::vector<fs::path> meshes_;
  fs::path rays_;
  fs::path output_;
  std::optional<fs::path> skip_;
  float t_min_ = 0;
  float t_max_ = INFINITY;
  bool count_ = false;
  bool any_ = false;
  bool all_ = false;
};

}  // namespace

std::unique_ptr<Command> make_raycast_command() { return std::make_unique<RaycastCommand>(); }

}  // namespace trilume::cli
