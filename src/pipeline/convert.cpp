#include "trilume/pipeline/convert.h"

#include "trilume/mesh/simplify.h"
#include "trilume/mesh/transform.h"
#include "trilume/mesh/weld.h"
#include "trilume/model/edit.h"

#include "core/require.h"
#include "io/mesh/format_frame.h"
#include "io/mesh/mesh_formats.h"
#include "io/mesh/saved_vectors.h"
#include "mesh/exact.h"
#include "model/graph.h"
#include "pipeline/batch.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;

constexpr double convert_seconds_per_gigabyte = 5;

Matrix4 whole_transform(const ConvertJob& job) {
  return job.matrix * Matrix4::translation(job.translate) * Matrix4::rotation(job.rotate) *
         Matrix4::scaling(job.scale);
}

void validate_job(const ConvertJob& job) {
  require_in_range(job, "convert");
  const MeshFormat format = job.save.format.value_or(MeshFormat::obj);
  require(is_writable(format), "convert: `format`: {} files can be read, but not written",
          choice_name(format));
  // Moving an empty mesh refuses a bad matrix before the long read, and gives no warning.
  Context host;
  Mesh nothing;
  transform(host, whole_transform(job), nothing);
}

MeshLoadOptions keeping_all_digits(MeshLoadOptions load) {
  load.precision = load.precision.value_or(MeshPrecision::exact);
  return load;
}

Conversion change_mesh(JobRun& run, const ConvertJob& job, MeshPrecision precision, Mesh mesh) {
  const Matrix4 matrix = whole_transform(job);
  // Text that float32 gives back is read without its float64 arrays.
  if (precision == MeshPrecision::exact && mesh.exact.are_decimal && !has_exact_positions(mesh) &&
      is_moved_far(run.context(), mesh, matrix))
    restore_exact_positions(run.context(), mesh);
  transform(run.context(), matrix, mesh);
  run.end_stage("transform");
  const Index welded = job.weld ? weld(run.context(), mesh) : 0;
  if (job.weld) run.end_stage("weld");
  if (job.simplify) {
    simplify(run.context(), mesh, *job.simplify);
    run.end_stage("simplify");
  }
  const Index positions = mesh.positions.size();
  const Index triangles = mesh.triangles.size();
  return {std::move(mesh), std::nullopt, positions, triangles, welded};
}

/// Equal positions may part when a mesh changes its shape, so such a mesh is left as it is.
Index weld_rigid_meshes(Context& context, Model& model) {
  Index welded = 0;
  for (ModelMesh& entry : model.meshes) {
    if (entry.deformation) continue;
    Mesh mesh = to_device(context, *entry.mesh);
    welded += weld(context, mesh);
    entry.mesh = std::make_shared<Mesh>(std::move(mesh));
  }
  return welded;
}

Conversion change_model(JobRun& run, const ConvertJob& job, Model model) {
  transform(whole_transform(job), model);
  run.end_stage("transform");
  Conversion result;
  if (job.weld) {
    result.welded = weld_rigid_meshes(run.context(), model);
    run.end_stage("weld");
  }
  if (job.simplify) {
    simplify(run.context(), model, *job.simplify);
    run.end_stage("simplify");
  }
  for (const std::int32_t index : scene_nodes(model)) {
    const ModelNode& node = model.nodes[index];
    if (node.mesh < 0) continue;
    const Index copies = std::max<Index>(std::ssize(node.instances), 1);
    result.positions += copies * model.meshes[node.mesh].mesh->positions.size();
    result.triangles += copies * model.meshes[node.mesh].mesh->triangles.size();
  }
  result.model = std::move(model);
  return result;
}

/// A turn that takes up onto the format's own changes the axes. Any other turns the model in them.
Vec3d up_after(const Matrix4& matrix, Vec3d up, MeshFormat format) {
  const Vec3d turned = transform_vector(matrix, up);
  return dot(turned, usual_up(format)) > (1 - 1e-9) * length(turned) ? usual_up(format) : up;
}

