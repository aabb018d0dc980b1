#include "trilume/pipeline/info.h"

#include "trilume/mesh/measure.h"
#include "trilume/mesh/vertex_buffer.h"

#include "mesh/origin.h"
#include "pipeline/batch.h"

namespace trilume {
namespace {

constexpr double info_seconds_per_gigabyte = 10;

MeshInfo inspect_mesh(Context& context, const Mesh& mesh, const JobRun& run) {
  MeshInfo info{.positions = mesh.positions.size(),
                .triangles = mesh.triangles.size(),
                .vertices = count_vertices(context, mesh),
                .uvs = mesh.uvs.size(),
                .normals = mesh.normals.size(),
                .colors = mesh.colors.size(),
                .segments = mesh.segments.size(),
                .points = mesh.points.size(),
                .origin = mesh.origin,
                .objects = mesh.objects,
                .groups = mesh.groups};
  for (const Material& material : mesh.materials) info.materials.push_back(material.name);
  for (const Attribute& attribute : mesh.attributes) info.attributes.push_back(attribute.name);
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

}  // namespace

MeshInfo mesh_info(Context& context, const Mesh& mesh) {
  const JobContext where(context);
  return inspect_mesh(context, mesh, JobRun(where, "mesh_info"));
}

MeshInfo mesh_info(const JobContext& where, const std::filesystem::path& input,
                   const MeshLoadOptions& load) {
  JobRun run(where, "mesh_info", {input});
  run.start(info_seconds_per_gigabyte);
  return inspect_mesh(run.context(), run.load(input, load), run);
}

BatchResult info_each(const JobContext& where, const Batch& batch) {
  const auto write = [](JobRun& run, const Mesh& mesh, OutputFile& file) {
    file.write(json_line(as_json<Json>(inspect_mesh(run.context(), mesh, run))));
    file.commit();
  };
  return run_batch(where, "info_each", batch,
                   {.settings = JobSettings("info"),
                    .seconds_per_gigabyte = info_seconds_per_gigabyte,
                    .extension_for = [](const std::filesystem::path&) { return ".json"; },
                    .write = write});
}

}  // namespace trilume
