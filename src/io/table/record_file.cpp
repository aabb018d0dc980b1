#include "io/table/record_file.h"

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/text.h"

namespace trilume {

RecordFormat record_format_of(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().native());
  std::error_code error;
  const bool is_stream = is_standard_output(path) || std::filesystem::is_other(path, error);
  if (extension == ".npy" && is_stream)
    throw FileError(path, "a pipe can take CSV but not NPY, whose header needs the number of rows");
  if (extension == ".npy") return RecordFormat::npy;
  if (extension == ".csv" || is_stream) return RecordFormat::csv;
  throw FileError(path, "the name must end in .npy or .csv");
}

std::string record_header(RecordFormat format, const std::vector<RecordField>& fields, Index rows) {
  return format == RecordFormat::csv ? csv_header(fields)
                                     : npy_list_header(npy_fields(fields), rows);
}

RecordFile::RecordFile(const std::filesystem::path& path, RecordFormat format,
                       std::vector<RecordField> fields)
    : file_(path), format_(format), fields_(std::move(fields)) {
  write_bytes(record_header(format_, fields_, 0));
  end_rows(0);
}

void RecordFile::write_bytes(std::string_view bytes) {
  file_.write(bytes);
  written_bytes_ += std::ssize(bytes);
}

void RecordFile::end_rows(Index rows) {
  rows_ += rows;
  counted_bytes_ = written_bytes_;
}

void RecordFile::rewind() {
  file_.cut(counted_bytes_);
  written_bytes_ = counted_bytes_;
}

void RecordFile::finish() {
  if (std::exchange(is_finished_, true)) return;
  if (format_ == RecordFormat::npy) file_.overwrite(0, record_header(format_, fields_, rows_));
  file_.finish();
}

void RecordFile::commit() {
  finish();
  file_.commit();
}

void RecordFile::keep_partial(const Context& context) {
  if (is_stream() || rows_ == 0 || is_finished_) return;
  try {
    file_.make_partial(counted_bytes_);
    commit();
    context.warn(
        fmt::format("the {} rows so far are kept in {}", rows_, printable(name().native())));
  } catch (const FileError& error) {
    context.warn(error.what());
  }
}

}  // namespace trilume
