#include "photon/files/row_file.h"

#include <algorithm>

#include <isa-l/crc.h>

#include "trilume/photon/fields.h"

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

std::vector<RecordField> RowLayout::empty_fields() const {
  return kind == RowKind::channels ? fields_of(Channels{}) : fields_of(Photons{});
}

std::filesystem::path record_path(const std::filesystem::path& shard) {
  return shard.native() + ".shard.json";
}

void RowExtent::add_bytes(std::string_view more) {
  bytes += std::ssize(more);
  crc = crc32_gzip_refl(crc, reinterpret_cast<const unsigned char*>(more.data()), more.size());
}

RowFile::RowFile(const std::filesystem::path& path, const RowLayout& layout)
    : file_(path, layout.format, layout.empty_fields()), layout_(layout) {}

void RowFile::write_fields(Context& context, std::vector<RecordField> fields, Index rows) {
  format_records(context, {{rows}, std::move(fields), ""}, layout_.format,
                 [&](std::string_view bytes) {
                   file_.write_bytes(bytes);
                   extent_.add_bytes(bytes);
                 });
  write_bytes({}, rows);
}

void RowFile::write_bytes(std::string_view bytes, Index rows) {
  file_.write_bytes(bytes);
  file_.end_rows(rows);
  extent_.add_bytes(bytes);
  extent_.rows += rows;
}

void RowFile::commit() {
  std::error_code error;
  if (!file_.is_stream()) std::filesystem::remove(record_path(name()), error);
  file_.commit();
}

}  // namespace trilume::photon
