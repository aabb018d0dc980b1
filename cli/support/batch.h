#pragma once

#include <functional>

#include "io/table/npz.h"
#include "support/job.h"
#include "support/model_list.h"

namespace trilume::cli {

/// `--each`: one command over many models, with one output each.
class Batch {
 public:
  struct Work {
    /// All that shapes an output. A folder holds the outputs of only one set of settings.
    Json settings;
    /// As for `Job::start`.
    double seconds_per_gigabyte;
    double seconds_per_model = 0;
    ExtensionFor extension_for;

    // Give one of these two.

    /// Writes and commits the file.
    std::function<void(Mesh&, OutputFile&)> process;
    /// Adds the model's arrays, which are compressed and written while later models are computed.
    /// Such work needs faces, so a folder's point lists are passed over.
    std::function<void(Mesh&, const Model&, NpzArchive&)> compute;
  };

  void add_options(std::vector<Flag>& options);

  /// Throws UsageError unless the command line has either one input, called `input_name`, or a
  /// batch.
  bool is_wanted(bool has_input, const std::string& input_name) const;

  void run(Job& job, const Work& work) const;

 private:
  std::filesystem::path source_;
  std::filesystem::path out_dir_;
  int shard_ = 0;
  /// 0 when there is no --shard.
  int shards_ = 0;
};

}  // namespace trilume::cli
