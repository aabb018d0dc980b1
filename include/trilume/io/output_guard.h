#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

namespace trilume {

/// Keeps a job from overwriting one of its inputs, and from writing two outputs to one file.
///
/// Add the job's files in any order before its outputs are committed. The call that completes a
/// clash throws FileError, which names the output. An input is recognised under any name, through
/// symbolic and hard links. The path "-" is standard input or output, and empty paths are ignored.
/// Each file takes logarithmic time, and none is opened.
class OutputGuard {
 public:
  explicit OutputGuard(const std::vector<std::filesystem::path>& inputs = {}) {
    add_inputs(inputs);
  }

  /// Protects files that the job reads. The name of one that does not exist is protected too.
  void add_inputs(const std::vector<std::filesystem::path>& paths);
  /// Protects those that exist of the files that an input refers to; see `companions_of`.
  void add_companions(const std::set<std::filesystem::path>& paths);

  /// Also refuses a folder. Outputs may share a device such as /dev/null, but not a pipe.
  void add_output(const std::filesystem::path& path);
  /// Adds an output together with NAME.partial.EXT, which an interrupted job leaves in its place.
  void add_output_with_partial(const std::filesystem::path& path);

 private:
  /// The device and inode of a file that exists, or else the resolved path where it would appear.
  using Identity = std::tuple<std::uint64_t, std::uint64_t, std::string>;

  static Identity identity_of(const std::filesystem::path& path);
  void protect(const std::filesystem::path& path, const char* cause);

  /// Each protected file, with the reason for refusing to write it.
  std::map<Identity, const char*> inputs_;
  /// Each output's path as it was given.
  std::map<Identity, std::string> outputs_;
  /// The outputs' resolved paths. Committing an output replaces its directory entry, so two hard
  /// links to one file are distinct outputs.
  std::set<std::string> destinations_;
};

/// Guards a job whose files are all known at once, and whose outputs may leave partial files.
void require_distinct(const std::vector<std::filesystem::path>& outputs,
                      const std::vector<std::filesystem::path>& inputs);

}  // namespace trilume
