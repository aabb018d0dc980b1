#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "io/file_descriptor.h"
#include "job.h"
#include "model_list.h"

namespace trilume::cli {

/// The record of an `--each` run: JSON lines, first the settings and then one for each model. Lines
/// are added as models finish, so a run that is killed loses nothing. Methods throw FileError.
class Manifest {
 public:
  /// Reads every manifest in the folder, and refuses one that was made with other settings.
  Manifest(const std::filesystem::path& folder, const std::string& name, const Json& settings);

  const std::filesystem::path& path() const { return path_; }

  /// Whether an earlier run made the model's output, which is still there, from this very input.
  /// Throws when it was made from another.
  bool is_done(const Model& model) const;
  /// An empty `error` means success.
  void record(const Model& model, const std::string& error,
              const std::vector<std::string>& warnings);
  /// Leaves one line for each of these models and each that this file had before, sorted.
  void tidy(const std::vector<Model>& models);

 private:
  void read(const std::filesystem::path& path);

  std::filesystem::path path_;
  Json header_;
  /// By output.
  std::map<std::string, Json> records_;
  std::set<std::string> own_outputs_;
  FileDescriptor file_;
};

}  // namespace trilume::cli
