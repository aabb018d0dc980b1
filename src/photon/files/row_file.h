#pragma once

// The files of a run's results. All methods throw FileError.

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
  std::string header(Index rows) const { return record_header(format, empty_fields(), rows); }
};

/// The path of the record that lies beside a shard.
std::filesystem::path record_path(const std::filesystem::path& shard);

/// The size and the checksum of what follows a file's header.
struct RowExtent {
  Index rows = 0;
  Index bytes = 0;
  std::uint32_t crc = 0;

  bool operator==(const RowExtent&) const = default;
  void add_bytes(std::string_view more);
};

class RowFile {
 public:
  RowFile(const std::filesystem::path& path, const RowLayout& layout);

  template <class Rows>
  void write(Context& context, const Rows& rows) {
    write_fields(context, layout_.fields_of(rows), rows.size());
  }
  /// Writes rows that are formatted already, in any pieces. Their count may come with any piece.
  void write_bytes(std::string_view bytes, Index rows);

  const RowLayout& layout() const { return layout_; }
  const RowExtent& extent() const { return extent_; }
  const std::filesystem::path& name() const { return file_.name(); }

  /// These two do the same as those of `RecordFile`.
  void finish() { file_.finish(); }
  void keep_partial(const Context& context) { file_.keep_partial(context); }
  /// Makes the file appear, and removes the record of an older shard of that name.
  void commit();

 private:
  void write_fields(Context& context, std::vector<RecordField> fields, Index rows);

  RecordFile file_;
  RowLayout layout_;
  RowExtent extent_;
};

}  // namespace trilume::photon
