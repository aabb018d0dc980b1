// Joins the shards of a run into one file.

#include <algorithm>

#include "trilume/io/output_guard.h"

#include "core/require.h"
#include "core/text.h"
#include "photon/files/channel_merger.h"
#include "photon/files/file_run.h"
#include "photon/files/shard_record.h"

namespace trilume::photon {
namespace {

namespace fs = std::filesystem;

struct ShardFile {
  fs::path path;
  ShardRecord record;
};

/// Returns the shards in order, once it has checked that they are all the parts of one file.
std::vector<ShardFile> complete_set(const std::vector<fs::path>& paths) {
  std::vector<ShardFile> parts;
  for (const fs::path& path : paths) {
    // A pattern such as "hits_*" also matches records, and what a run that was stopped has kept.
    const auto owns_it = [&](const fs::path& other) {
      return record_path(other) == path || partial_path(other) == path;
    };
    const bool is_companion = path.extension() == ".json" || path.stem().extension() == ".partial";
    if (is_companion && std::ranges::any_of(paths, owns_it)) continue;
    parts.push_back({path, read_record(path)});
    if (const auto difference = describe_difference(parts.back().record, parts[0].record))
      throw FileError(path, fmt::format("this shard does not go with {}: it is from {}",
                                        printable(parts[0].path.native()), *difference));
  }
  const auto index_of = [](const ShardFile& part) { return part.record.shard.index; };
  std::ranges::stable_sort(parts, {}, index_of);
  const Index count = parts[0].record.shard.count;
  if (const auto twin = std::ranges::adjacent_find(parts, {}, index_of); twin != parts.end()) {
    throw FileError(twin[1].path,
                    fmt::format("shard {}/{} is given twice, also as {}", index_of(*twin), count,
                                printable(twin->path.native())));
  }
  Index first_missing = 0;
  while (first_missing < std::ssize(parts) && index_of(parts[first_missing]) == first_missing)
    ++first_missing;
  if (const Index missing = count - std::ssize(parts); missing > 0) {
    throw FileError(parts[0].path,
                    fmt::format("shard {}/{} of this run is missing{}", first_missing, count,
                                missing > 1 ? fmt::format(", and {} more", missing - 1) : ""));
  }
  return parts;
}

}  // namespace

Summary merge(Context& context, const std::vector<fs::path>& parts, const fs::path& output) {
  require(!parts.empty(), "merge: there are no parts");
  OutputGuard(parts).add_output(output);
  const std::vector<ShardFile> ordered = complete_set(parts);
  const RowLayout layout = ordered[0].record.layout;
  if (record_format_of(output) != layout.format) {
    throw FileError(output, fmt::format("the shards are {0}, so the output must be {0} too",
                                        layout.format == RecordFormat::npy ? "NPY" : "CSV"));
  }
  double all_bytes = 1;
  for (const ShardFile& part : ordered) all_bytes += static_cast<double>(part.record.extent.bytes);

  RowFile file(output, layout);
  ChannelMerger channels(context, file);
  const bool holds_channels = layout.kind == RowKind::channels;
  Totals totals;
  double done = 0;
  for (const ShardFile& part : ordered) {
    read_shard(part.path, part.record, [&](std::string_view bytes) {
      holds_channels ? channels.add(bytes) : file.write_bytes(bytes, 0);
      context.report_progress("merging", (done += static_cast<double>(bytes.size())) / all_bytes);
    });
    if (!holds_channels) file.write_bytes("", part.record.extent.rows);
    totals += part.record.totals;
  }
  if (holds_channels) channels.finish();
  file.finish();
  file.commit();
  return totals.summary();
}

}  // namespace trilume::photon
