#include "support/batch.h"

#include <deque>
#include <future>

#include <fmt/format.h>

#include "trilume/core/error.h"
#include "trilume/io/mesh_file.h"

#include "core/cpu/host_limits.h"
#include "core/function_ref.h"
#include "core/text.h"
#include "support/manifest.h"
#include "support/values.h"

namespace trilume::cli {
namespace {

namespace fs = std::filesystem;

void make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error && !fs::is_directory(folder))
    throw FileError(folder, "cannot make the folder: " + system_cause(error.value()));
}

/// Returns the error, if the model has one.
std::string error_of(const Model& model, FunctionRef<void()> step) {
  try {
    step();
    return {};
  } catch (const DeviceError&) {
    throw;
  } catch (const FileError& error) {
    return error.what();
  } catch (const std::bad_alloc&) {
    return FileError(model.input, "out of memory on the host").what();
  } catch (const std::exception& error) {
    return FileError(model.input, error.what()).what();
  }
}

/// Takes models through their work, and records them in order, each once its file is committed.
class Pipeline {
 public:
  Pipeline(Job& job, const Batch::Work& work, const fs::path& out_dir, Manifest& manifest)
      : job_(job), work_(work), out_dir_(out_dir), manifest_(manifest) {}

  void take(const Model& model, SourceStamps source, LoadedMesh loaded) {
    const std::set<fs::path> companions = companions_of(model.input, loaded.mesh);
    job_.guard().add_companions(companions);
    for (const fs::path& path : companions) source.add_companion(path);
    manifest_.record_start(model);
    job_.end_stage("read");
    const Index earlier_warnings = std::ssize(job_.warnings());
    job_.set_subject(printable(model.input.native()));
    for (const std::string& warning : loaded.warnings) job_.warn(warning);
    Unrecorded next{.model = &model, .source = std::move(source)};
    next.error = error_of(model, [&] { start(loaded, next); });
    job_.set_subject("");
    next.warnings = {job_.warnings().begin() + earlier_warnings, job_.warnings().end()};
    unrecorded_.push_back(std::move(next));
    while (!unrecorded_.empty() && (is_full() || !unrecorded_.front().is_being_written())) {
      record_oldest();
    }
    job_.end_stage("write");
  }

  void finish() {
    while (!unrecorded_.empty()) record_oldest();
  }

  Index failed() const { return failed_; }

 private:
  struct Unrecorded {
    const Model* model;
    SourceStamps source;
    std::string error;
    std::vector<std::string> warnings;
    std::future<void> writing;
    std::size_t bytes = 0;

    bool is_being_written() const {
      return writing.valid() &&
             writing.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
    }
  };

  void start(LoadedMesh& loaded, Unrecorded& next) {
    if (loaded.error) std::rethrow_exception(loaded.error);
    const fs::path path = out_dir_ / next.model->output;
    make_folder(path.parent_path());
    auto file = std::make_unique<OutputFile>(path);
    if (work_.process) {
      work_.process(loaded.mesh, *file);
      return;
    }
    NpzArchive archive(job_.host());
    work_.compute(loaded.mesh, *next.model, archive);
    next.bytes = archive.waiting_bytes();
    next.writing = std::async(std::launch::async,
                              [archive = std::move(archive), file = std::move(file)]() mutable {
                                archive.write(*file);
                                file->commit();
                              });
  }

  /// One file is compressed on all threads but written by one, so a few are in flight at once.
  bool is_full() const {
    constexpr std::size_t most_models = 4;
    std::size_t bytes = 0;
    for (const Unrecorded& model : unrecorded_) bytes += model.bytes;
    return unrecorded_.size() > most_models || bytes > most_bytes_;
  }

  void record_oldest() {
    Unrecorded oldest = std::move(unrecorded_.front());
    unrecorded_.pop_front();
    if (oldest.writing.valid())
      oldest.error = error_of(*oldest.model, [&] { oldest.writing.get(); });
    if (!oldest.error.empty()) set_aside_earlier_output(oldest);
    manifest_.record_end(*oldest.model, oldest.source, oldest.error, oldest.warnings);
    if (oldest.error.empty()) return;
    job_.report_bad_model(oldest.error);
    ++failed_;
  }

