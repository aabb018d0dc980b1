#pragma once

#include "trilume/pipeline/job.h"

#include "core/function_ref.h"
#include "support/command.h"

namespace trilume::cli {

/// The flags --each, --out-dir and --shard, which run one command over many models.
class BatchFlags {
 public:
  void add_to(std::vector<Flag>& flags);

  /// Throws UsageError unless the command line has either a batch or its own input, which the help
  /// calls `input_name`.
  bool is_wanted(bool has_input, const std::string& input_name) const;

  /// Runs one of the library's batch jobs, and reports its result.
  void run(Job& job, FunctionRef<BatchResult(const JobContext&, const Batch&)> work);

 private:
  Batch batch_;
  GivenFlags given_;
};

}  // namespace trilume::cli
