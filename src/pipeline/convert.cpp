#include "trilume/pipeline/convert.h"

#include "trilume/mesh/transform.h"
#include "trilume/mesh/weld.h"

#include "core/require.h"
#include "io/mesh/mesh_formats.h"
#include "io/mesh/saved_vectors.h"
#include "mesh/exact.h"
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
  require(job.save.format != MeshFormat::gltf,
          "convert: `format`: glTF can be read, but not written");
  // Moving an empty mesh refuses a bad matrix before the long read, and gives no warning.
  Context host;
  Mesh nothing;
  transform(host, whole_transform(job), nothing);
}

MeshLoadOptions keeping_all_digits(MeshLoadOptions load) {
  load.precision = load.precision.value_or(MeshPrecision::exact);
  return load;
}

/// Returns how many positions were merged.
Index convert_mesh(JobRun& run, const ConvertJob& job, const MeshLoadOptions& load, Mesh& mesh,
                   OutputFile& file) {
  const Matrix4 matrix = whole_transform(job);
  // Text that float32 gives back is read without its float64 arrays.
  if (keeping_all_digits(load).precision == MeshPrecision::exact && mesh.exact.are_decimal &&
      !has_exact_positions(mesh) && is_moved_far(run.context(), mesh, matrix))
    restore_exact_positions(run.context(), mesh);
  transform(run.context(), matrix, mesh);
  run.end_stage("transform");
  const Index welded = job.weld ? weld(run.context(), mesh) : 0;
  if (job.weld) run.end_stage("weld");
  write_mesh(run.context(), mesh, file, job.save);
  run.end_stage("write");
  return welded;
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
  FileContents contents = run.load(input, keeping_all_digits(load));
  Conversion result{.mesh =
                        as_mesh(run.context(), std::move(contents), input, MeshPrecision::exact)};
  result.welded = convert_mesh(run, job, load, result.mesh, file);
  return result;
}

BatchResult convert_each(const JobContext& where, const Batch& batch, const ConvertJob& job) {
  validate_job(job);
  const auto extension_for = [&](const fs::path& input) {
    const auto format =
        job.save.format.value_or(format_from_extension(input).value_or(MeshFormat::obj));
    return fmt::format(".{}", choice_name(format == MeshFormat::gltf ? MeshFormat::obj : format));
  };
  const auto write = [&](JobRun& run, FileContents contents, const BatchItem& item,
                         OutputFile& file) {
    Mesh mesh = as_mesh(run.context(), std::move(contents), item.input, MeshPrecision::exact);
    convert_mesh(run, job, batch.load, mesh, file);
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
