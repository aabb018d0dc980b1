#pragma once

#include <filesystem>

#include "io/table/record_writer.h"

namespace trilume {

/// Chooses the format by the extension, for a file whose length is not known at its start. Throws
/// FileError.
RecordFormat record_format_of(const std::filesystem::path& path);

/// Returns a file's header, whose length does not depend on the number of rows.
std::string record_header(RecordFormat format, const std::vector<RecordField>& fields, Index rows);

/// Writes records that arrive in batches. All methods throw FileError.
class RecordFile {
 public:
  /// Of the fields, only the names and types count.
  RecordFile(const std::filesystem::path& path, RecordFormat format,
             std::vector<RecordField> fields);

  const std::filesystem::path& name() const { return file_.name(); }
  bool is_stream() const { return file_.is_stream(); }
  RecordFormat format() const { return format_; }

  /// Appends formatted rows, in any pieces. They count once `end_rows` has said how many they were.
  void write_bytes(std::string_view bytes);
  void end_rows(Index rows);
  /// Takes back the bytes that do not count yet. The file must not be a stream.
  void rewind();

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
  Index rows_ = 0;
  Index written_bytes_ = 0;
  Index counted_bytes_ = 0;
  bool is_finished_ = false;
};

}  // namespace trilume
