#include "io/table/record_file.h"

#include <fmt/format.h>
#include <isa-l/crc.h>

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

std::string list_header(RecordFormat format, const std::vector<RecordField>& fields, Index rows) {
  constexpr Index most_digits = 19;
  return record_header(format, fields, {rows}, most_digits - std::ssize(std::to_string(rows)));
}

void RowExtent::add_bytes(std::string_view more) {
  bytes += std::ssize(more);
  crc = crc32_gzip_refl(crc, reinterpret_cast<const unsigned char*>(more.data()), more.size());
}

RecordFile::RecordFile(const std::filesystem::path& path, RecordFormat format,
                       std::vector<RecordField> fields)
    : file_(path), format_(format), fields_(std::move(fields)) {
  const std::string header = list_header(format_, fields_, 0);
  file_.write(header);
  header_bytes_ = std::ssize(header);
}

void RecordFile::write(Context& context, std::vector<RecordField> fields, Index rows) {
  RowExtent grown{extent_.rows + rows, extent_.bytes, extent_.crc};
  format_records(context, {{rows}, std::move(fields), ""}, format_, [&](std::string_view bytes) {
    file_.write(bytes);
    grown.add_bytes(bytes);
  });
  extent_ = grown;
}

void RecordFile::write_bytes(std::string_view bytes, Index rows) {
  file_.write(bytes);
  extent_.add_bytes(bytes);
  extent_.rows += rows;
}

void RecordFile::finish() {
  if (std::exchange(is_finished_, true)) return;
  if (format_ == RecordFormat::npy) file_.overwrite(0, list_header(format_, fields_, extent_.rows));
  file_.finish();
}

void RecordFile::commit() {
  finish();
  file_.commit();
}

void RecordFile::keep_partial(const Context& context) {
  if (is_stream() || extent_.rows == 0 || is_finished_) return;
  try {
    file_.make_partial(header_bytes_ + extent_.bytes);
    commit();
    context.warn(
        fmt::format("the {} rows so far are kept in {}", extent_.rows, printable(name().native())));
  } catch (const FileError& error) {
    context.warn(error.what());
  }
}

}  // namespace trilume
