#include "pipeline/job_run.h"

#include <algorithm>

#include "core/host_memory.h"
#include "core/require.h"
#include "core/warning_gatherer.h"
#include "io/file/temporary_name.h"
#include "io/mesh/mesh_formats.h"

namespace trilume {

namespace fs = std::filesystem;

JobRun::JobRun(const JobContext& where, std::string_view function, std::vector<fs::path> inputs,
               const SceneSource* source)
    : where_(where), inputs_(std::move(inputs)) {
  if (source != nullptr) {
    require(source->files.empty() != (source->scene == nullptr), "{}: give either files or a scene",
            function);
    inputs_.insert(inputs_.end(), source->files.begin(), source->files.end());
  }
  require(std::ranges::count(inputs_, "-") <= 1, "{}: standard input can be read only once",
          function);
  guard_.add_inputs(inputs_);
}

OutputFile& JobRun::open_output(const fs::path& path) {
  guard_.add_output(path);
  return open_guarded(path);
}

void JobRun::start(double seconds_per_gigabyte, double other_seconds) {
  context_ = &where_.start(seconds_per_gigabyte * gigabytes_of(inputs_) + other_seconds);
  host_ = std::make_unique<Context>(make_host_context(*context_, context_->threads()));
}

void JobRun::end_stage(std::string_view name) const {
  if (where_.on_stage) where_.on_stage(name);
}

FileContents JobRun::load(const fs::path& path, const MeshLoadOptions& options) {
  MeshLoadOptions load = options;
  load.precision = options.precision.value_or(MeshPrecision::float32);
  FileContents contents = load_contents(context(), path, load, std::make_shared<FolderListings>(),
                                        Widening::when_needed);
  guard_.add_companions(companions_of(path, contents));
  end_stage("read");
  return contents;
}

JobScene JobRun::scene_of(const SceneSource& source, FunctionRef<void(FileGeometry&)> prepare) {
  if (source.scene != nullptr) {
    for (const auto& mesh : source.scene->meshes()) guard_.add_companions(companions_of("", *mesh));
    return JobScene(*source.scene);
  }
  std::vector<FileGeometry> files;
  gather_warnings(context(), [&] {
    for (const fs::path& path : source.files)
      prepare(files.emplace_back(context(), load(path, source.load), path));
  });
  JobScene scene(context(), std::move(files));
  end_stage("build");
  return scene;
}

void JobRun::commit() {
  for (OutputFile& file : outputs_) file.finish();
  context().report_progress("writing", 1);  // This is the last chance to cancel.
  {
    const SignalFence fence;  // A signal then leaves all of the outputs or none.
    for (OutputFile& file : outputs_) file.commit();
  }
  end_stage("write");
}

double gigabytes_of(const std::vector<fs::path>& paths) {
  double bytes = 0;
  for (const fs::path& path : paths) {
    std::error_code error;
    if (const std::uintmax_t size = fs::file_size(path, error); !error)
      bytes += static_cast<double>(size);
  }
  return bytes / 1e9;
}

void require_extension(const OutputFile& file, std::string_view extension) {
  if (!file.is_stream() && file.extension() != extension)
    throw FileError(file.name(), fmt::format("the name must end in {}", extension));
}

std::set<fs::path> companions_of(const fs::path& path, const FileContents& contents) {
  return std::visit([&](const auto& held) { return companions_of(path, held); }, contents);
}

CallbackFilter<ProgressCallback> report_only(Context& context, std::string_view stage) {
  return {context.state().on_progress,
          [last = Progress{stage}](const ProgressCallback& report, const Progress& now) mutable {
            if (now.stage == last.stage) last.fraction = now.fraction;
            return !report || report(last);
          }};
}

}  // namespace trilume
