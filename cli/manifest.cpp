#include "manifest.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include "trilume/core/error.h"

#include "core/text.h"
#include "io/line_reader.h"

namespace trilume::cli {
namespace {

namespace fs = std::filesystem;

constexpr int manifest_version = 1;

/// As JSON can hold it.
std::string key_of(const Model& model) { return printable(model.output.native()); }

/// What tells that an input has changed.
Json stamp_of(const fs::path& input) {
  struct stat status{};
  if (stat(input.c_str(), &status) != 0) return nullptr;
  return {{"bytes", status.st_size},
          {"modified", fmt::format("{}.{:09}", status.st_mtim.tv_sec, status.st_mtim.tv_nsec)}};
}

}  // namespace

Manifest::Manifest(const fs::path& folder, const std::string& name, const Json& settings)
    : path_(folder / name),
      header_{{"trilume_manifest", manifest_version}, {"settings", settings}} {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const fs::path& path = entry.path();
    if (is_manifest_name(path) && path != path_) read(path);
  }
  if (fs::exists(path_)) {
    read(path_);
  } else {
    tidy({});
  }
  file_ = FileDescriptor(open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (!file_.is_open()) throw FileError(path_, "cannot write: " + system_cause());
  const InputFile so_far(path_);
  if (so_far.read_up_to(so_far.size() - 1, 1) != "\n") write_all(file_, "\n");
}

void Manifest::read(const fs::path& path) {
  const InputFile file(path);
  LineReader lines(file, file.size());
  const Json header = Json::parse(lines.next().value_or(""), nullptr, false);
  if (!header.contains("trilume_manifest"))
    throw ParseError(path, 1, "this is not one of Trilume's manifests");
  if (header["trilume_manifest"] != manifest_version)
    throw ParseError(path, 1, "this manifest is from a later version of Trilume");
  if (header != header_) {
    throw FileError(path,
                    "this folder's outputs were made by another command or with other options; "
                    "choose another --out-dir");
  }
  while (const std::optional<std::string> line = lines.next()) {
    // A line that was cut short is no record, and its model is done again.
    const Json record = Json::parse(*line, nullptr, false);
    if (!record.contains("output") || !record["output"].is_string()) continue;
    records_[record["output"]] = record;
    if (path == path_) own_outputs_.insert(record["output"].get<std::string>());
  }
}

bool Manifest::is_done(const Model& model) const {
  const auto found = records_.find(key_of(model));
  if (found == records_.end()) return false;
  const Json& record = found->second;
  const fs::path output = path_.parent_path() / model.output;
  if (record.value("status", Json()) != "done" || !fs::exists(output)) return false;
  // An input that is no longer where it was is taken to have moved.
  const Json earlier = record.value("path", Json());
  if (earlier.is_string() && fs::exists(earlier.get<std::string>()) &&
      !is_same_file(earlier.get<std::string>(), model.input)) {
    throw FileError(
        output,
        fmt::format("the names collide: this was made from {}, and {} would replace it",
                    printable(earlier.get<std::string>()), printable(model.input.native())));
  }
  return record.value("source", Json()) == stamp_of(model.input);
}

void Manifest::record(const Model& model, const std::string& error,
                      const std::vector<std::string>& warnings) {
  Json& record = records_[key_of(model)] = {{"input", printable(model.input.native())},
                                            {"path", printable(fs::absolute(model.input).native())},
                                            {"output", key_of(model)},
                                            {"status", error.empty() ? "done" : "failed"},
                                            {"warnings", warnings},
                                            {"source", stamp_of(model.input)}};
  if (!error.empty()) record["error"] = error;
  if (!write_all(file_, json_line(record)))
    throw FileError(path_, "cannot write: " + system_cause());
}

void Manifest::tidy(const std::vector<Model>& models) {
  std::string text = json_line(header_);
  for (const Model& model : models) own_outputs_.insert(key_of(model));
  for (const std::string& output : own_outputs_) text += json_line(records_.at(output));
  OutputFile file(path_);
  file.write(text);
  file.commit();
}

}  // namespace trilume::cli
