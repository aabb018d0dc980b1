#include "pipeline/batch.h"

#include <deque>
#include <future>
#include <map>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/function_ref.h"
#include "core/host_memory.h"
#include "core/require.h"
#include "core/text.h"
#include "core/warning_list.h"
#include "io/mesh/format_detection.h"
#include "io/mesh/mesh_batch.h"
#include "pipeline/model_list.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;

void make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error && !fs::is_directory(folder))
    throw FileError(folder, "cannot make the folder: " + system_cause(error.value()));
}

/// Runs a step for one model, and returns its error or empty text. It lets through only the errors
/// that end the whole batch.
std::string error_of(const BatchItem& model, FunctionRef<void()> step) {
  try {
    step();
    return {};
  } catch (const DeviceError&) {
    throw;
  } catch (const Cancelled&) {
    throw;
  } catch (const FileError& error) {
    return error.what();
  } catch (const OutOfMemory& error) {
    const std::string_view message = error.what();
    const bool names_model = message.starts_with(printable(model.input.native()) + ':');
    return names_model ? error.what() : at_line(model.input, 0, message);
  } catch (const std::bad_alloc&) {
    return FileError(model.input, "out of memory on the host").what();
  } catch (const std::exception& error) {
    return FileError(model.input, error.what()).what();
  }
}

/// A cause that few models have names each of them. Any other gives one warning, with a count.
void give_warnings(const Context& context, const std::vector<std::string>& warnings) {
  constexpr Index most_named = 3;
  std::map<std::string, Index> counts;
  for (const std::string& warning : warnings) ++counts[cause_of(warning)];
  WarningList common;
  for (const std::string& warning : warnings)
    counts[cause_of(warning)] <= most_named ? context.warn(warning) : common.add(warning);
  common.give(context);
}

/// Gives one warning for each format.
void warn_of_unread(const Context& context, const std::vector<fs::path>& paths) {
  std::map<std::string_view, WarningList> formats;
  for (const fs::path& path : paths) {
    const std::string_view format = unread_format_name(path).value_or("");
    formats[format].add(
        at_line(path, 0, fmt::format("{} is not read, so this file was passed over", format)));
  }
  for (auto& [format, warnings] : formats) warnings.give(context);
}

template <class T>
std::vector<T> shard_of(const std::vector<T>& all, std::array<int, 2> shard) {
  std::vector<T> own;
  for (std::size_t i = shard[0]; i < all.size(); i += shard[1]) own.push_back(all[i]);
  return own;
}

/// Adds the options for loading that shape the outputs.
void add_load_settings(const MeshLoadOptions& load, JobSettings& settings) {
  if (load.format) settings.set("input_format", fmt::format(".{}", choice_name(*load.format)));
  if (!load.asset_root.empty())
    settings.set("asset_root", resolved_path(load.asset_root / ".").native());
  if (load.time) settings.set("time", *load.time);
}

/// Takes models through their work, and records them in order, each once its file is committed.
class BatchRunner {
 public:
  BatchRunner(JobRun& run, const BatchWork& work, const fs::path& out_dir, Manifest& manifest)
      : run_(run), work_(work), out_dir_(out_dir), manifest_(manifest) {}

  void take(const BatchItem& model, SourceStamps source, LoadedFile loaded) {
    const std::set<fs::path> companions = companions_of(model.input, loaded.contents);
    run_.guard().add_companions(companions);
    for (const fs::path& path : companions) source.add_companion(path);
    manifest_.record_start(model);
    run_.end_stage("read");
    Unrecorded next{.model = &model, .source = std::move(source)};
    next.error = error_of(model, [&] { start(loaded, next); });
    unrecorded_.push_back(std::move(next));
    while (!unrecorded_.empty() && (is_full() || !unrecorded_.front().is_being_written())) {
      record_oldest();
    }
    run_.end_stage("write");
  }

  void finish() {
    while (!unrecorded_.empty()) record_oldest();
    give_warnings(run_.context(), std::exchange(warnings_, {}));
  }

  Index failed() const { return failed_; }

 private:
  struct Unrecorded {
    const BatchItem* model;
    SourceStamps source;
    std::string error;
    std::vector<std::string> warnings;
    /// The stamps of the files that were written. `writing` gives them, where there is one.
    Json written;
    std::future<Json> writing;
    std::size_t bytes = 0;

    bool is_being_written() const {
      return writing.valid() &&
             writing.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
    }
  };

