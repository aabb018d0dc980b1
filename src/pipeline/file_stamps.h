#pragma once

// What a manifest records of each file that a model read or wrote, to see any later change.

#include <chrono>
#include <filesystem>

#include "pipeline/settings.h"

namespace trilume {

/// Returns a file's size and time, or null if it is missing.
Json stamp_of(const std::filesystem::path& path);

/// The stamps of the files that an output is made from.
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

/// Returns the paths of the companions that a manifest's record has.
std::vector<std::filesystem::path> companions_in(const Json& record,
                                                 const std::filesystem::path& input);

/// Whether the input and its companions are as a manifest's record has them.
bool has_same_source(const Json& record, const std::filesystem::path& input);

/// Returns the sizes and checksums of an output and of its side files, by their paths from its
/// folder. `start` is a time before any was written. Throws FileError.
///
/// No times are recorded, so that equal runs write equal manifests. So that a restart need not read
/// a large file, the digits below a millisecond in its time are set from its checksum instead. Any
/// later write changes them.
Json stamp_written(const std::filesystem::path& output,
                   std::chrono::system_clock::time_point start);

/// Whether the output and its side files hold the bytes that a manifest's record describes.
bool has_same_output(const Json& record, const std::filesystem::path& output);

}  // namespace trilume
