#pragma once

// Writes arrays side by side, as the named fields of records.

#include <cstdint>
#include <filesystem>
#include <string>
#include <variant>
#include <vector>

#include "trilume/core/buffer.h"

#include "core/function_ref.h"
#include "io/file/output_file.h"
#include "io/table/npy.h"

namespace trilume {

struct RecordField {
  /// The name is ASCII, without quotes or backslashes.
  std::string name;
  /// The values, `width` for each record, on the CPU or on the context's device.
  std::variant<View<const bool>, View<const std::int32_t>, View<const std::uint32_t>,
               View<const std::int64_t>, View<const float>, View<const double>>
      numbers;
  /// In CSV, a field `p` of three numbers is `p_x,p_y,p_z`, and `uv`, of two, is `u,v`.
  int width = 1;

  /// Makes a field from a `Buffer` or `View` of `Number`s or of vectors of them.
  template <class Number, class Array>
  static RecordField of(std::string name, const Array& array) {
    constexpr int element_bytes = sizeof(typename Array::Element);
    constexpr int width = element_bytes / sizeof(Number);
    return {std::move(name),
            View<const Number>(reinterpret_cast<const Number*>(array.data()), array.size() * width,
                               array.device()),
            width};
  }
};

struct Records {
  std::vector<Index> shape;
  std::vector<RecordField> fields;
  /// The stage under which their writing reports progress. It is empty for no reports.
  std::string_view stage = "writing";
};

enum class RecordFormat : std::uint8_t { npy, csv };

Index record_bytes(const std::vector<RecordField>& fields);
/// Returns the line of column names, or the header that `npy_header` makes.
std::string record_header(RecordFormat format, const std::vector<RecordField>& fields,
                          const std::vector<Index>& shape, Index spare_bytes = 0);

/// Gives `write` the bytes of the records, with no header, in order and some at a time.
void format_records(Context& context, const Records& records, RecordFormat format,
                    FunctionRef<void(std::string_view)> write);

/// Writes a whole file, with only a batch of records on the host at a time. It does not commit it.
void write_records(Context& context, const Records& records, RecordFormat format, OutputFile& file);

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
