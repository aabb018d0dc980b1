#include "pipeline/manifest.h"

#include <algorithm>
#include <numeric>
#include <sstream>

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "trilume/core/error.h"

#include "core/text.h"
#include "io/file/checksum.h"
#include "io/text/line_reader.h"
#include "io/text/nesting.h"
#include "pipeline/misread_models.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;

constexpr int manifest_version = 1;

/// The output's name, in a form that JSON can hold.
std::string key_of(const BatchItem& model) { return printable(model.output.native()); }

/// Returns the folder below which the output was named: the input's, less those that the name
/// repeats.
fs::path root_of(const fs::path& input, const fs::path& output) {
  fs::path root = input.lexically_normal();
  for (auto parts = std::distance(output.begin(), output.end()); parts > 0; --parts)
    root = root.parent_path();
  return root;
}

/// What a run holds of an output folder: a shard, and a checksum of its settings.
struct FolderShare {
  std::array<std::int64_t, 3> numbers;

  static std::optional<FolderShare> parse(std::string_view text) {
    if (!text.starts_with("each")) return std::nullopt;
    std::istringstream stream{std::string(text.substr(4))};
    FolderShare share{};
    for (std::int64_t& number : share.numbers) stream.ignore() >> number;
    return stream && share.numbers[1] > 0 ? std::optional(share) : std::nullopt;
  }

  std::string text() const { return fmt::format("each_{}", fmt::join(numbers, "_")); }

  /// Says what the other run is doing, if the two cannot go together.
  std::optional<std::string> conflict_with(const FolderShare& other) const {
    const auto [shard, shards, settings] = numbers;
    const auto [other_shard, other_shards, other_settings] = other.numbers;
    // By the Chinese remainder theorem, this is when the two shards have a model in common.
    if ((shard - other_shard) % std::gcd(shards, other_shards) == 0) {
      return other_shards == 1
                 ? "writing this folder"
                 : fmt::format("writing shard {}/{} of this folder", other_shard, other_shards);
    }
    if (settings != other_settings) return "writing this folder with other options";
    return std::nullopt;
  }
};

}  // namespace

Manifest::Manifest(const fs::path& folder, std::array<int, 2> shard, const JobSettings& settings)
    : path_(folder / (shard[1] > 1 ? fmt::format("manifest-{}-of-{}.jsonl", shard[0], shard[1])
                                   : "manifest.jsonl")),
      shard_(shard),
      settings_(settings) {
  if (const fs::path& file = settings.file(); !file.empty())
    settings_file_ = {{"path", printable(resolved_path(file).native())},
                      {"source", stamp_of(file)}};
}

void Manifest::claim() {
  if (lock_) return;
  const fs::path folder = path_.parent_path();
  const FolderShare own{{shard_[0], shard_[1], crc32_of(json_line(settings_.stored()))}};
  const auto conflict = [&](std::string_view text) {
    const std::optional<FolderShare> other = FolderShare::parse(text);
    return other ? own.conflict_with(*other) : std::nullopt;
  };
  lock_.emplace(folder, own.text(), conflict, folder);
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const fs::path& path = entry.path();
    if (is_manifest_name(path) && path != path_) read(path);
  }
  if (fs::exists(path_)) read(path_);
}

bool Manifest::is_from_older_settings_file(const Json& record) const {
  const Json file = record.value("settings_file", Json());
  return file.is_object() && settings_file_.is_object() && file != settings_file_ &&
         file.value("path", Json()) == settings_file_["path"];
}