  void start(LoadedFile& loaded, Unrecorded& next) {
    const std::string name = printable(next.model->input.native()) + ':';
    const CallbackFilter named(
        run_.context().state().on_warning, [&](const WarningCallback&, const std::string& text) {
          next.warnings.push_back(text.starts_with(name) ? text : name + ' ' + text);
          warnings_.push_back(next.warnings.back());
        });
    for (const std::string& warning : loaded.warnings) run_.context().warn(warning);
    if (loaded.error) std::rethrow_exception(loaded.error);
    const fs::path path = out_dir_ / next.model->output;
    make_folder(path.parent_path());
    // An earlier output may have become a link, as into an archive, whose target must stay.
    if (std::error_code error; fs::is_symlink(path, error) && fs::is_regular_file(path, error))
      fs::remove(path);
    auto file = std::make_unique<OutputFile>(path);
    if (work_.write) {
      work_.write(run_, std::move(loaded.contents), *next.model, *file);
      next.written = stamp_written(path, next.source.time);
      return;
    }
    NpzArchive archive(run_.host());
    FileGeometry geometry(run_.context(), std::move(loaded.contents), next.model->input);
    work_.compute(run_, std::move(geometry), *next.model, archive);
    next.bytes = archive.waiting_bytes();
    next.writing = std::async(
        std::launch::async,
        [archive = std::move(archive), file = std::move(file), start = next.source.time]() mutable {
          archive.write(*file);
          file->commit();
          return stamp_written(file->name(), start);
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
      oldest.error = error_of(*oldest.model, [&] { oldest.written = oldest.writing.get(); });
    if (!oldest.error.empty()) set_aside_earlier_output(oldest);
    manifest_.record_end(*oldest.model, oldest.source, std::move(oldest.written), oldest.error,
                         oldest.warnings);
    if (!oldest.error.empty()) ++failed_;
    if (const auto& on_model = run_.callbacks().on_model) {
      on_model(oldest.model->input, oldest.error);
    } else if (!oldest.error.empty()) {
      run_.context().warn(oldest.error);
    }
  }

  /// Renames a failed model's earlier output, so that it cannot pass for a good one. The file is
  /// kept, because the failure may be only an unmounted disk.
  void set_aside_earlier_output(Unrecorded& failed) {
    const fs::path path = out_dir_ / failed.model->output;
    std::error_code error;
    if (!fs::is_regular_file(path, error)) return;
    fs::path stale = path.native() + ".stale";
    for (int number = 2; !rename_without_replacing(path, stale); ++number) {
      if (errno != EEXIST)
        throw FileError(path, "cannot rename this stale output: " + system_cause());
      stale = fmt::format("{}.stale-{}", path.native(), number);
    }
    warnings_.push_back(failed.warnings.emplace_back(
        fmt::format("{}: its earlier output is now {}", printable(failed.model->input.native()),
                    printable(stale.native()))));
  }

  JobRun& run_;
  const BatchWork& work_;
  const fs::path& out_dir_;
  Manifest& manifest_;
  const std::size_t most_bytes_ =
      std::min(HostMemory(run_.host()).limit() / 8, std::size_t{4} << 30);
  std::deque<Unrecorded> unrecorded_;
  Index failed_ = 0;
  /// These are given at the end. The manifest has each model's own.
  std::vector<std::string> warnings_;
};

}  // namespace

BatchResult run_batch(const JobContext& where, std::string_view function, const Batch& batch,
                      BatchWork work) {
  const auto [shard, shards] = batch.shard;
  require(!batch.source.empty() || !batch.files.empty(), "{}: there are no models", function);
  require(batch.source.empty() || batch.files.empty(), "{}: give either a source or files",
          function);
  require(!batch.out_dir.empty(), "{}: the name of `out_dir` is empty", function);
  require(shard >= 0 && shard < shards, "{}: `shard` must be i of n, with i from 0 to n - 1",
          function);
  require_in_range(batch.load, function);
  require_asset_root(batch.load.asset_root);
  add_load_settings(batch.load, work.settings);
  Manifest manifest(batch.out_dir, batch.shard, work.settings);
  // A missing folder is made only once the list of models is known to be good.
  if (std::error_code error; fs::is_directory(batch.out_dir, error)) manifest.claim();
  JobRun run(where, function);
  run.guard().add_inputs({work.settings.file()});
  const auto [all, unread] = list_models(batch, work, manifest, run.guard());
  make_folder(batch.out_dir);
  manifest.claim();
  const std::vector<BatchItem> own = shard_of(all, batch.shard);
  std::vector<BatchItem> waiting;
  std::vector<fs::path> inputs;
  std::vector<SourceStamps> stamps;
  for (const BatchItem& model : own) {
    if (manifest.is_done(model)) continue;
    waiting.push_back(model);
    inputs.push_back(model.input);
    stamps.emplace_back(model.input);
  }
  manifest.open();
  run.start(0, work.seconds_per_gigabyte * gigabytes_of(inputs) +
                   work.seconds_per_model * static_cast<double>(inputs.size()));

  const auto shown = report_only(run.context(), "files");
  BatchRunner runner(run, work, batch.out_dir, manifest);
  const auto take = [&](LoadedFile loaded) {
    const Index index = loaded.index;
    runner.take(waiting[index], std::move(stamps[index]), std::move(loaded));
  };
  MeshLoadOptions load = batch.load;
  load.precision = load.precision.value_or(MeshPrecision::float32);
  if (std::error_code error; fs::is_directory(batch.source, error))
    load.batch_folder = batch.source;
  try {
    load_files(run.context(), inputs, take, load, Widening::when_needed);
  } catch (const Error&) {
    runner.finish();  // What was computed before is still good.
    throw;
  }
  runner.finish();
  run.end_stage("write");
  manifest.tidy(own);
  const std::vector<fs::path> own_unread = shard_of(unread, batch.shard);
  warn_of_unread(run.context(), own_unread);
  return {.models = std::ssize(own),
          .done = std::ssize(waiting) - runner.failed(),
          .skipped = std::ssize(own) - std::ssize(waiting),
          .failed = runner.failed(),
          .manifest = manifest.path(),
          .unread = own_unread};
}

}  // namespace trilume
