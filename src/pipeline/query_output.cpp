#include "pipeline/query_output.h"

#include <algorithm>

#include "trilume/mesh/measure.h"

#include "core/require.h"
#include "core/text.h"

namespace trilume {

OutputFile& open_query_output(JobRun& run, const std::filesystem::path& path) {
  OutputFile& file = run.open_output(path);
  const std::string extension = file.extension();
  if (extension == ".npy" || extension == ".csv" || extension == ".npz") return file;
  if (extension.empty() && file.is_stream()) return file;
  throw FileError(file.name(), "the name must end in .npy, .csv or .npz");
}

void add_records(Context& context, const Records& records, NpzArchive& archive) {
  for (const RecordField& field : records.fields) {
    std::vector<Index> shape = records.shape;
    if (field.width > 1) shape.push_back(field.width);
    const auto add = [&]<class Number>(View<const Number> numbers) {
      archive.add<Number>(context, field.name, shape, numbers);
    };
    std::visit(add, field.numbers);
  }
}

void write_answers(JobRun& run, const Records& records, OutputFile& file,
                   FunctionRef<void(NpzArchive&)> add_details) {
  if (file.extension() == ".npz") {
    NpzArchive archive(run.host());
    add_records(run.context(), records, archive);
    add_details(archive);
    archive.write(file);
  } else {
    const RecordFormat format = file.extension() == ".csv" ? RecordFormat::csv : RecordFormat::npy;
    write_records(run.context(), records, format, file);
  }
  run.commit();
}

void leave_out_if_only_lines(const Context& context, FileGeometry& file) {
  Mesh* mesh = file.mesh();
  if (mesh == nullptr || !mesh->triangles.empty() || is_point_cloud(*mesh)) return;
  context.warn(at_line(file.name(), 0,
                       "the file has no faces and no points, which are all that queries find"));
  *mesh = {};
}

std::vector<Index> shape_of_rows(const std::optional<std::vector<Index>>& shape, Index rows) {
  if (!shape) return {rows};
  require(std::ranges::all_of(*shape, [](Index side) { return side >= 0; }) &&
              element_count(*shape) == rows,
          "query: the shape {} does not have {}", describe_shape(*shape), counted(rows, "row"));
  return *shape;
}

}  // namespace trilume
