#pragma once

// The layout of a run's files, and the small record beside each shard, which says what run it is
// part of. The functions that read or write throw FileError.

#include <filesystem>
#include <optional>

#include "trilume/photon/propagate.h"

#include "core/function_ref.h"
#include "io/table/record_writer.h"
#include "photon/transport/totals.h"

namespace trilume::photon {

enum class RowKind : std::uint8_t { hits, channels, final_photons, tracks };
constexpr std::string_view row_kind_names[] = {"hits", "channels", "final_photons", "tracks"};

struct RowLayout {
  RowKind kind = RowKind::hits;
  RecordFormat format = RecordFormat::npy;
  /// Whether channels have a last column for their read-out.
  bool has_readouts = false;

  bool operator==(const RowLayout&) const = default;

  std::vector<RecordField> fields_of(const Photons& photons) const;
  std::vector<RecordField> fields_of(const Channels& channels) const;
  std::vector<RecordField> empty_fields() const;
  std::string header(Index rows) const { return list_header(format, empty_fields(), rows); }
};

/// The path of the record that lies beside a shard.
std::filesystem::path record_path(const std::filesystem::path& shard);

/// Whether a file that is no shard's record lies where this shard's record belongs.
bool is_record_path_taken(const std::filesystem::path& shard);

/// Makes the file appear, and removes the record of an older shard of that name. Throws FileError.
void commit_rows(RecordFile& file);

struct ShardRecord {
  std::string version;
  std::string scene;
  std::uint64_t seed = 0;
  RowLayout layout;
  Shard shard;
  /// The number of photons in the whole run.
  Index photons = 0;
  /// The device is recorded only for people to read, since every device gives the same bytes.
  std::string device;
  RowExtent extent;
  Totals totals;
};

/// Returns a hash of all that decides a run's results, except its seed and shard. Names, colours
/// and the files that it came from play no part. Shard records store it, so what is hashed, and in
/// which order, must never change.
std::string fingerprint(Context& context, const Detector& detector,
                        const std::vector<Source>& sources, const Options& options);

ShardRecord read_record(const std::filesystem::path& shard);
void write_record(const ShardRecord& record, OutputFile& file);

/// Says how two records differ, as in "another seed (3, not 4)". Two parts of one file do not.
std::optional<std::string> describe_difference(const ShardRecord& record,
                                               const ShardRecord& wanted);

/// Gives `take` the bytes after a shard's header, some at a time, and refuses the file, at the
/// latest after them, unless they are those that its record describes.
void read_shard(const std::filesystem::path& shard, const ShardRecord& record,
                FunctionRef<void(std::string_view)> take);

}  // namespace trilume::photon
