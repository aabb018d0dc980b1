#include "batch.h"

#include <fmt/core.h>

#include "trilume/core/error.h"

#include "core/text.h"
#include "manifest.h"
#include "values.h"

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
std::string try_to_process(const Batch::Work& work, LoadedMesh& loaded, const Model& model,
                           const fs::path& out_dir) {
  try {
    if (loaded.error) std::rethrow_exception(loaded.error);
    make_folder((out_dir / model.output).parent_path());
    OutputFile file(out_dir / model.output);
    work.process(loaded.mesh, file);
    return {};
  } catch (const DeviceError&) {
    throw;
  } catch (const FileError& error) {
    return error.what();
  } catch (const std::exception& error) {
    return FileError(model.input, error.what()).what();
  }
}

}  // namespace

void Batch::add_options(std::vector<Option>& options) {
  using Text = const std::string&;
  options.push_back({"--each", "PATH",
                     "Many models: a folder, or a file with one path on each line",
                     [this](Text t) { source_ = t; }});
  options.push_back({"--out-dir", "DIR",
                     "Where their outputs and a manifest go; a restart skips what is done",
                     [this](Text t) { out_dir_ = t; }});
  options.push_back({"--shard", "I/N", "Take only every Nth model, from number I, counted from 0",
                     [this](Text t) { parse_shard(t); }});
}

void Batch::parse_shard(const std::string& text) {
  const std::size_t slash = text.find('/');
  if (slash != std::string::npos) {
    shard_ = parse_integer(text.substr(0, slash));
    shards_ = parse_integer(text.substr(slash + 1));
  }
  if (shard_ < 0 || shard_ >= shards_)
    throw UsageError(fmt::format("{} is not I/N with I from 0 to N - 1", excerpt(text)));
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
  const std::vector<Model> all = list_models(source_, out_dir_, work.extension_for);
  make_folder(out_dir_);
  Json settings = work.settings;
  if (const auto format = job.load_options().format)
    settings["input_format"] = extension_of(*format);
  Manifest manifest(
      out_dir_,
      shards_ > 1 ? fmt::format("manifest-{}-of-{}.jsonl", shard_, shards_) : "manifest.jsonl",
      settings);
  std::vector<Model> own;
  std::vector<Model> waiting;
  std::vector<fs::path> inputs;
  for (std::size_t i = shard_; i < all.size(); i += std::max(shards_, 1)) {
    own.push_back(all[i]);
    if (manifest.is_done(all[i])) continue;
    waiting.push_back(all[i]);
    inputs.push_back(all[i].input);
  }
  job.set_inputs(inputs);
  job.start(work.seconds_per_gigabyte);

  Index failed = 0;
  const auto take = [&](LoadedMesh loaded) {
    job.end_stage("read");
    const Model& model = waiting[loaded.index];
    const Index earlier_warnings = std::ssize(job.warnings());
    for (const std::string& warning : loaded.warnings) job.warn(warning);
    const std::string error = try_to_process(work, loaded, model, out_dir_);
    manifest.record(model, error,
                    {job.warnings().begin() + earlier_warnings, job.warnings().end()});
    job.end_stage("write");
    if (error.empty()) return;
    job.report_bad_model(error);
    ++failed;
  };
  load_meshes(job.context(), inputs, take, job.load_options());
  manifest.tidy(own);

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
