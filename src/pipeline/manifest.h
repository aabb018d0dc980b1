#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "io/file/file_descriptor.h"
#include "pipeline/batch.h"

namespace trilume {

/// The sizes and times of the files that an output is made from, which show any later change.
struct SourceStamps {
  /// Call it before the input is read.
  explicit SourceStamps(const std::filesystem::path& path);

  /// Adds a file that the input names. It may already have been read, so if it has changed since
  /// the input was stamped, it gets a stamp that matches no file.
  void add_companion(const std::filesystem::path& path);

  std::chrono::system_clock::time_point time = std::chrono::system_clock::now();
  std::filesystem::path folder;
  Json input;
  /// The keys are paths from the input's folder, so that a data set can be moved.
  Json companions = Json::object();
};

/// The record of a batch, as JSON lines: first the settings, and then one line for each model.
/// Lines are added as models finish, so a run that is killed loses nothing. Methods throw
/// FileError.
class Manifest {
 public:
  /// Reads every manifest in the folder, and refuses one that was made with other settings. The
  /// settings must outlive this object.
  Manifest(const std::filesystem::path& folder, const std::string& name,
           const JobSettings& settings);

  const std::filesystem::path& path() const { return path_; }

  /// The folders below which the recorded outputs were named.
  const std::set<std::filesystem::path>& roots() const { return roots_; }

  /// Says whether an earlier run made the model's output, which is still there and whole, from the
  /// present input and the files that it names. It throws if the file there was made from another
  /// input, or by another program.
  bool is_done(const BatchItem& model) const;

  /// Creates the file, in a folder that must exist. Call it before the methods below.
  void open();
  /// Claims the output, so that a restart may replace it if this run is killed.
  void record_start(const BatchItem& model);
  /// An empty `error` means success.
  void record_end(const BatchItem& model, const SourceStamps& source, const std::string& error,
                  const std::vector<std::string>& warnings);
  /// Rewrites the file with one line for each of these models and each that it had before, sorted.
  void tidy(const std::vector<BatchItem>& models);

 private:
  void read(const std::filesystem::path& path);
  Json& new_record(const BatchItem& model, const char* status);
  void append(const Json& record);

  std::filesystem::path path_;
  const JobSettings& settings_;
  /// The last record of each output, by its name.
  std::map<std::string, Json> records_;
  std::set<std::string> own_outputs_;
  /// The outputs that some manifest in the folder has as started or done.
  std::set<std::string> written_outputs_;
  std::set<std::filesystem::path> roots_;
  FileDescriptor file_;
};

}  // namespace trilume
