#include <algorithm>
#include <list>

#include "trilume/core/version.h"
#include "trilume/io/output_guard.h"
#include "trilume/photon/files.h"

#include "core/require.h"
#include "io/file/checksum.h"
#include "io/file/output_lock.h"
#include "photon/files/shard_record.h"
#include "photon/transport/run.h"

namespace trilume::photon {
namespace {

namespace fs = std::filesystem;

struct Output {
  fs::path path;
  ShardRecord record;
  std::unique_ptr<RecordFile> file;
};

std::vector<Output> list_outputs(const OutputFiles& files, const Options& options, bool is_shard) {
  std::vector<Output> outputs;
  OutputGuard guard(files.inputs);
  int kind = 0;
  for (const fs::path& path : files.paths()) {
    const auto holds = static_cast<RowKind>(kind++);
    if (path.empty()) continue;
    guard.add_output_with_partial(path);
    std::error_code error;
    if (is_shard && (is_standard_output(path) || fs::is_other(path, error)))
      throw FileError(path, "a shard must be a file, not a pipe");
    if (is_shard) guard.add_output(record_path(path));
    if (is_shard && is_record_path_taken(path))
      throw FileError(record_path(path),
                      "this is no shard's record, so it is not overwritten; move it, or choose "
                      "another name for the shard");
    outputs.push_back({path,
                       {.layout = {holds, record_format_of(path),
                                   holds == RowKind::channels && options.readouts > 1}}});
  }
  return outputs;
}

/// The totals of a shard that an earlier run of the same thing has finished.
std::optional<Totals> find_finished(const Output& output) {
  std::error_code error;
  if (!fs::exists(output.path, error) || !fs::exists(record_path(output.path), error))
    return std::nullopt;
  const ShardRecord found = read_record(output.path);
  std::optional<std::string> difference = describe_difference(found, output.record);
  if (!difference && found.shard.index != output.record.shard.index)
    difference = fmt::format("another part of the run (shard {}, not {})", found.shard.index,
                             output.record.shard.index);
  if (difference)
    throw FileError(
        output.path,
        fmt::format("this is a finished shard from {}; choose another name, or overwrite it",
                    *difference));
  try {
    read_shard(output.path, found, [](std::string_view) {});
  } catch (const FileError&) {
    return std::nullopt;
  }
  return found.totals;
}

/// The totals of the run, if all of its outputs are finished shards.
std::optional<Totals> find_all_finished(const std::vector<Output>& outputs) {
  std::vector<Totals> finished;
  for (const Output& output : outputs) {
    if (const std::optional<Totals> totals = find_finished(output)) finished.push_back(*totals);
  }
  return finished.size() == outputs.size() ? std::optional(finished[0]) : std::nullopt;
}

/// Keeps other runs from writing these shards and their records.
std::list<OutputLock> lock_shards(const std::vector<Output>& outputs) {
  std::list<OutputLock> locks;
  for (const Output& output : outputs) {
    const fs::path target = resolved_path(output.path);
    const std::string share = fmt::format("photons-{:08x}", crc32_of(target.filename().native()));
    const auto conflict = [&](std::string_view other) {
      return other == share ? std::optional<std::string>("writing this shard") : std::nullopt;
    };
    locks.emplace_back(target.parent_path(), share, conflict, output.path);
  }
  return locks;
}

template <class Rows>
std::function<void(Rows)> sink_for(Context& context, std::vector<Output>& outputs, RowKind kind,
                                   const std::function<void(const Rows&)>& observer = {}) {
  const auto output =
      std::ranges::find(outputs, kind, [](const Output& one) { return one.record.layout.kind; });
  const Output* to = output == outputs.end() ? nullptr : &*output;
  if (to == nullptr && !observer) return {};
  return [&context, to, observer](const Rows& rows) {
    if (to != nullptr) to->file->write(context, to->record.layout.fields_of(rows), rows.size());
    if (observer) observer(rows);
  };
}

/// Commits the files and their records. An older record goes first and the new one appears last, so
/// that no record ever describes another run's file.
void commit(std::vector<Output>& outputs, bool is_shard, const Totals& totals) {
  std::list<OutputFile> records;
  for (Output& output : outputs) {
    if (!is_shard) continue;
    output.record.extent = output.file->extent();
    output.record.totals = totals;
    write_record(output.record, records.emplace_back(record_path(output.path)));
    records.back().finish();
  }
  for (const Output& output : outputs) output.file->finish();
  for (const Output& output : outputs) commit_rows(*output.file);
  for (OutputFile& record : records) record.commit();
}

}  // namespace

FileResult propagate_to_files(Context& context, const Detector& detector,
                              const std::vector<Source>& sources, const Options& options,
                              const OutputFiles& files, const Observers& observers) {
  require_run(context, detector, options);
  require(files.tracks.empty() || options.track_count > 0,
          "propagate: a file of tracks needs a track_count above 0");
  const bool is_shard = files.as_shard || options.shard.count > 1;
  std::vector<Output> outputs = list_outputs(files, options, is_shard);
  const Emission emission(context, detector, sources, options);

  std::list<OutputLock> locks;
  if (is_shard && !outputs.empty()) {
    const std::string scene = fingerprint(context, detector, sources, options);
    for (Output& output : outputs) {
      output.record = {std::string(version()), scene,         options.seed,
                       output.record.layout,   options.shard, emission.photons(),
                       context.device().name()};
    }
    // A finished shard needs no lock, so its folder may be read-only. Another run may finish it
    // before this one has the locks, so it is looked for twice.
    const auto find = [&] { return files.overwrite ? std::nullopt : find_all_finished(outputs); };
    if (const std::optional<Totals> totals = find()) return {totals->summary(), true};
    locks = lock_shards(outputs);
    if (const std::optional<Totals> totals = find()) return {totals->summary(), true};
  }

  for (auto& [path, record, file] : outputs)
    file = std::make_unique<RecordFile>(path, record.layout.format, record.layout.empty_fields());
  try {
    const Totals totals = run(context, detector, emission, options,
                              {sink_for<Photons>(context, outputs, RowKind::hits),
                               sink_for(context, outputs, RowKind::channels, observers.channels),
                               sink_for<Photons>(context, outputs, RowKind::final_photons),
                               sink_for(context, outputs, RowKind::tracks, observers.tracks)});
    commit(outputs, is_shard, totals);
    return {totals.summary()};
  } catch (...) {
    for (const Output& output : outputs) output.file->keep_partial(context);
    throw;
  }
}

}  // namespace trilume::photon
