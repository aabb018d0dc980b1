#pragma once

// The small file beside each shard, which says what run it is part of. The functions that read
// or write throw FileError.

#include <optional>

#include "core/function_ref.h"
#include "photon/files/row_file.h"
#include "photon/transport/totals.h"

namespace trilume::photon {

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
