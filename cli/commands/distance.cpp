#include "trilume/spatial/distance.h"

#include <fmt/format.h>

#include "trilume/core/error.h"
#include "trilume/spatial/options.h"

#include "commands/distance_points.h"
#include "commands/query.h"
#include "io/table/query_file.h"
#include "support/batch.h"
#include "support/normalize.h"
#include "support/values.h"

namespace trilume::cli {
namespace {

namespace fs = std::filesystem;

constexpr int npz_version = 1;

/// How one model's distances were made. Its JSON fields and NPZ arrays have the same names.
struct Details {
  DistanceOptions options;
  std::optional<Matrix4> normalization;
  std::optional<Box3d> box;

  struct Sampling {
    std::uint64_t seed;
    std::array<Index, 3> counts;
    double sigma;
  };
  std::optional<Sampling> sampling;

  std::string sign_rule() const {
    return std::string(options.is_signed ? choice_name(options.sign) : "none");
  }

  void add_to(Json& result) const {
    result["sign_rule"] = sign_rule();
    if (normalization) result["normalization"] = normalization->rows;
    if (box) result["box"] = describe_box(*box);
    if (!sampling) return;
    result.update(
        {{"seed", sampling->seed}, {"counts", sampling->counts}, {"sigma", sampling->sigma}});
  }

  void add_to(NpzArchive& archive, Context& context) const {
    archive.add("format_version", npz_version);
    archive.add_text("sign_rule", sign_rule());
    archive.add("max_distance", options.max_distance);
    archive.add("normalization", normalization.value_or(Matrix4{}));
    if (box) {
      const std::array corners{box->min, box->max};
      archive.add<double>(context, "box", {2, 3}, host_view(corners));
    }
    if (!sampling) return;
    archive.add("seed", sampling->seed);
    archive.add<Index>(context, "counts", {3}, host_view(sampling->counts));
    archive.add("sigma", sampling->sigma);
  }
};

/// One model's work. The records that it hands on last only as long as the call.
class Measurement {
 public:
  using Take = FunctionRef<void(const Records&)>;

  Measurement(Job& job, const Scene& scene, const DistanceOptions& options,
              const std::optional<Matrix4>& normalization)
      : job_(job), scene_(scene), details_{.options = options, .normalization = normalization} {
    if (!options.is_signed || options.sign != SignRule::automatic) return;
    details_.options.sign = choose_sign_rule(job.context(), scene);
    job.end_stage("check");
  }

  const Details& details() const { return details_; }

  void at_points(const PointFile& file, Take take) {
    with_coordinate_type(scene_, [&]<class Real>(Real) {
      const LoadedPoints<Real> array =
          file.read<Real>(job_.context(), job_.load_options().read_budget);
      job_.end_stage("read");
      const BasicDistances<Real> found = measure(array.points);
      take({array.shape, fields_of(found)});
    });
  }

  void as_planned(const PointPlan& plan, std::uint64_t seed, Take take) {
    if (plan.is_grid()) {
      on_grid(plan.grid_for(scene_), take);
    } else {
      with_coordinate_type(scene_, [&]<class Real>(Real) { at_samples<Real>(plan, seed, take); });
    }
  }

 private:
  void on_grid(const Grid& grid, Take take) {
    details_.box = grid.box;
    const Buffer<float> distances = distance(job_.context(), scene_, grid, details_.options);
    job_.end_stage("distance");
    take(
        {{grid.size.x, grid.size.y, grid.size.z}, {RecordField::of<float>("distance", distances)}});
  }

  template <class Real>
  void at_samples(const PointPlan& plan, std::uint64_t seed, Take take) {
    details_.box = plan.box_for(scene_);
    details_.sampling = {seed, plan.sample_counts(), plan.sigma_for(scene_)};
    const DrawnSamples<Real> drawn = plan.draw<Real>(job_.context(), scene_, seed);
    job_.end_stage("sample");
    const BasicDistances<Real> found = measure(drawn.points);
    Records records{{drawn.points.size()}, fields_of(found)};
    records.fields.insert(records.fields.begin(), RecordField::of<Real>("query", drawn.points));
    if (plan.wants_normals())
      records.fields.push_back(RecordField::of<float>("normal", drawn.normals));
    take(records);
  }

  bool has_instances() const { return scene_.instances().size() > 1; }

  template <class Real>
  BasicDistances<Real> measure(const Buffer<Vec3<Real>>& points) {
    Context& context = job_.context();
    const Index size = points.size();
    BasicDistances<Real> found{.distance = {context, size},
                               .triangle = {context, size},
                               .instance = {context, has_instances() ? size : 0},
                               .point = {context, size}};
    in_batches(context, "measuring", size, 1, [&](Index first, Index count) {
      distance(context, scene_, part_of(points, first, count), details_.options,
               {.distance = part_of(found.distance, first, count),
                .triangle = part_of(found.triangle, first, count),
                .instance = part_of(found.instance, first, count),
                .point = part_of(found.point, first, count)});
    });
    job_.end_stage("distance");
    return found;
  }

  template <class Real>
  std::vector<RecordField> fields_of(const BasicDistances<Real>& found) const {
    std::vector fields{RecordField::of<float>("distance", found.distance),
                       RecordField::of<std::int32_t>("triangle", found.triangle),
                       RecordField::of<Real>("point", found.point)};
    if (has_instances())
      fields.push_back(RecordField::of<std::int32_t>("instance", found.instance));
    return fields;
  }

