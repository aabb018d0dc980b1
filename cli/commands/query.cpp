#include "commands/query.h"

#include "trilume/core/error.h"

#include "core/text.h"

namespace trilume::cli {

Scene load_scene(Job& job, const std::vector<std::filesystem::path>& paths) {
  std::vector<std::shared_ptr<const Mesh>> meshes;
  for (const std::filesystem::path& path : paths) {
    meshes.push_back(std::make_shared<Mesh>(job.load(path)));
    if (meshes.back()->triangles.empty())
      job.warn(FileError(path, "the file has no faces, and queries find only faces").what());
  }
  Scene scene(job.context(), std::move(meshes));
  job.end_stage("build");
  return scene;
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

QueryOutput::QueryOutput(Job& job, const std::filesystem::path& path)
    : job_(job), file_(job.open_output(path)) {
  const std::string extension = file_.extension();
  if (extension == ".npy" || extension == ".csv" || extension == ".npz") return;
  if (extension.empty() && file_.is_stream()) return;
  throw FileError(file_.name(), "the name must end in .npy, .csv or .npz");
}

void QueryOutput::write(const Records& records, FunctionRef<void(NpzArchive&)> add_details) {
  Context& context = job_.context();
  if (file_.extension() == ".npz") {
    NpzArchive archive(job_.host());
    add_records(context, records, archive);
    add_details(archive);
    archive.write(file_);
  } else if (file_.extension() == ".csv") {
    write_csv_records(context, records, file_);
  } else {
    write_npy_records(context, records, file_);
  }
  file_.commit();
  job_.end_stage("write");
}

std::string QueryOutput::name() const { return printable(file_.name().native()); }

}  // namespace trilume::cli
