#include <algorithm>
#include <cmath>

#include "trilume/pipeline/options.h"
#include "trilume/spatial/batched.h"

#include "core/require.h"
#include "core/text.h"
#include "io/table/query_file.h"
#include "pipeline/query_output.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;

std::vector<RecordField> hit_fields(const Hits& hits) {
  return {RecordField::of<float>("t", hits.t),
          RecordField::of<std::int32_t>("triangle", hits.triangle),
          RecordField::of<std::int32_t>("instance", hits.instance),
          RecordField::of<float>("uv", hits.uv)};
}

using TakeRecords = FunctionRef<void(const Records&)>;

template <class Real>
void find_closest_hits(Context& context, const JobScene& files, const BasicRays<Real>& rays,
                       const std::vector<Index>& shape, bool with_count, TakeRecords take) {
  const Index size = rays.origins.size();
  Hits hits{{context, size}, {context, size}, {context, size}, {context, size}};
  Buffer<std::int32_t> crossings(context, with_count ? size : 0);
  raycast_batched(context, files.scene(), rays, hits.view());
  files.number_by_file(context, hits.instance, hits.triangle, hits.uv);
  if (with_count) raycast_count_batched(context, files.scene(), rays, crossings.view());
  Records records{shape, hit_fields(hits)};
  if (with_count) records.fields.push_back(RecordField::of<std::int32_t>("crossings", crossings));
  take(records);
}

void list_all_hits(Context& context, const JobScene& files, AllHits all, TakeRecords take) {
  files.number_by_file(context, all.hits.instance, all.hits.triangle, all.hits.uv);
  const std::vector<Index> offsets = to_host(context, all.offsets);
  std::vector<std::int32_t> ray_of_hit;
  ray_of_hit.reserve(all.hits.t.size());
  for (std::int32_t ray = 0; ray + 1 < std::ssize(offsets); ++ray)
    ray_of_hit.resize(offsets[ray + 1], ray);
  Records records{{all.hits.t.size()}, hit_fields(all.hits)};
  records.fields.insert(records.fields.begin(),
                        RecordField::of<std::int32_t>("ray", host_view(ray_of_hit)));
  take(records);
}

SkipArray read_skips(Context& context, const JobScene& files, SkipFile& file, Index rays,
                     std::size_t read_budget) {
  SkipArray skip =
      file.read(context, read_budget, files.most_triangles(context), files.file_count());
  if (skip.triangles.size() != rays) {
    throw FileError(file.name(),
                    fmt::format("it has {} for {}", counted(skip.triangles.size(), "triangle"),
                                counted(rays, "ray")));
  }
  files.number_by_instance(context, skip.instances, skip.triangles);
  return skip;
}

}  // namespace

RaycastSummary save_hits(const JobContext& where, const SceneSource& source, const fs::path& output,
                         const RaycastJob& job) {
  require_in_range(job, "raycast");
  require(int{job.count} + int{job.any} + int{job.all} <= 1,
          "raycast: give only one of `count`, `any` and `all`");
  require(job.t_min <= job.t_max, "raycast: `t_min` is greater than `t_max`");
  JobRun run(where, "raycast", {job.rays.file, job.skip}, &source);
  OutputFile& file = open_query_output(run, output);
  const auto ray_file = job.rays.file.empty() ? nullptr : std::make_unique<RayFile>(job.rays.file);
  const auto skip_file = job.skip.empty() ? nullptr : std::make_unique<SkipFile>(job.skip);
  if (skip_file && !skip_file->has_instances() && source.files.size() > 1)
    throw FileError(skip_file->name(),
                    "with several meshes, it needs an instance for each triangle");
  const double seconds_per_ray = job.count || job.all ? 9e-7 : 3e-7;
  run.start(scene_seconds_per_gigabyte,
            ray_file ? seconds_per_ray * static_cast<double>(ray_file->expected_rows()) : 0);

  Context& context = run.context();
  const JobScene files =
      run.scene_of(source, [&](FileGeometry& one) { leave_out_if_only_lines(context, one); });
  if (!job.any || skip_file) files.require_ids();
  const Scene& scene = files.scene();
  RaycastSummary summary{.triangles = scene.triangle_count()};
  const auto write = [&](const Records& records) {
    if (job.all) summary.hits = records.shape[0];
    run.end_stage("raycast");
    write_answers(run, records, file,
                  [](NpzArchive& archive) { archive.add("format_version", npz_version); });
  };
  const auto cast = [&]<class Real>(BasicRays<Real> rays, const auto& given_shape) {
    summary.rays = rays.origins.size();
    const std::vector<Index> shape = shape_of_rows(given_shape, summary.rays);
    // Rays with two axes or more are taken for pictures.
    if (shape.size() >= 2) rays.image_width = static_cast<int>(shape.back());
    // An explicit 0 takes the place of `past_own_surface`, which equals it.
    if (job.t_min > rays.t_min || (job.t_min == rays.t_min && !std::signbit(job.t_min)))
      rays.t_min = job.t_min;
    rays.t_max = std::min(rays.t_max, job.t_max);
    SkipArray skip;
    if (skip_file) {
      skip = read_skips(context, files, *skip_file, summary.rays, source.load.read_budget);
      rays.skip_triangles = skip.triangles;
      rays.skip_instances = skip.instances;
    }
    run.end_stage("read");
    if (job.all) return list_all_hits(context, files, raycast_all(context, scene, rays), write);
    if (!job.any) return find_closest_hits(context, files, rays, shape, job.count, write);
    Buffer<std::uint8_t> hit(context, summary.rays);
    raycast_any_batched(context, scene, rays, hit.view());
    write({shape, {RecordField::of<bool>("hit", hit)}});
  };
  if (!ray_file) {
    std::visit([&](const auto& rays) { cast(rays, job.rays.shape); }, job.rays.arrays);
    return summary;
  }
  const RayArray read = ray_file->read(context, source.load.read_budget);
  cast(
      Rays64{.origins = read.origins, .intervals = read.intervals, .directions64 = read.directions},
      read.shape);
  return summary;
}

}  // namespace trilume