  Job& job_;
  const Scene& scene_;
  Details details_;
};

class DistanceCommand final : public Command {
 public:
  Description describe() override {
    Description description{
        .name = "distance",
        .summary = "Measure the distance to meshes at given points, on a grid or at random samples",
        .examples =
            {"distance model.obj --points points.npy -o distances.npy --signed",
             "distance model.obj --grid 256 --signed -o field.npz",
             "distance scan.ply --samples 100000 --seed 7 --sign winding -o samples.csv",
             "distance --each models/ --out-dir sdf/ --normalize --samples 250000 --signed"},
        .reads_meshes = true,
        .options = {
            {"MESH", "FILE", "Mesh files, which become instances 0, 1, ...; - for standard input",
             [this](Text t) { meshes_.emplace_back(t); }, false, true},
            {"-o,--output", "FILE", "distance, triangle and closest point, as NPY, CSV or NPZ",
             [this](Text t) { output_ = t; }},
            {"--signed", "", "Make distances negative inside",
             [this](Text) { options_.is_signed = true; }},
            {"--sign", "RULE",
             "The same, by crossings, winding or visibility (default auto: by the mesh check)",
             [this](Text t) {
               options_.sign = parse_choice<SignRule>(t, choices<SignRule>);
               options_.is_signed = true;
             }},
            {"--max-distance", "D", "Search no farther, which is faster; farther points get inf",
             [this](Text t) { options_.max_distance = parse_non_negative(t); }},
            normalize_option(normalize_),
            {"--points", "FILE", "N x 3, as NPY or CSV", [this](Text t) { points_ = t; }}}};
    plan_.add_options(description.options);
    batch_.add_options(description.options);
    return description;
  }

  void run(Job& job) override {
    const bool each = batch_.is_wanted(!meshes_.empty(), "MESH");
    plan_.check(points_.has_value());
    if (each && points_) throw UsageError("--each takes --grid or --samples, not --points");
    if (each == output_.has_value()) {
      throw UsageError(each ? "--each takes --out-dir, not -o"
                            : "give an output, as in -o distances.npy");
    }
    if (normalize_ && meshes_.size() > 1) throw UsageError("--normalize takes one mesh");
    each ? measure_each(job) : measure_one(job, output_.value_or(""));
  }

 private:
  double seconds_for(Index points) const {
    const double seconds_per_point = !options_.is_signed                     ? 2e-6
                                     : options_.sign == SignRule::visibility ? 2e-5
                                                                             : 3e-6;
    return seconds_per_point * static_cast<double>(points);
  }

  Scene make_scene(Job& job, Mesh mesh, std::optional<Matrix4>& normalization) const {
    if (normalize_) normalization = normalize(job.context(), mesh);
    Scene scene(job.context(), std::move(mesh));
    job.end_stage("build");
    return scene;
  }

  void measure_one(Job& job, const fs::path& output_path) const {
    std::vector<fs::path> inputs = meshes_;
    if (points_) inputs.push_back(*points_);
    job.set_inputs(inputs);
    QueryOutput output(job, output_path);
    std::optional<PointFile> file;
    if (points_) file.emplace(*points_);
    job.start(scene_seconds_per_gigabyte,
              seconds_for(file ? file->expected_rows() : plan_.count()));

    std::optional<Matrix4> normalization;
    const Scene scene = normalize_ ? make_scene(job, job.load(meshes_[0]), normalization)
                                   : load_scene(job, meshes_);
    Measurement measurement(job, scene, options_, normalization);
    const Details& details = measurement.details();
    Index count = 0;
    const auto write = [&](const Records& records) {
      count = element_count(records.shape);
      output.write(records, [&](NpzArchive& archive) { details.add_to(archive, job.context()); });
    };
    file ? measurement.at_points(*file, write) : measurement.as_planned(plan_, plan_.seed(), write);

    job.result() = {
        {"output", output_path.native()}, {"triangles", scene.triangle_count()}, {"points", count}};
    details.add_to(job.result());
    std::string done = fmt::format("Wrote {}: {}, {}", output.name(), counted(count, "point"),
                                   counted(scene.triangle_count(), "triangle"));
    if (options_.is_signed) done += ", signed by " + details.sign_rule();
    if (normalize_) done += "\nThe normalization is " + job.result()["normalization"].dump();
    if (plan_.is_grid()) done += "\nThe grid spans " + job.result()["box"].dump();
    job.report(done);
  }

  void measure_each(Job& job) const {
    Json settings = {{"command", "distance"},
                     {"format_version", npz_version},
                     {"sign_rule", Details{options_}.sign_rule()},
                     {"max_distance", fmt::format("{}", options_.max_distance)},
                     {"normalize", normalize_}};
    settings.update(plan_.settings());
    const auto compute = [&](Mesh& mesh, const Model& model, NpzArchive& archive) {
      if (mesh.triangles.empty()) throw FileError(model.input, "the file has no faces");
      std::optional<Matrix4> normalization;
      const Scene scene = make_scene(job, std::move(mesh), normalization);
      Measurement measurement(job, scene, options_, normalization);
      measurement.as_planned(plan_, seed_for(model, plan_.seed()), [&](const Records& records) {
        add_records(job.context(), records, archive);
      });
      measurement.details().add_to(archive, job.context());
    };
    batch_.run(job, {.settings = settings,
                     .seconds_per_gigabyte = scene_seconds_per_gigabyte,
                     .seconds_per_model = seconds_for(plan_.count()),
                     .extension_for = [](const fs::path&) { return ".npz"; },
                     .compute = compute});
  }

  std::vector<fs::path> meshes_;
  std::optional<fs::path> points_;
  std::optional<fs::path> output_;
  DistanceOptions options_;
  PointPlan plan_;
  bool normalize_ = false;
  Batch batch_;
};

}  // namespace

std::unique_ptr<Command> make_distance_command() { return std::make_unique<DistanceCommand>(); }

}  // namespace trilume::cli
