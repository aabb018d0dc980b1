#pragma once

#include <list>
#include <memory>

#include "trilume/io/output_guard.h"
#include "trilume/pipeline/job.h"

#include "core/context_state.h"
#include "core/function_ref.h"
#include "io/file/output_file.h"
#include "pipeline/job_scene.h"

namespace trilume {

/// The `format_version` of the arrays in the NPZ files that jobs write.
constexpr std::int32_t npz_version = 1;

/// The time that one core takes to read a gigabyte of meshes and build their BVH.
constexpr double scene_seconds_per_gigabyte = 20;

/// One run of a job. It names its inputs, opens its outputs, starts, works and then commits.
class JobRun {
 public:
  /// The files of `source`, if it is given, are inputs too. Empty paths are ignored.
  JobRun(const JobContext& where, std::string_view function,
         std::vector<std::filesystem::path> inputs = {}, const SceneSource* source = nullptr);

  const JobContext& callbacks() const { return where_; }
  OutputGuard& guard() { return guard_; }
  /// Refuses a path that is an input or another output.
  OutputFile& open_output(const std::filesystem::path& path);
  /// Opens a path that the guard has already been given.
  OutputFile& open_guarded(const std::filesystem::path& path) {
    return outputs_.emplace_back(path);
  }

  /// Gets the context, with an estimate of one core's time for the inputs' bytes and the other
  /// work.
  void start(double seconds_per_gigabyte, double other_seconds = 0);
  Context& context() { return *context_; }
  /// A CPU context for results on their way to files, outside the memory limit.
  Context& host() { return *host_; }
  void end_stage(std::string_view name) const;

  /// Also refuses an output that would replace a file that the model is made from.
  FileContents load(const std::filesystem::path& path, const MeshLoadOptions& options);
  /// Gives the source's scene, or builds one from its files, after `prepare` has seen each.
  JobScene scene_of(const SceneSource& source, FunctionRef<void(FileGeometry&)> prepare);
  /// Makes all outputs appear, once none of them can fail any more.
  void commit();

 private:
  const JobContext& where_;
  std::vector<std::filesystem::path> inputs_;
  OutputGuard guard_;
  std::list<OutputFile> outputs_;
  Context* context_ = nullptr;
  std::unique_ptr<Context> host_;
};

/// Throws FileError unless the file is a stream or has this extension.
void require_extension(const OutputFile& file, std::string_view extension);

std::set<std::filesystem::path> companions_of(const std::filesystem::path& path,
                                              const FileContents& contents);

/// While the result lives, the steps within a stage repeat that stage's last report in place of
/// their own. A progress bar then shows the whole, and each step can still be cancelled.
CallbackFilter<ProgressCallback> report_only(Context& context, std::string_view stage);

}  // namespace trilume
