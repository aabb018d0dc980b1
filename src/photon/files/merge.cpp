// Joins the shards of a run into one file.

#include <algorithm>
#include <charconv>
#include <cstring>

#include "trilume/io/output_guard.h"
#include "trilume/photon/files.h"

#include "core/host_memory.h"
#include "core/require.h"
#include "core/text.h"
#include "photon/files/shard_record.h"

namespace trilume::photon {
namespace {

namespace fs = std::filesystem;

/// Joins the rows of channel files. An event that several shards share becomes one, exactly: a
/// channel's charges are whole multiples of a power of two.
class ChannelMerger {
 public:
  ChannelMerger(Context& context, const RowLayout& layout, RecordFile& output)
      : host_(make_host_context(context, context.threads())), layout_(layout), output_(output) {}

  /// Takes the bytes of each shard in turn, in pieces of any size. A malformed row is left out,
  /// because its shard's checksum will refuse it.
  void add(std::string_view bytes) {
    const bool is_text = layout_.format == RecordFormat::csv;
    const auto record_size = static_cast<std::size_t>(record_bytes(layout_.empty_fields()));
    unread_ += bytes;
    std::string_view rest = unread_;
    while (true) {
      // Without a line end, `npos + 1` makes the size 0.
      const std::size_t size = is_text ? rest.find('\n') + 1 : record_size;
      if (size == 0 || size > rest.size()) break;
      const char* at = rest.data();
      const char* end = at + size;
      rest.remove_prefix(size);
      const auto take = [&](auto& field) {
        if (!is_text) {
          std::memcpy(&field, std::exchange(at, at + sizeof(field)), sizeof(field));
          return true;
        }
        const auto [next, error] = std::from_chars(at, end, field);
        at = std::min(next + 1, end);
        return error == std::errc{};
      };
      Row row{};
      if (take(row.event) && take(row.channel) && take(row.time) && take(row.charge) &&
          take(row.count) && take(row.flags) && (!layout_.has_readouts || take(row.readout)))
        add_row(row);
    }
    unread_.erase(0, unread_.size() - rest.size());
  }

  void finish() {
    end_event();
    flush();
  }

 private:
  struct Row {
    std::int32_t event, channel;
    double time, charge;
    std::int64_t count;
    std::uint32_t flags;
    std::int32_t readout;
  };

  static std::pair<int, int> place_of(const Row& row) { return {row.readout, row.channel}; }

  void add_row(const Row& row) {
    if (!event_.empty() && row.event != event_.back().event) end_event();
    if (event_.size() > ordered_ && place_of(row) <= place_of(event_.back())) combine();
    event_.push_back(row);
  }

  void combine() {
    std::ranges::inplace_merge(event_, event_.begin() + static_cast<std::ptrdiff_t>(ordered_), {},
                               place_of);
    ordered_ = 0;
    for (const Row row : event_) {
      if (ordered_ == 0 || place_of(row) != place_of(event_[ordered_ - 1])) {
        event_[ordered_++] = row;
        continue;
      }
      Row& sum = event_[ordered_ - 1];
      if (row.count > 0) sum.time = sum.count > 0 ? std::min(sum.time, row.time) : row.time;
      sum.charge += row.charge;
      sum.count = static_cast<std::int64_t>(static_cast<std::uint64_t>(sum.count) + row.count);
      sum.flags |= row.flags;
    }
    event_.resize(ordered_);
  }

  void end_event() {
    constexpr std::size_t rows_to_write = 1 << 18;
    combine();
    finished_.insert(finished_.end(), event_.begin(), event_.end());
    event_.clear();
    ordered_ = 0;
    if (finished_.size() >= rows_to_write) flush();
  }

  void flush() {
    const auto column = [&]<class Field>(Field Row::* field) {
      Buffer<Field> values(host_, std::ssize(finished_));
      std::ranges::transform(finished_, values.data(), field);
      return values;
    };
    const Channels rows{column(&Row::event), column(&Row::readout), column(&Row::channel),
                        column(&Row::time),  column(&Row::charge),  column(&Row::count),
                        column(&Row::flags)};
    output_.write(host_, layout_.fields_of(rows), rows.size());
    finished_.clear();
  }

  Context host_;
  RowLayout layout_;
  RecordFile& output_;
  std::string unread_;
  /// The rows of the last event. The first `ordered_` are sorted, and a later shard's follow them.
  std::vector<Row> event_;
  std::size_t ordered_ = 0;
  std::vector<Row> finished_;
};

struct ShardFile {
  fs::path path;
  ShardRecord record;
};

/// Returns the shards in order, once it has checked that they are all the parts of one file.
std::vector<ShardFile> complete_set(const std::vector<fs::path>& paths) {
  std::vector<ShardFile> parts;
  for (const fs::path& path : paths) {
    // A pattern such as "hits_*" also matches records, and what a run that was stopped has kept.
    const fs::path whole = whole_path(path);
    const auto owns_it = [&](const fs::path& other) {
      return record_path(other) == path || other == whole;
    };
    if ((path.extension() == ".json" || !whole.empty()) && std::ranges::any_of(paths, owns_it))
      continue;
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

  RecordFile file(output, layout.format, layout.empty_fields());
  ChannelMerger channels(context, layout, file);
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
  commit_rows(file);
  return totals.summary();
}

}  // namespace trilume::photon
