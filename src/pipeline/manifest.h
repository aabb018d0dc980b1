#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "io/file/file_descriptor.h"
#include "io/file/output_lock.h"
#include "pipeline/batch.h"
#include "pipeline/file_stamps.h"

namespace trilume {

/// The record of a batch, as JSON lines: first the settings, and then one line for each model.
/// Lines are added as models finish, so a run that is killed loses nothing. Methods throw
/// FileError.
class Manifest {
 public:
  /// The settings must outlive this object.
  Manifest(const std::filesystem::path& folder, std::array<int, 2> shard,
           const JobSettings& settings);

  /// Takes the shard of the folder, which must exist, for the life of this object, and reads every
  /// manifest there. It refuses a folder that was filled with other settings, or in which another
  /// run has some of these models or other settings. A second call does nothing.
  void claim();

  const std::filesystem::path& path() const { return path_; }

  /// The folders below which the recorded outputs were named.
  const std::set<std::filesystem::path>& roots() const { return roots_; }
  /// Returns the input that an output is recorded for, or an empty path.
  std::filesystem::path input_of(const std::filesystem::path& output) const;

  /// Says whether an earlier run made the model's output, which is still there as it was written,
  /// from the present input and the files that it names. It throws if the file there was made from
  /// another input, or by another program.
  bool is_done(const BatchItem& model);

  /// Creates the file. Call it after `claim`, and before the methods below.
  void open();
  /// Claims the output, so that a restart may replace it if this run is killed.
  void record_start(const BatchItem& model);
  /// An empty `error` means success, and `written` is then from `stamp_written`.
  void record_end(const BatchItem& model, const SourceStamps& source, Json written,
                  const std::string& error, const std::vector<std::string>& warnings);
  /// Rewrites the file with one line for each of these models and each that it had before, sorted.
  void tidy(const std::vector<BatchItem>& models);

 private:
  void read(const std::filesystem::path& path);
  bool is_from_older_settings_file(const Json& record) const;
  Json& new_record(const BatchItem& model, const char* status);
  void append(const Json& record);

  std::filesystem::path path_;
  std::array<int, 2> shard_;
  const JobSettings& settings_;
  /// The path and stamp of the file that some settings come from, or null.
  Json settings_file_;
  std::optional<OutputLock> lock_;
  /// Whether the file's first line has these settings.
  bool has_header_ = false;
  /// The last record of each output, by its name.
  std::map<std::string, Json> records_;
  std::set<std::string> own_outputs_;
  /// The outputs that some manifest in the folder has as started or done.
  std::set<std::string> written_outputs_;
  std::set<std::filesystem::path> roots_;
  FileDescriptor file_;
};

}  // namespace trilume