double upright_turn(const ConvertJob& job, Vec3d up, MeshFormat format) {
  const double sine = cross(up, usual_up(format)).x;
  const bool is_turned = job.rotate != Vec3d{} || job.matrix != Matrix4{};
  return is_gltf(format) || is_turned || std::fabs(sine) != 1 ? 0 : 90 * sine;
}

Conversion convert_contents(JobRun& run, const ConvertJob& job, const MeshLoadOptions& load,
                            FileContents contents, const fs::path& input, OutputFile& file) {
  const MeshPrecision precision = load.precision.value_or(MeshPrecision::exact);
  Model* model = std::get_if<Model>(&contents);
  const MeshFormat format = output_format(file, job.save);
  const Matrix4 matrix = whole_transform(job);
  Vec3d& up = model == nullptr ? std::get<Mesh>(contents).up : model->up;
  up = up_after(matrix, up, format);
  const double turn = upright_turn(job, up, format);
  Conversion result;
  if (model == nullptr) {
    result = change_mesh(run, job, precision, std::get<Mesh>(std::move(contents)));
    write_mesh(run.context(), result.mesh, file, job.save);
  } else if (is_gltf(format)) {
    result = change_model(run, job, std::move(*model));
    if (result.model) write_model(run.context(), *result.model, file, job.save);
  } else {
    result = change_mesh(run, job, precision, as_mesh(run.context(), *model, input, precision));
    model->meters_per_unit = unit_after(matrix, model->meters_per_unit);
    write_flattened(run.context(), *model, result.mesh, file, job.save);
  }
  run.end_stage("write");
  result.upright_turn = turn;
  return result;
}

/// The format that a batch writes when it is given none.
MeshFormat default_format_for(const fs::path& input) {
  const MeshFormat format = format_from_extension(input).value_or(MeshFormat::obj);
  if (is_gltf(format)) return MeshFormat::obj;
  // A PTS file may bring normals and further columns, which only a plain list can take.
  if (format == MeshFormat::pts) return MeshFormat::xyz;
  if (format == MeshFormat::pcd || format == MeshFormat::off) return MeshFormat::ply;
  return is_writable(format) ? format : MeshFormat::glb;
}

}  // namespace

JobSettings settings_of(const ConvertJob& job) {
  JobSettings settings("convert");
  settings.add(job);
  settings.set("matrix", whole_transform(job).rows);
  settings.add(job.save);
  settings.set("ascii", job.save.ascii);
  settings.erase("format");  // The outputs' names show it, so one folder can hold several.
  return settings;
}

Conversion convert(const JobContext& where, const fs::path& input, const fs::path& output,
                   const ConvertJob& job, const MeshLoadOptions& load) {
  validate_job(job);
  JobRun run(where, "convert", {input});
  OutputFile& file = run.open_output(output);
  output_format(file, job.save);
  run.start(convert_seconds_per_gigabyte);
  return convert_contents(run, job, load, run.load(input, keeping_all_digits(load)), input, file);
}

BatchResult convert_each(const JobContext& where, const Batch& batch, const ConvertJob& job) {
  validate_job(job);
  const auto extension_for = [&](const fs::path& input) {
    return fmt::format(".{}", choice_name(job.save.format.value_or(default_format_for(input))));
  };
  const auto write = [&](JobRun& run, FileContents contents, const BatchItem& item,
                         OutputFile& file) {
    convert_contents(run, job, batch.load, std::move(contents), item.input, file);
  };
  Batch exact = batch;
  exact.load = keeping_all_digits(batch.load);
  return run_batch(where, "convert_each", exact,
                   {.settings = settings_of(job),
                    .seconds_per_gigabyte = convert_seconds_per_gigabyte,
                    .extension_for = extension_for,
                    .write = write});
}

}  // namespace trilume
