#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "trilume/core/context.h"
#include "trilume/io/mesh_file.h"
#include "trilume/io/output_guard.h"
#include "trilume/pipeline/job.h"
#include "trilume/pipeline/json.h"

#include "core/text.h"
#include "support/flags.h"
#include "support/progress_bar.h"
#include "support/values.h"

namespace trilume::cli {

using Json = nlohmann::ordered_json;

/// What every command has: the common options, a context, files, timings and a report.
class Job {
 public:
  std::vector<Flag> common_options();
  /// The flags that set `load_options`.
  std::vector<Flag> mesh_options();
  /// This is for what is read before there is a context.
  std::size_t memory_limit() const { return memory_limit_; }
  const MeshLoadOptions& load_options() const { return load_options_; }

  /// Calls `work` with a context for one of the library's jobs, which guards its own files and
  /// starts this job. An argument that it refuses before that start is bad usage.
  template <class Work>
  auto run(const Work& work) {
    try {
      return work(job_context());
    } catch (const ArgumentError& error) {
      if (context_) throw;
      throw UsageError(as_flag_fault(error));
    }
  }

  /// Names the inputs, before any output is opened. An empty path stands for no file.
  void set_inputs(const std::vector<std::filesystem::path>& inputs);
  /// Notes an output, so that nothing else is printed if it is standard output. Returns its name
  /// for a report.
  std::string name_output(const std::filesystem::path& path);
  /// Also refuses a path that is an input or another output.
  void claim_output(const std::filesystem::path& path);
  /// Claims the optional outputs, of which those that were not given are empty.
  void claim_outputs(const std::vector<std::filesystem::path>& paths);

  /// Makes the context. `auto` weighs the job's time on one core against starting CUDA.
  void start(double seconds);
  /// Whether the device is left to `start`, so that an estimate is worth making.
  bool chooses_device() const { return !device_; }
  Context& context();
  /// Also refuses an output that would replace a file that the mesh is made from.
  Mesh load(const std::filesystem::path& path);

  /// Keeps the progress bar to the whole, where steps within it report their own.
  void show_only_progress_of(const std::string& stage) { shown_stage_ = stage; }
  /// Adds the time since the previous stage ended, and waits for the device to include its work.
  void end_stage(std::string_view name);

  /// The command's own fields of the JSON object.
  Json& result() { return result_; }
  /// Prints the JSON object or else `text`, which is the command's answer.
  void answer(const std::string& text);
  /// Prints the JSON object or else, unless the job is quiet, what was done and how long it took.
  void report(const std::string& done);
  void report_failure(const std::string& message);
  /// Whether a model of a batch has failed, which makes the exit status 1.
  bool has_bad_models() const { return has_bad_models_; }

  void warn(const std::string& message);

 private:
  using Clock = std::chrono::steady_clock;

  JobContext job_context();
  void print_json();

  /// It is empty for `auto`.
  std::optional<Device> device_;
  int threads_ = 0;
  std::size_t memory_limit_ = 0;
  MeshLoadOptions load_options_;
  GivenFlags given_;
  bool has_bad_models_ = false;
  bool quiet_ = false;
  bool json_ = false;

  OutputGuard guard_;
  bool writes_standard_output_ = false;
  std::optional<Context> context_;
  ProgressBar progress_;
  /// The only stage whose progress is shown, or empty text for all.
  std::string shown_stage_;
  Clock::time_point stage_start_ = Clock::now();
  Json milliseconds_ = Json::object();
  std::vector<std::string> warnings_;
  Json result_ = Json::object();
};

}  // namespace trilume::cli
