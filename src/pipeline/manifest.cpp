#include "pipeline/manifest.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include "trilume/core/error.h"

#include "core/text.h"
#include "io/text/line_reader.h"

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

/// The size and time that show whether a file has changed, or null if it is missing.
Json stamp_of(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return nullptr;
  return {{"bytes", status.st_size},
          {"modified", fmt::format("{}.{:09}", status.st_mtim.tv_sec, status.st_mtim.tv_nsec)}};
}

bool has_changed_since(const fs::path& path, std::chrono::system_clock::time_point time) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return false;
  const auto [seconds, nanoseconds] = status.st_ctim;
  return std::chrono::seconds(seconds) + std::chrono::nanoseconds(nanoseconds) >
         time.time_since_epoch();
}

bool has_same_source(const Json& record, const fs::path& input) {
  if (record.value("source", Json()) != stamp_of(input)) return false;
  const Json companions = record.value("companions", Json::object());
  for (const auto& [name, stamp] : companions.items()) {
    if (stamp != stamp_of(input.parent_path() / name)) return false;
  }
  return true;
}

/// Gives null for a file that is missing.
Json size_of(const fs::path& path) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  return error ? Json() : Json(size);
}

}  // namespace

SourceStamps::SourceStamps(const fs::path& path)
    : folder(path.parent_path()), input(stamp_of(path)) {}

void SourceStamps::add_companion(const fs::path& path) {
  const bool stays = folder.empty() || path.is_absolute() != folder.is_absolute();
  const fs::path name = stays ? path : path.lexically_proximate(folder);
  Json& stamp = companions[printable(name.native())] = stamp_of(path);
  if (has_changed_since(path, time)) stamp = "changed during the run";
}

Manifest::Manifest(const fs::path& folder, const std::string& name, const JobSettings& settings)
    : path_(folder / name), settings_(settings) {
  std::error_code error;
  if (!fs::is_directory(folder, error)) return;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const fs::path& path = entry.path();
    if (is_manifest_name(path) && path != path_) read(path);
  }
  if (fs::exists(path_)) read(path_);
}

void Manifest::open() {
  if (!fs::exists(path_)) tidy({});
  file_ = FileDescriptor(::open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (!file_.is_open()) throw FileError(path_, "cannot write: " + system_cause());
  const InputFile so_far(path_);
  if (so_far.read_up_to(so_far.size() - 1, 1) != "\n") write_all(file_.get(), "\n");
}

void Manifest::read(const fs::path& path) {
  const InputFile file = open_text(path);
  LineReader lines(file, file.size());
  const Json header = Json::parse(lines.next().value_or(""), nullptr, false);
  if (!header.contains("trilume_manifest"))
    throw ParseError(path, 1, "this is not one of Trilume's manifests");
  if (header["trilume_manifest"] != manifest_version)
    throw ParseError(path, 1, "this manifest is from a later version of Trilume");
  if (!settings_.matches(header.value("settings", Json()))) {
    throw FileError(path,
                    "this folder's outputs were made by another command or with other options; "
                    "choose another output folder");
  }
  std::map<std::string, Json> last_records;
  while (const std::optional<std::string> line = lines.next()) {
    // A line that was cut short is no record, and its model is done again.
    const Json record = Json::parse(*line, nullptr, false);
    if (record.contains("output") && record["output"].is_string())
      last_records[record["output"]] = record;
  }
  for (auto& [output, record] : last_records) {
    if (path == path_) own_outputs_.insert(output);
    if (record.value("status", Json()) != "failed") written_outputs_.insert(output);
    if (const Json input = record.value("path", Json()); input.is_string())
      roots_.insert(root_of(input.get<std::string>(), output));
    records_[output] = std::move(record);
  }
}

bool Manifest::is_done(const BatchItem& model) const {
  const fs::path output = path_.parent_path() / model.output;
  std::error_code error;
  if (!fs::exists(output, error)) return false;
  if (!written_outputs_.contains(key_of(model))) {
    throw FileError(output,
                    "no manifest here records this file, so it is not overwritten; move it, or "
                    "choose another output folder");
  }
  const Json& record = records_.at(key_of(model));
  // An input that is no longer where it was is taken to have moved.
  const Json recorded = record.value("path", Json());
  const fs::path earlier = recorded.is_string() ? recorded.get<std::string>() : "";
  if (fs::exists(earlier) && !is_same_file(earlier, model.input)) {
    throw FileError(output,
                    fmt::format("the names collide: this was made from {}, and {} would replace it",
                                printable(earlier.native()), printable(model.input.native())));
  }
  const bool is_whole =
      !record.contains("output_bytes") || record["output_bytes"] == size_of(output);
  return record.value("status", Json()) == "done" && is_whole &&
         has_same_source(record, model.input);
}

void Manifest::record_start(const BatchItem& model) { append(new_record(model, "started")); }

void Manifest::record_end(const BatchItem& model, const SourceStamps& source,
                          const std::string& error, const std::vector<std::string>& warnings) {
  Json& record = new_record(model, error.empty() ? "done" : "failed");
  record["warnings"] = warnings;
  record["source"] = source.input;
  if (!source.companions.empty()) record["companions"] = source.companions;
  if (error.empty()) {
    record["output_bytes"] = size_of(path_.parent_path() / model.output);
  } else {
    record["error"] = error;
  }
  append(record);
}

Json& Manifest::new_record(const BatchItem& model, const char* status) {
  return records_[key_of(model)] = {{"input", printable(model.input.native())},
                                    {"path", printable(fs::absolute(model.input).native())},
                                    {"output", key_of(model)},
                                    {"status", status}};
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
