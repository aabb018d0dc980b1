#include "trilume/pipeline/options.h"

#include "support/command.h"

namespace trilume::cli {
namespace {

class RaycastCommand final : public Command {
 public:
  RaycastCommand() {
    description = {
        .name = "raycast",
        .summary = "Find where rays hit meshes",
        .examples = {"raycast model.obj --rays rays.npy -o hits.npy",
                     "raycast room.obj chair.obj --rays rays.csv -o hits.csv --count",
                     "raycast model.obj --rays to_light.npy --skip hits.npy --t-max 1 --any -o "
                     "shadow.npy"},
        .reads_meshes = true,
        .options = {
            {"MESH", "FILE", "Mesh files, which become instances 0, 1, ...; - for standard input",
             [this](Text t) { source_.files.emplace_back(t); }, true, true},
            {"--rays", "FILE",
             "N x 6, origin then direction, as NPY or CSV; N x 8 adds t_min, t_max",
             take_path(request_.rays.file), true},
            {"-o,--output", "FILE", "t, triangle, instance and uv for each ray, as NPY, CSV or NPZ",
             take_path(output_), true}}};
    given_.add(description.options, request_,
               [](Text text, float& t) { t = static_cast<float>(parse_number(text)); });
  }

  void run(Job& job) override {
    const std::string name = job.name_output(output_);
    source_.load = job.load_options();
    const RaycastSummary summary = job.run(
        [&](const JobContext& where) { return save_hits(where, source_, output_, request_); });
    job.result() = {
        {"output", output_.native()}, {"triangles", summary.triangles}, {"rays", summary.rays}};
    if (summary.hits) job.result()["hits"] = *summary.hits;
    job.report(fmt::format("Wrote {}: {}, {}", name, counted(summary.rays, "ray"),
                           counted(summary.triangles, "triangle")));
  }

 private:
  SceneSource source_;
  std::filesystem::path output_;
  RaycastJob request_;
};

}  // namespace

std::unique_ptr<Command> make_raycast_command() { return std::make_unique<RaycastCommand>(); }

}  // namespace trilume::cli
