#include "photon/files/shard_record.h"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "trilume/core/error.h"
#include "trilume/photon/fields.h"

#include "core/text.h"
#include "io/file/input_file.h"
#include "io/text/nesting.h"
#include "photon/transport/run.h"

namespace trilume::photon {
namespace {

using Json = nlohmann::ordered_json;

constexpr int record_format = 1;
constexpr Index most_record_bytes = 1 << 16;

/// Calls `visit(key, field)` for each field that is stored as it is.
template <class Record, class Visit>
void for_each_entry(Record& record, const Visit& visit) {
  visit("version", record.version);
  visit("scene", record.scene);
  visit("seed", record.seed);
  visit("shard", record.shard.index);
  visit("shards", record.shard.count);
  visit("run_photons", record.photons);
  visit("device", record.device);
  visit("has_readouts", record.layout.has_readouts);
  visit("rows", record.extent.rows);
  visit("bytes", record.extent.bytes);
  visit("crc32", record.extent.crc);
  auto& ends = record.totals.ends;
  visit("detected", ends.fates.detected);
  visit("surface_absorbed", ends.fates.surface_absorbed);
  visit("bulk_absorbed", ends.fates.bulk_absorbed);
  visit("escaped", ends.fates.escaped);
  visit("step_limit", ends.fates.step_limit);
  visit("inconsistent", ends.inconsistent);
  visit("hits", record.totals.hits.count);
  visit("weight_digits", record.totals.hits.weight.digits);
  visit("weighted_time_digits", record.totals.hits.weighted_time.digits);
}

std::string_view name_of(RecordFormat format) {
  return format == RecordFormat::npy ? "npy" : "csv";
}
std::string_view name_of(RowKind kind) { return row_kind_names[static_cast<int>(kind)]; }

bool is_sound(const ShardRecord& record) {
  static constexpr Index most = Index{1} << 60;
  bool is_within = true;
  for_each_entry(record, [&]<class Field>(const char*, const Field& field) {
    if constexpr (std::is_same_v<Field, Index>) is_within = is_within && field >= 0 && field < most;
    if constexpr (std::is_array_v<Field>)
      is_within = is_within && std::ranges::all_of(field, [](Index digit) {
                    return digit > -most && digit < most;
                  });
  });
  if (!is_within || record.shard.index >= record.shard.count) return false;
  const auto [first, last] = range_of(record.shard, record.photons);
  return record.totals.summary().photons == last - first;
}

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

bool is_record_path_taken(const std::filesystem::path& shard) {
  const std::filesystem::path path = record_path(shard);
  std::error_code error;
  if (!std::filesystem::exists(path, error)) return false;
  if (!std::filesystem::is_regular_file(path, error) || access(path.c_str(), R_OK) != 0)
    return true;
  // A power cut can leave a record empty.
  const std::string text = InputFile(path).read_up_to(0, most_record_bytes);
  return !text.empty() && text.find("\"record_format\"") == std::string::npos;
}

void commit_rows(RecordFile& file) {
  std::error_code error;
  if (!file.is_stream() && !is_record_path_taken(file.name()))
    std::filesystem::remove(record_path(file.name()), error);
  file.commit();
}

ShardRecord read_record(const std::filesystem::path& shard) {
  const std::filesystem::path path = record_path(shard);
  std::error_code error;
  if (!std::filesystem::exists(path, error)) {
    const InputFile must_exist(shard);
    throw FileError(shard, fmt::format("this is no finished shard: there is no {} beside it",
                                       printable(path.filename().native())));
  }
  const auto refuse = [&](const std::string& cause) {
    return ParseError(path, 0, "this is no shard's record: " + cause);
  };
  ShardRecord record;
  try {
    const std::string text = InputFile(path).read_up_to(0, most_record_bytes);
    require_shallow_json(path, text);
    const Json json = Json::parse(text);
    if (json.at("record_format") != record_format)
      throw ParseError(path, 0,
                       "the record is of a later format; use the version of Trilume that wrote it");
    for_each_entry(record, [&](const char* key, auto& field) { json.at(key).get_to(field); });
    const auto* kind = std::ranges::find(row_kind_names, json.at("holds").get<std::string>());
    if (kind == std::end(row_kind_names)) throw refuse("'holds' is unknown");
    record.layout.kind = static_cast<RowKind>(kind - std::begin(row_kind_names));
    record.layout.format = json.at("format") == "npy" ? RecordFormat::npy : RecordFormat::csv;
  } catch (const Json::exception& fault) {
    throw refuse(printable(fault.what()));
  }
  if (!is_sound(record)) throw refuse("its counts do not add up");
  return record;
}

void write_record(const ShardRecord& record, OutputFile& file) {
  Json json{{"record_format", record_format},
            {"holds", name_of(record.layout.kind)},
            {"format", name_of(record.layout.format)},
            {"range", range_of(record.shard, record.photons)}};
  for_each_entry(record, [&](const char* key, const auto& field) { json[key] = field; });
  file.write(json.dump(1) + '\n');
}

std::optional<std::string> describe_difference(const ShardRecord& record,
                                               const ShardRecord& wanted) {
  if (record.version != wanted.version)
    return fmt::format("another version of Trilume ({}, not {})", printable(record.version),
                       printable(wanted.version));
  if (record.seed != wanted.seed)
    return fmt::format("another seed ({}, not {})", record.seed, wanted.seed);
  if (record.photons != wanted.photons)
    return fmt::format("another scene (of {} photons, not {})", record.photons, wanted.photons);
  if (record.scene != wanted.scene)
    return "another scene (its geometry, optics, sources or options differ)";
  if (record.shard.count != wanted.shard.count)
    return fmt::format("another division (into {} shards, not {})", record.shard.count,
                       wanted.shard.count);
  if (record.layout != wanted.layout) {
    return fmt::format("another output ({} as {}, not {} as {})", name_of(record.layout.kind),
                       name_of(record.layout.format), name_of(wanted.layout.kind),
                       name_of(wanted.layout.format));
  }
  return std::nullopt;
}

void read_shard(const std::filesystem::path& shard, const ShardRecord& record,
                FunctionRef<void(std::string_view)> take) {
  constexpr Index piece_bytes = 4 << 20;
  const InputFile file(shard);
  const std::string header = record.layout.header(record.extent.rows);
  const Index size = std::ssize(header) + record.extent.bytes;
  if (file.size() != size)
    throw FileError(
        shard, fmt::format("the shard has {} bytes, but was written with {}", file.size(), size));
  RowExtent seen{record.extent.rows};
  for (Index offset = std::ssize(header); offset < size; offset += piece_bytes) {
    const std::string bytes = file.read_up_to(offset, piece_bytes);
    seen.add_bytes(bytes);
    take(bytes);
  }
  if (seen != record.extent || file.read_up_to(0, std::ssize(header)) != header)
    throw FileError(shard, "the shard has changed since it was written");
}

}  // namespace trilume::photon
