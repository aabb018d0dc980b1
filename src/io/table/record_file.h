#pragma once

#include <filesystem>

#include "io/table/record_writer.h"

namespace trilume {

/// Chooses the format by the extension, for a file whose length is not known at its start. Throws
/// FileError.
RecordFormat record_format_of(const std::filesystem::path& path);

/// Returns a file's header, whose length does not depend on the number of rows.
std::string list_header(RecordFormat format, const std::vector<RecordField>& fields, Index rows);

/// The size and the checksum of what follows a file's header.
struct RowExtent {
  Index rows = 0;
  Index bytes = 0;
  std::uint32_t crc = 0;

  bool operator==(const RowExtent&) const = default;
  void add_bytes(std::string_view more);
};

/// Writes records that arrive in batches. All methods throw FileError.
class RecordFile {
 public:
  /// Of the fields, only the names and types count.
  RecordFile(const std::filesystem::path& path, RecordFormat format,
             std::vector<RecordField> fields);

  const std::filesystem::path& name() const { return file_.name(); }
  bool is_stream() const { return file_.is_stream(); }
  RecordFormat format() const { return format_; }
  /// The extent of the rows that count, which are those of the writes that have succeeded.
  const RowExtent& extent() const { return extent_; }

  void write(Context& context, std::vector<RecordField> fields, Index rows);
  /// Writes rows that are formatted already, in any pieces. Their count may come with any piece.
  void write_bytes(std::string_view bytes, Index rows);
  /// Takes back the bytes of a write that has failed. The file must not be a stream.
  void rewind() { file_.cut(header_bytes_ + extent_.bytes); }

  /// These two do what those of `OutputFile` do.
  void finish();
  void commit();
  /// Makes the rows that count appear as "NAME.partial.EXT", if there are any, and warns of that or
  /// of why it cannot.
  void keep_partial(const Context& context);

 private:
  OutputFile file_;
  RecordFormat format_;
  std::vector<RecordField> fields_;
  Index header_bytes_ = 0;
  RowExtent extent_;
  bool is_finished_ = false;
};

}  // namespace trilume
