#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "io/file/file_descriptor.h"
#include "support/job.h"
#include "support/manifest_stamps.h"
#include "support/model_list.h"

namespace trilume::cli {

/// The record of an `--each` run: JSON lines, first the settings and then one for each model. Lines
/// are added as models finish, so a run that is killed loses nothing. Methods throw FileError.
class Manifest {
 public:
  /// Reads every manifest in the folder, and refuses one that was made with other settings.
  Manifest(const std::filesystem::path& folder, const std::string& name, const Json& settings);

  const std::filesystem::path& path() const { return path_; }

  /// The folders below which the recorded outputs were named.
  const std::set<std::filesystem::path>& roots() const { return roots_; }

  /// Whether an earlier run made the model's output, which is still there and whole, from this very
  /// input and the files that it names. Throws when the file there was made from another input, or
  /// by something else.
  bool is_done(const Model& model) const;

  /// Makes the file, in a folder that exists. Call it before the methods below.
  void open();
  /// Claims the output, so that a run that is killed knows it for its own.
  void record_start(const Model& model);
  /// An empty `error` means success.
  void record_end(const Model& model, const SourceStamps& source, const std::string& error,
                  const std::vector<std::string>& warnings);
  /// Leaves one line for each of these models and each that this file had before, sorted.
  void tidy(const std::vector<Model>& models);

 private:
  void read(const std::filesystem::path& path);
  Json& new_record(const Model& model, const char* status);
  void append(const Json& record);

  std::filesystem::path path_;
  Json header_;
  /// By output.
  std::map<std::string, Json> records_;
  std::set<std::string> own_outputs_;
  /// The outputs that some manifest in the folder has as started or done.
  std::set<std::string> written_outputs_;
  std::set<std::filesystem::path> roots_;
  FileDescriptor file_;
};

}  // namespace trilume::cli
