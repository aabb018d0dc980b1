#include "photon/files/row_file.h"

#include <algorithm>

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

void commit_rows(RecordFile& file) {
  std::error_code error;
  if (!file.is_stream()) std::filesystem::remove(record_path(file.name()), error);
  file.commit();
}

}  // namespace trilume::photon
