#include <algorithm>
#include <cmath>

#include "trilume/pipeline/options.h"

#include "support/batch_flags.h"

namespace trilume::cli {
namespace {

struct DistanceParsers {
  void operator()(Text text, PointInput& points) const { take_path(points.file)(text); }

  void operator()(Text text, Vec3i& grid) const {
    std::vector<double> sides = parse_numbers(text);
    if (sides.size() == 1) sides.resize(3, parse_number(text));
    const auto is_side = [](double n) { return n >= 1 && n <= INT32_MAX && n == std::floor(n); };
    if (sides.size() != 3 || !std::ranges::all_of(sides, is_side))
      refuse(text, "one or three whole numbers from 1 up");
    grid = cast<std::int32_t>(Vec3d{sides[0], sides[1], sides[2]});
  }

  void operator()(Text text, Box3d& box) const {
    const std::vector<double> n = parse_numbers(text);
    if (n.size() != 6) refuse(text, "six numbers: the lowest corner, then the highest");
    box = {{n[0], n[1], n[2]}, {n[3], n[4], n[5]}};
  }
};

class DistanceCommand final : public Command {
 public:
  DistanceCommand() {
    description = {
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
             take_path(output_)}}};
    given_.add(description.options, request_.distance);
    given_.add(description.options, request_, DistanceParsers{});
    given_.add(description.options, request_.mix);
    given_.add(description.options, request_.region, DistanceParsers{});
    batch_.add_to(description.options);
  }

  void run(Job& job) override {
    const bool each = batch_.is_wanted(!meshes_.empty(), "MESH");
    refuse_if(each != output_.empty(),
              each ? "--each takes --out-dir, not -o" : "give an output, as in -o distances.npy");
    request_.distance.is_signed |= given_.has("sign");
    if (!each) return measure_one(job);
    batch_.run(job, [&](const auto&... batch) { return distance_each(batch..., request_); });
  }

 private:
  void measure_one(Job& job) const {
    const std::string name = job.name_output(output_);
    const DistanceSummary summary = job.run([&](const JobContext& where) {
      return save_distances(where, {meshes_, job.load_options()}, output_, request_);
    });
    Json& result = job.result() = {{"output", output_.native()},
                                   {"triangles", summary.triangles},
                                   {"points", summary.points},
                                   {"sign_rule", summary.sign_rule}};
    if (summary.normalization) result["normalization"] = summary.normalization->rows;
    if (summary.box) result["box"] = as_json<Json>(summary.box);
    if (request_.samples)
      result.update(
          {{"seed", request_.mix.seed}, {"counts", summary.counts}, {"sigma", summary.sigma}});
    std::string done = fmt::format("Wrote {}: {}, {}", name, counted(summary.points, "point"),
                                   counted(summary.triangles, "triangle"));
    if (request_.distance.is_signed) done += ", signed by " + summary.sign_rule;
    if (request_.normalize) done += "\nThe normalization is " + result["normalization"].dump();
    if (request_.grid) done += "\nThe grid spans " + result["box"].dump();
    job.report(done);
  }

  std::vector<std::filesystem::path> meshes_;
  std::filesystem::path output_;
  DistanceJob request_;
  BatchFlags batch_;
};

}  // namespace

std::unique_ptr<Command> make_distance_command() { return std::make_unique<DistanceCommand>(); }

}  // namespace trilume::cli
