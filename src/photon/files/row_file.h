#pragma once

// The files of a run's results.

#include <filesystem>

#include "trilume/photon/propagate.h"

#include "io/table/record_file.h"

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

/// Makes the file appear, and removes the record of an older shard of that name. Throws FileError.
void commit_rows(RecordFile& file);

}  // namespace trilume::photon