  /// It must not pass for the model's. It is kept, because the failure may be only an unmounted
  /// disk.
  void set_aside_earlier_output(Unrecorded& failed) {
    const fs::path path = out_dir_ / failed.model->output;
    std::error_code error;
    if (!fs::is_regular_file(path, error)) return;
    const fs::path stale = path.native() + ".stale";
    fs::rename(path, stale, error);
    if (error)
      throw FileError(path, "cannot rename this stale output: " + system_cause(error.value()));
    job_.warn(failed.warnings.emplace_back(fmt::format("{}: its earlier output is now {}",
                                                       printable(failed.model->input.native()),
                                                       printable(stale.native()))));
  }

  Job& job_;
  const Batch::Work& work_;
  const fs::path& out_dir_;
  Manifest& manifest_;
  const std::size_t most_bytes_ = std::min(host_memory_bytes() / 8, std::size_t{4} << 30);
  std::deque<Unrecorded> unrecorded_;
  Index failed_ = 0;
};

}  // namespace

void Batch::add_options(std::vector<Flag>& options) {
  options.push_back({"--each", "PATH",
                     "Many models: a folder, or a file with one path on each line",
                     [this](Text t) { source_ = t; }});
  options.push_back({"--out-dir", "DIR",
                     "Where their outputs and a manifest go; a restart skips what is done",
                     [this](Text t) { out_dir_ = t; }});
  options.push_back({"--shard", "I/N", "Take only every Nth model, from number I, counted from 0",
                     [this](Text t) { std::tie(shard_, shards_) = parse_shard(t); }});
}

bool Batch::is_wanted(bool has_input, const std::string& input_name) const {
  const bool wanted = !source_.empty();
  if (wanted == has_input) throw UsageError(fmt::format("give either {} or --each", input_name));
  if (wanted && out_dir_.empty()) throw UsageError("--each needs --out-dir");
  if (!wanted && (!out_dir_.empty() || shards_ > 0))
    throw UsageError("--out-dir and --shard need --each");
  return wanted;
}

void Batch::run(Job& job, const Work& work) const {
  Json settings = work.settings;
  if (const auto format = job.load_options().format)
    settings["input_format"] = extension_of(*format);
  Manifest manifest(
      out_dir_,
      shards_ > 1 ? fmt::format("manifest-{}-of-{}.jsonl", shard_, shards_) : "manifest.jsonl",
      settings);
  const std::vector<Model> all = list_models(source_, out_dir_,
                                             {.extension_for = work.extension_for,
                                              .takes_point_lists = !work.compute,
                                              .earlier_roots = manifest.roots()},
                                             job.guard());
  std::vector<Model> own;
  std::vector<Model> waiting;
  std::vector<fs::path> inputs;
  std::vector<SourceStamps> stamps;
  for (std::size_t i = shard_; i < all.size(); i += std::max(shards_, 1)) {
    own.push_back(all[i]);
    if (manifest.is_done(all[i])) continue;
    waiting.push_back(all[i]);
    inputs.push_back(all[i].input);
    stamps.emplace_back(all[i].input);
  }
  make_folder(out_dir_);
  manifest.open();
  job.set_inputs(inputs);
  job.start(work.seconds_per_gigabyte, work.seconds_per_model * static_cast<double>(inputs.size()));

  job.show_only_progress_of("files");
  Pipeline pipeline(job, work, out_dir_, manifest);
  const auto take = [&](LoadedMesh loaded) {
    const Index index = loaded.index;
    pipeline.take(waiting[index], std::move(stamps[index]), std::move(loaded));
  };
  try {
    load_meshes(job.context(), inputs, take, job.load_options());
  } catch (const DeviceError&) {
    pipeline.finish();  // what was computed before is still good
    throw;
  }
  pipeline.finish();
  job.end_stage("write");
  manifest.tidy(own);

  const Index failed = pipeline.failed();
  const Index done = std::ssize(waiting) - failed;
  const Index skipped = std::ssize(own) - std::ssize(waiting);
  job.result() = {{"models", own.size()},
                  {"done", done},
                  {"skipped", skipped},
                  {"failed", failed},
                  {"manifest", manifest.path().native()}};
  job.report(fmt::format("{}: {} done, {} done before, {} failed; see {}",
                         counted(std::ssize(own), "model"), done, skipped, failed,
                         printable(manifest.path().native())));
}

}  // namespace trilume::cli
