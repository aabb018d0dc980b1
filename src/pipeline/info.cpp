#include "trilume/pipeline/info.h"

#include <algorithm>

#include "trilume/mesh/measure.h"
#include "trilume/mesh/vertex_buffer.h"

#include "mesh/origin.h"
#include "pipeline/batch.h"
#include "pipeline/instanced_info.h"

namespace trilume {
namespace {

constexpr double info_seconds_per_gigabyte = 10;
/// Only the flattened mesh shows where instances meet, so more is spent on it than for tracing.
constexpr Index most_elements_added_for_checks = 1'000'000;

MeshInfo inspect_mesh(Context& context, const Mesh& mesh, const JobRun& run) {
  MeshInfo info{.positions = mesh.positions.size(),
                .triangles = mesh.triangles.size(),
                .vertices = count_vertices(context, mesh),
                .uvs = mesh.uvs.size(),
                .normals = mesh.normals.size(),
                .colors = mesh.colors.size(),
                .segments = mesh.segments.size(),
                .points = mesh.points.size(),
                .origin = mesh.origin};
  take_names(mesh, info);
  run.end_stage("index");
  const Box3f box = bounds(context, mesh.positions);
  info.bbox = {file_position(mesh.origin, box.min), file_position(mesh.origin, box.max)};
  info.area = area(context, mesh);
  info.closed = is_closed(context, mesh);
  run.end_stage("measure");
  info.check = check(context, mesh);
  info.sign_rule = sign_rule_for(info.check);
  // A mesh with no faults can still have shells that face inward.
  if (info.sign_rule == SignRule::crossings) info.sign_rule = choose_sign_rule(context, mesh);
  run.end_stage("check");
  return info;
}

ModelInfo describe_structure(const Model& model, const PlacedMeshes& placed) {
  ModelInfo info{.nodes = std::ssize(model.nodes),
                 .meshes = std::ssize(model.meshes),
                 .instances = std::ssize(placed.placements),
                 .skins = std::ssize(model.skins),
                 .lights = std::ssize(model.lights),
                 .cameras = std::ssize(model.cameras),
                 .up = model.up,
                 .meters_per_unit = model.meters_per_unit};
  for (const ModelMesh& mesh : model.meshes) {
    if (mesh.deformation) info.morph_targets += std::ssize(mesh.deformation->targets);
  }
  for (const ModelAnimation& animation : model.animations) {
    // Keyframes are float32, so 0.8 would otherwise be given as 0.800000011920929.
    info.animations.push_back(
        {animation.name, file_coordinate(0, static_cast<float>(duration(animation)))});
  }
  return info;
}

MeshInfo inspect_model(Context& context, const Model& model, const JobRun& run,
                       FunctionRef<Mesh()> flattened) {
  PlacedMeshes placed = place_meshes(context, model);
  const ModelInfo structure = describe_structure(model, placed);
  const std::vector<bool> is_instanced = choose_instanced(placed, most_elements_added_for_checks);
  MeshInfo info;
  if (std::ranges::count(is_instanced, true) > 0) {
    info = instanced_info(context, model, placed, is_instanced);
    run.end_stage("check");
  } else {
    placed = {};
    info = inspect_mesh(context, flattened(), run);
  }
  info.model = structure;
  return info;
}

MeshInfo inspect_file(JobRun& run, FileContents contents, const std::filesystem::path& name) {
  Context& context = run.context();
  if (const Mesh* mesh = std::get_if<Mesh>(&contents)) return inspect_mesh(context, *mesh, run);
  const auto flattened = [&] {
    return as_mesh(context, std::move(contents), name, MeshPrecision::float32);
  };
  return blaming_model(
      name, [&] { return inspect_model(context, std::get<Model>(contents), run, flattened); });
}

}  // namespace

MeshInfo mesh_info(Context& context, const Mesh& mesh) {
  const JobContext where(context);
  return inspect_mesh(context, mesh, JobRun(where, "mesh_info"));
}

MeshInfo mesh_info(Context& context, const Model& model) {
  const JobContext where(context);
  return inspect_model(context, model, JobRun(where, "mesh_info"),
                       [&] { return flatten(context, model); });
}

MeshInfo mesh_info(const JobContext& where, const std::filesystem::path& input,
                   const MeshLoadOptions& load) {
  JobRun run(where, "mesh_info", {input});
  run.start(info_seconds_per_gigabyte);
  return inspect_file(run, run.load(input, load), input);
}

BatchResult info_each(const JobContext& where, const Batch& batch) {
  const auto write = [](JobRun& run, FileContents contents, const BatchItem& item,
                        OutputFile& file) {
    file.write(json_line(as_json<Json>(inspect_file(run, std::move(contents), item.input))));
    file.commit();
  };
  return run_batch(where, "info_each", batch,
                   {.settings = JobSettings("info"),
                    .seconds_per_gigabyte = info_seconds_per_gigabyte,
                    .extension_for = [](const std::filesystem::path&) { return ".json"; },
                    .write = write});
}

}  // namespace trilume
