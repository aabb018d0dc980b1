#include "trilume/mesh/measure.h"
#include "trilume/pipeline/queries.h"
#include "trilume/spatial/batched.h"

#include "core/require.h"
#include "io/table/query_file.h"
#include "pipeline/batch.h"
#include "pipeline/query_output.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;

std::string sign_rule_name(const DistanceOptions& options) {
  const bool is_signed = options.is_signed || options.sign != SignRule::automatic;
  return std::string(is_signed ? choice_name(options.sign) : "none");
}

/// The number of points that the job makes for itself.
double count_own_points(const DistanceJob& job) {
  return job.grid ? 1.0 * job.grid->x * job.grid->y * job.grid->z : job.samples.value_or(0);
}

void validate_job(const DistanceJob& job) {
  require(
      int{job.points.has_value()} + int{job.grid.has_value()} + int{job.samples.has_value()} == 1,
      "distance: give one of `points`, `grid` and `samples`");
  require(job.samples || first_changed(job.mix).empty(),
          "distance: `seed`, `shares`, `spread` and `normals` need `samples`");
  require(!job.points || first_changed(job.region).empty(),
          "distance: `box` and `padding` need `grid` or `samples`");
  require(!job.region.box || job.region.padding == Region{}.padding,
          "distance: give either `box` or `padding`");
  require_in_range(job, "distance");
  require(count_own_points(job) <= 0x1p33, "distance: `grid` can have at most 2^33 points in all");
  require_in_range(job.distance, "distance");
  validate(job.mix);
  validate(job.region);
}

double seconds_to_measure(const DistanceOptions& options, double points) {
  if (options.sign == SignRule::visibility) return 2e-5 * points;
  return (sign_rule_name(options) == "none" ? 2e-6 : 3e-6) * points;
}

/// Measures one scene. The records that it hands on last only as long as the call that takes them.
class Measurement {
 public:
  using Take = FunctionRef<void(const Records&)>;

  Measurement(JobRun& run, const JobScene& files, DistanceJob job,
              std::optional<Matrix4> normalization)
      : run_(run), files_(files), scene_(files.scene()), job_(std::move(job)) {
    if (!job_.grid) files.require_ids();
    if (job_.distance.is_signed && job_.distance.sign == SignRule::automatic) {
      job_.distance.sign = choose_sign_rule(run.context(), scene_);
      run.end_stage("check");
    }
    summary_ = {.triangles = scene_.triangle_count(),
                .sign_rule = sign_rule_name(job_.distance),
                .normalization = normalization};
  }

  const DistanceSummary& summary() const { return summary_; }

  template <class Real>
  void at_points(View<const Vec3<Real>> points, const std::vector<Index>& shape, Take take) {
    Context& context = run_.context();
    const Index size = summary_.points = points.size();
    const bool has_instances = files_.file_count() > 1;
    BasicDistances<Real> found{
        .distance = {context, size},
        .triangle = {context, size},
        .instance = {context, has_instances || files_.renumbers() ? size : 0},
        .point = {context, size}};
    distance_batched(context, scene_, points, job_.distance, found.view());
    files_.number_by_file(context, found.instance, found.triangle);
    run_.end_stage("distance");
    Records records{shape,
                    {RecordField::of<float>("distance", found.distance),
                     RecordField::of<std::int32_t>("triangle", found.triangle),
                     RecordField::of<Real>("point", found.point)}};
    if (has_instances)
      records.fields.push_back(RecordField::of<std::int32_t>("instance", found.instance));
    take(records);
  }

  void at_own_points(Take take) {
    if (job_.grid) return on_grid(*job_.grid, take);
    with_coordinate_type(files_, [&]<class Real>(Real) { at_samples<Real>(take); });
  }

  /// Adds the arrays that say how the distances were made.
  void add_details(NpzArchive& archive) const {
    archive.add("format_version", npz_version);
    archive.add_text("sign_rule", summary_.sign_rule);
    archive.add("max_distance", job_.distance.max_distance);
    archive.add("normalization", summary_.normalization.value_or(Matrix4{}));
    if (summary_.box) {
      const std::array corners{summary_.box->min, summary_.box->max};
      archive.add<double>(run_.host(), "box", {2, 3}, host_view(corners));
    }
    if (!job_.samples) return;
    archive.add("seed", job_.mix.seed);
    archive.add<Index>(run_.host(), "counts", {3}, host_view(summary_.counts));
    archive.add("sigma", summary_.sigma);
  }

 private:
  void on_grid(Vec3i size, Take take) {
    const Box3d box = region_box(scene_, job_.region);
    const Grid grid = job_.region.box ? Grid{box, size} : cubic_grid(box, size);
    const Buffer<float> distances = distance(run_.context(), scene_, grid, job_.distance);
    summary_.box = grid.box;
    summary_.points = distances.size();
    run_.end_stage("distance");
    take({{size.x, size.y, size.z}, {RecordField::of<float>("distance", distances)}});
  }

