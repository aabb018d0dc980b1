#include "io/table/record_writer.h"

#include <algorithm>
#include <cstring>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "trilume/core/error.h"

#include "core/text.h"
#include "io/file/checksum.h"
#include "io/text/text_rows.h"

namespace trilume {
namespace {

constexpr Index batch_records = 1 << 18;

/// Calls `work` with the fields of some records at a time, on the host, and with their count.
void for_each_batch(Context& context, const Records& records,
                    FunctionRef<void(const std::vector<RecordField>&, Index)> work) {
  const Index total = element_count(records.shape);
  std::vector<RecordField> batch = records.fields;
  std::vector<std::vector<std::byte>> downloads(batch.size());
  for (Index first = 0; first < total; first += batch_records) {
    const Index count = std::min(batch_records, total - first);
    for (std::size_t k = 0; k < batch.size(); ++k) {
      const Index width = batch[k].width;
      const auto take_part = [&]<class Number>(View<const Number> all) {
        assert(all.size() == total * width);
        const View<const Number> part = all.subview(first * width, count * width);
        batch[k].numbers = part;
        if (part.device().is_cpu()) return;
        downloads[k].resize(part.size_bytes());
        const View<Number> on_host(reinterpret_cast<Number*>(downloads[k].data()), part.size(),
                                   Device::cpu());
        copy(context, part, on_host);
        batch[k].numbers = View<const Number>(on_host);
      };
      std::visit(take_part, records.fields[k].numbers);
    }
    work(batch, count);
    if (!records.stage.empty()) {
      context.report_progress(records.stage,
                              static_cast<double>(first + count) / static_cast<double>(total));
    }
  }
}

/// Copies a field of the records from `begin` to `end`, and returns where the next field starts.
char* interleave(const RecordField& field, Index begin, Index end, char* to, Index record_bytes) {
  const auto copy_numbers = [&]<class Number>(View<const Number> numbers) {
    const Index width = field.width;
    for (Index k = 0; k < width; ++k, to += sizeof(Number)) {
      for (Index i = begin; i < end; ++i)
        std::memcpy(to + i * record_bytes, numbers.data() + i * width + k, sizeof(Number));
    }
  };
  std::visit(copy_numbers, field.numbers);
  return to;
}

std::string_view format_npy(Context& context, const std::vector<RecordField>& fields, Index count,
                            std::string& bytes) {
  constexpr Index cached_records = 512;
  const Index size = record_bytes(fields);
  bytes.resize(count * size);
  parallel_for(context, count, 16 * cached_records, [&](Index begin, Index end) {
    for (Index first = begin; first < end; first += cached_records) {
      char* to = bytes.data();
      for (const RecordField& field : fields)
        to = interleave(field, first, std::min(end, first + cached_records), to, size);
    }
  });
  return bytes;
}

void append_csv_row(const std::vector<RecordField>& fields, Index row, std::string& text) {
  for (const RecordField& field : fields) {
    const auto append = [&](auto numbers) {
      for (int k = 0; k < field.width; ++k) {
        append_number(text, +numbers.data()[row * field.width + k]);  // a bool as 0 or 1
        text += ',';
      }
    };
    std::visit(append, field.numbers);
  }
  text.back() = '\n';
}

/// Names the CSV column of a field's component `k`. Six numbers are a symmetric tensor.
std::string column_name(const RecordField& field, int k) {
  constexpr std::string_view tensor_parts[] = {"xx", "yy", "zz", "xy", "yz", "zx"};
  if (field.width == 1) return field.name;
  if (field.width == 2) return field.name.substr(k, 1);
  if (field.width == 6) return fmt::format("{}_{}", field.name, tensor_parts[k]);
  return fmt::format("{}_{}", field.name, "xyz"[k]);
}

/// Describes a field as NumPy does, as in "('uv', '<f4', (2,))".
std::string describe_field(const RecordField& field) {
  const auto type_of = []<class Number>(View<const Number>) { return npy_type<Number>(); };
  return fmt::format("('{}', '{}'{})", field.name, std::visit(type_of, field.numbers),
                     field.width == 1 ? "" : ", " + describe_shape({field.width}));
}

}  // namespace

Index record_bytes(const std::vector<RecordField>& fields) {
  Index bytes = 0;
  for (const RecordField& field : fields) {
    const auto number_bytes = [](auto numbers) { return Index{sizeof(*numbers.data())}; };
    bytes += field.width * std::visit(number_bytes, field.numbers);
  }
  return bytes;
}

std::string record_header(RecordFormat format, const std::vector<RecordField>& fields,
                          const std::vector<Index>& shape, Index spare_bytes) {
  std::vector<std::string> parts;
  if (format == RecordFormat::npy) {
    std::ranges::transform(fields, std::back_inserter(parts), describe_field);
    return npy_header(fmt::format("[{}]", fmt::join(parts, ", ")), shape, spare_bytes);
  }
  for (const RecordField& field : fields) {
    for (int k = 0; k < field.width; ++k) parts.push_back(column_name(field, k));
  }
  return fmt::format("{}\n", fmt::join(parts, ","));
}

void format_records(Context& context, const Records& records, RecordFormat format,
                    FunctionRef<void(std::string_view)> write) {
  struct {
    FunctionRef<void(std::string_view)> write;
  } sink{write};
  std::string bytes;
  for_each_batch(context, records, [&](const std::vector<RecordField>& fields, Index count) {
    if (format == RecordFormat::npy) {
      write(format_npy(context, fields, count, bytes));
    } else {
      const auto append = [&](std::string& text, Index row) { append_csv_row(fields, row, text); };
      write_rows(context, sink, count, append, [](Index) {});
    }
  });
}

void write_records(Context& context, const Records& records, RecordFormat format,
                   OutputFile& file) {
  file.write(record_header(format, records.fields, records.shape));
  format_records(context, records, format, [&](std::string_view bytes) { file.write(bytes); });
}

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
  crc = crc32_of(more, crc);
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
  if (is_finished_) return;
  if (format_ == RecordFormat::npy) file_.overwrite(0, list_header(format_, fields_, extent_.rows));
  file_.finish();
  is_finished_ = true;
}

void RecordFile::commit() {
  finish();
  file_.commit();
}

void RecordFile::keep_partial(const Context& context) {
  if (is_stream() || extent_.rows == 0 || !file_.is_pending()) return;
  try {
    if (!is_finished_) rewind();
    file_.make_partial();
    commit();
    context.warn(
        fmt::format("the {} rows so far are kept in {}", extent_.rows, printable(name().native())));
  } catch (const FileError& error) {
    context.warn(error.what());
  }
}

}  // namespace trilume