void Manifest::open() {
  if (!has_header_) tidy({});
  file_ = FileDescriptor(::open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (!file_.is_open()) throw FileError(path_, "cannot write: " + system_cause());
  const InputFile so_far(path_);
  if (so_far.read_up_to(so_far.size() - 1, 1) != "\n") write_all(file_.get(), "\n");
}

void Manifest::read(const fs::path& path) {
  const InputFile file = open_text(path);
  LineReader lines(file, file.size());
  const auto parse = [&](const std::string& line) {
    require_shallow_json(path, line, lines.line());
    return Json::parse(line, nullptr, false);
  };
  const Json header = parse(lines.next().value_or(""));
  if (!header.contains("trilume_manifest"))
    throw ParseError(path, 1, "this is not one of Trilume's manifests");
  if (header["trilume_manifest"] != manifest_version)
    throw ParseError(path, 1, "this manifest is from a later version of Trilume");
  std::map<std::string, Json> last_records;
  while (const std::optional<std::string> line = lines.next()) {
    // A line that was cut short is no record, and its model is done again.
    const Json record = parse(*line);
    if (record.contains("output") && record["output"].is_string())
      last_records[record["output"]] = record;
  }
  // If the settings differ only because their file has changed, or one has been superseded, every
  // model is done again.
  const Json settings = header.value("settings", Json());
  const bool is_current = settings_.matches(settings);
  const auto is_older = [&](const auto& last) { return is_from_older_settings_file(last.second); };
  if (!is_current && !settings_.supersedes(settings) &&
      !(settings_.matches_but_for_file(settings) && std::ranges::any_of(last_records, is_older))) {
    throw FileError(path,
                    "this folder's outputs were made by another command or with other options; "
                    "choose another output folder");
  }
  if (path == path_) has_header_ = is_current;
  for (auto& [output, record] : last_records) {
    if (!is_current && record.value("status", Json()) == "done") record["status"] = "started";
    if (path == path_) own_outputs_.insert(output);
    if (record.value("status", Json()) != "failed") written_outputs_.insert(output);
    if (const Json input = record.value("path", Json()); input.is_string())
      roots_.insert(root_of(input.get<std::string>(), output));
    records_[output] = std::move(record);
  }
}

fs::path Manifest::input_of(const fs::path& output) const {
  const auto record = records_.find(printable(output.native()));
  const Json path = record == records_.end() ? Json() : record->second.value("path", Json());
  return path.is_string() ? path.get<std::string>() : "";
}

bool Manifest::is_done(const BatchItem& model) {
  const fs::path output = path_.parent_path() / model.output;
  std::error_code error;
  if (!fs::exists(output, error)) return false;
  if (!written_outputs_.contains(key_of(model))) {
    throw FileError(output,
                    "no manifest here records this file, so it is not overwritten; move it, or "
                    "choose another output folder");
  }
  // An input that is no longer where it was is taken to have moved.
  const fs::path earlier = input_of(model.output);
  if (fs::exists(earlier) && !is_same_file(earlier, model.input)) {
    throw FileError(output,
                    fmt::format("the names collide: this was made from {}, and {} would replace it",
                                printable(earlier.native()), printable(model.input.native())));
  }
  const Json& record = records_.at(key_of(model));
  if (record.value("status", Json()) != "done" || !has_same_source(record, model.input) ||
      !has_same_output(record, output))
    return false;
  return record.contains("readers") ||
         !was_misread(model.input, record, settings_.stored()["command"].get<std::string>());
}

void Manifest::record_start(const BatchItem& model) { append(new_record(model, "started")); }

void Manifest::record_end(const BatchItem& model, const SourceStamps& source, Json written,
                          const std::string& error, const std::vector<std::string>& warnings) {
  Json& record = new_record(model, error.empty() ? "done" : "failed");
  record["warnings"] = warnings;
  record["source"] = source.input;
  if (!source.companions.empty()) record["companions"] = source.companions;
  if (error.empty()) {
    record["output_bytes"] = written[printable(model.output.filename().native())]["bytes"];
    record["written"] = std::move(written);
    record["readers"] = readers_revision;
  } else {
    record["error"] = error;
  }
  append(record);
}

Json& Manifest::new_record(const BatchItem& model, const char* status) {
  Json& record = records_[key_of(model)] = {{"input", printable(model.input.native())},
                                            {"path", printable(fs::absolute(model.input).native())},
                                            {"output", key_of(model)},
                                            {"status", status}};
  if (!settings_file_.is_null()) record["settings_file"] = settings_file_;
  return record;
}

void Manifest::append(const Json& record) {
  if (!write_all(file_.get(), json_line(record)))
    throw FileError(path_, "cannot write: " + system_cause());
}

void Manifest::tidy(const std::vector<BatchItem>& models) {
  std::string text =
      json_line(Json{{"trilume_manifest", manifest_version}, {"settings", settings_.stored()}});
  for (const BatchItem& model : models) own_outputs_.insert(key_of(model));
  for (const std::string& output : own_outputs_) text += json_line(records_.at(output));
  OutputFile file(path_);
  file.write(text);
  file.commit();
}

}  // namespace trilume