  template <class Real>
  void at_samples(Take take) {
    const Index count = job_.samples.value_or(0);
    const auto mix = sample_mix<Real>(run_.context(), scene_, count, job_.mix, job_.region);
    summary_.box = mix.box;
    summary_.counts = mix.counts;
    summary_.sigma = mix.sigma;
    run_.end_stage("sample");
    at_points<Real>(mix.point, {count}, [&](Records records) {
      records.fields.insert(records.fields.begin(), RecordField::of<Real>("query", mix.point));
      if (job_.mix.normals) records.fields.push_back(RecordField::of<float>("normal", mix.normal));
      take(records);
    });
  }

  JobRun& run_;
  const JobScene& files_;
  const Scene& scene_;
  DistanceJob job_;
  DistanceSummary summary_;
};

}  // namespace

JobSettings settings_of(const DistanceJob& job) {
  JobSettings settings("distance");
  settings.set("format_version", npz_version);
  // The automatic rule gives the answers of `shells`. In 0.1.0 it chose one of the other rules.
  const std::string rule = sign_rule_name(job.distance);
  settings.set("sign_rule", rule == "auto" ? "shells" : rule);
  if (rule == "auto") settings.supersede("sign_rule", "auto");
  settings.add(job.distance);
  settings.set("max_distance", fmt::format("{}", job.distance.max_distance));
  settings.add(job);
  if (job.samples) {
    settings.set("samples", mix_counts(*job.samples, job.mix));
    settings.add(job.mix);
  }
  settings.add(job.region);
  if (job.region.box) settings.erase("padding");
  // The sign rule and the three counts of samples stand for these.
  for (const char* name : {"signed", "sign", "shares"}) settings.erase(name);
  return settings;
}

DistanceSummary save_distances(const JobContext& where, const SceneSource& source,
                               const fs::path& output, const DistanceJob& job) {
  validate_job(job);
  require(!job.normalize || source.files.size() == 1, "distance: `normalize` takes one mesh");
  const PointInput input = job.points.value_or(PointInput{});
  JobRun run(where, "distance", {input.file}, &source);
  OutputFile& file = open_query_output(run, output);
  const auto point_file = input.file.empty() ? nullptr : std::make_unique<PointFile>(input.file);
  const double points =
      point_file ? static_cast<double>(point_file->expected_rows()) : count_own_points(job);
  run.start(scene_seconds_per_gigabyte, seconds_to_measure(job.distance, points));

  std::optional<Matrix4> normalization;
  const JobScene scene = run.scene_of(source, [&](FileGeometry& one) {
    if (job.normalize) normalization = one.normalize(run.context());
    leave_out_if_only_lines(run.context(), one);
  });
  Measurement measurement(run, scene, job, normalization);
  const auto write = [&](const Records& records) {
    write_answers(run, records, file,
                  [&](NpzArchive& archive) { measurement.add_details(archive); });
  };
  if (point_file) {
    with_coordinate_type(scene, [&]<class Real>(Real) {
      const auto read = point_file->read<Real>(run.context(), source.load.read_budget);
      run.end_stage("read");
      measurement.at_points<Real>(read.points, read.shape, write);
    });
  } else if (job.points) {
    const auto measure = [&](const auto& given) {
      measurement.at_points(given, shape_of_rows(input.shape, given.size()), write);
    };
    std::visit(measure, input.arrays);
  } else {
    measurement.at_own_points(write);
  }
  return measurement.summary();
}

BatchResult distance_each(const JobContext& where, const Batch& batch, const DistanceJob& job) {
  validate_job(job);
  require(!job.points, "distance_each: `each` takes `grid` or `samples`, not `points`");
  const auto compute = [&](JobRun& run, FileGeometry file, const BatchItem& item,
                           NpzArchive& archive) {
    if (const Mesh* mesh = file.mesh(); mesh && mesh->triangles.empty() && !is_point_cloud(*mesh))
      throw FileError(item.input, "the file has no faces");
    std::optional<Matrix4> normalization;
    if (job.normalize) normalization = file.normalize(run.context());
    const JobScene scene(run.context(), std::move(file));
    run.end_stage("build");
    DistanceJob own = job;
    own.mix.seed = seed_for(item, job.mix.seed);
    Measurement measurement(run, scene, own, normalization);
    measurement.at_own_points(
        [&](const Records& records) { add_records(run.context(), records, archive); });
    measurement.add_details(archive);
  };
  return run_batch(where, "distance_each", batch,
                   {.settings = settings_of(job),
                    .seconds_per_gigabyte = scene_seconds_per_gigabyte,
                    .seconds_per_model = seconds_to_measure(job.distance, count_own_points(job)),
                    .compute = compute});
}

}  // namespace trilume
