#include "photon/row_file.h"

#include <algorithm>

#include <isa-l/crc.h>

#include "trilume/core/error.h"

#include "core/words.h"
#include "photon/fields.h"

namespace trilume::photon {
namespace {

template <class Rows>
std::vector<RecordField> all_fields(const Rows& rows) {
  std::vector<RecordField> fields;
  for_each_field<Rows>([&]<class Element>(const char* name, Buffer<Element> Rows::* field) {
    if constexpr (std::is_arithmetic_v<Element>) {
      fields.push_back(RecordField::of<Element>(name, rows.*field));
    } else {
      fields.push_back(RecordField::of<decltype(Element::x)>(name, rows.*field));
    }
  });
  return fields;
}

}  // namespace

std::vector<RecordField> RowLayout::fields_of(const Photons& photons) const {
  std::vector<RecordField> fields = all_fields(photons);
  if (kind == RowKind::hits)
    fields.erase(std::ranges::find(fields, "flags", &RecordField::name) + 1, fields.end());
  return fields;
}

std::vector<RecordField> RowLayout::fields_of(const Channels& channels) const {
  std::vector<RecordField> fields = all_fields(channels);
  const auto readout = std::ranges::find(fields, "readout", &RecordField::name);
  std::rotate(readout, readout + 1, fields.end());
  if (!has_readouts) fields.pop_back();
  return fields;
}

std::string RowLayout::header(Index rows) const {
  const std::vector<RecordField> fields =
      kind == RowKind::channels ? fields_of(Channels{}) : fields_of(Photons{});
  return format == RecordFormat::csv ? csv_header(fields)
                                     : npy_list_header(npy_fields(fields), rows);
}

RecordFormat format_of(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().native());
  std::error_code error;
  const bool is_stream = is_standard_output(path) || std::filesystem::is_other(path, error);
  if (extension == ".npy" && is_stream)
    throw FileError(path, "a pipe can take CSV but not NPY, whose header needs the number of rows");
  if (extension == ".npy") return RecordFormat::npy;
  if (extension == ".csv" || is_stream) return RecordFormat::csv;
  throw FileError(path, "the name must end in .npy or .csv");
}

std::filesystem::path record_path(const std::filesystem::path& shard) {
  return shard.native() + ".shard.json";
}

void RowExtent::add_bytes(std::string_view more) {
  bytes += std::ssize(more);
  crc = crc32_gzip_refl(crc, reinterpret_cast<const unsigned char*>(more.data()), more.size());
}

RowFile::RowFile(const std::filesystem::path& path, const RowLayout& layout)
    : file_(path), layout_(layout) {
  file_.write(layout.header(0));
}

void RowFile::write_fields(Context& context, std::vector<RecordField> fields, Index rows) {
  RowExtent longer = extent_;
  format_records(context, {{rows}, std::move(fields), ""}, layout_.format,
                 [&](std::string_view bytes) {
                   file_.write(bytes);
                   longer.add_bytes(bytes);
                 });
  longer.rows += rows;
  extent_ = longer;
}

void RowFile::write_bytes(std::string_view bytes, Index rows) {
  file_.write(bytes);
  extent_.add_bytes(bytes);
  extent_.rows += rows;
}

void RowFile::finish() {
  if (layout_.format == RecordFormat::npy) file_.overwrite(0, layout_.header(extent_.rows));
  is_finished_ = true;
  file_.finish();
}

void RowFile::commit() {
  std::error_code error;
  if (!file_.is_stream()) std::filesystem::remove(record_path(name()), error);
  file_.commit();
}

bool RowFile::keep_partial() {
  if (file_.is_stream() || extent_.rows == 0 || is_finished_) return false;
  file_.make_partial(std::ssize(layout_.header(0)) + extent_.bytes);
  finish();
  file_.commit();
  return true;
}

}  // namespace trilume::photon
