#pragma once

#include <functional>

#include "io/table/npz.h"
#include "pipeline/job_run.h"
#include "pipeline/model_list.h"
#include "pipeline/settings.h"

namespace trilume {

/// What a job does with each model of a batch. It has either `write` or `compute`.
struct BatchWork {
  JobSettings settings;
  /// Estimates of one core's time, by which the device is chosen.
  double seconds_per_gigabyte;
  double seconds_per_model = 0;
  ExtensionFor extension_for = [](const std::filesystem::path&) { return ".npz"; };

  /// Writes and commits the model's file.
  std::function<void(JobRun&, Mesh&, OutputFile&)> write;
  /// Adds the model's arrays, which are compressed and written while later models are computed.
  /// Such work needs faces, so a folder's point lists are passed over.
  std::function<void(JobRun&, Mesh&, const BatchItem&, NpzArchive&)> compute;
};

BatchResult run_batch(const JobContext& where, std::string_view function, const Batch& batch,
                      BatchWork work);

}  // namespace trilume
