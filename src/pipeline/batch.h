#pragma once

#include <functional>

#include "io/table/npz.h"
#include "pipeline/job_run.h"
#include "pipeline/settings.h"

namespace trilume {

/// One model of a batch.
struct BatchItem {
  std::filesystem::path input;
  /// The output's path within the output folder.
  std::filesystem::path output;
};

/// Gives the model a seed of its own, from 0 to 2^31 - 1, so that the models of a data set differ
/// in their random choices. It depends on `seed` and on the output's name, and not on any other
/// model.
std::uint64_t seed_for(const BatchItem& model, std::uint64_t seed);

/// What a job does with each model of a batch. It has either `write` or `compute`.
struct BatchWork {
  JobSettings settings;
  /// Estimates of one core's time, by which the device is chosen.
  double seconds_per_gigabyte;
  double seconds_per_model = 0;
  std::function<std::string(const std::filesystem::path& input)> extension_for =
      [](const std::filesystem::path&) { return ".npz"; };

  /// Writes and commits the model's file.
  std::function<void(JobRun&, FileContents, const BatchItem&, OutputFile&)> write;
  /// Adds the model's arrays, which are compressed and written while later models are computed.
  /// Such work needs faces, so a folder's point lists are passed over.
  std::function<void(JobRun&, FileGeometry, const BatchItem&, NpzArchive&)> compute;
};

bool is_manifest_name(const std::filesystem::path& path);

BatchResult run_batch(const JobContext& where, std::string_view function, const Batch& batch,
                      BatchWork work);

}  // namespace trilume
