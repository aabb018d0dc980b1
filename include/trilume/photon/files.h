#pragma once

// Runs that start from a scene file, or end in files.

#include <array>
#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include "trilume/photon/propagate.h"

namespace trilume::photon {

/// The contents of a scene file.
struct Experiment {
  Geometry geometry;
  std::vector<Source> sources;
  Options options;
  /// The scene file, those that it names, and its meshes' MTL files, textures and buffers.
  std::vector<std::filesystem::path> files;
};

/// Throws FileError, which for a mistake in any of the files names its line. The meshes are loaded
/// with the `MeshLoadOptions` of these names.
Experiment load_experiment(Context& context, const std::filesystem::path& path,
                           const std::filesystem::path& asset_root = {},
                           std::optional<double> time = {});

/// How many of each event's photons the command and Python write tracks of, unless told otherwise.
constexpr Index default_track_count = 100;

/// The files that a run writes. Each is NPY or CSV, by its extension, or empty if it is not wanted.
/// "-" is CSV on standard output.
struct OutputFiles {
  std::filesystem::path hits;
  std::filesystem::path channels;
  std::filesystem::path final_photons;
  /// This file needs an `Options::track_count` above 0.
  std::filesystem::path tracks;
  /// Files that no output may replace.
  std::vector<std::filesystem::path> inputs;
  /// Whether files are parts for `merge`, even if there is only one. Each then gets a record,
  /// "NAME.shard.json". That is always so with more than one shard.
  bool as_shard = false;
  /// Whether to replace finished shards. Otherwise a finished shard of this run is kept, and one of
  /// another run is an error.
  bool overwrite = false;

  std::array<std::filesystem::path, 4> paths() const {
    return {hits, channels, final_photons, tracks};
  }
};

struct FileResult {
  Summary summary;
  /// Whether the shard was already finished, so that nothing was run.
  bool skipped = false;
};

/// Functions that see results as they are made, whether or not those go to a file.
struct Observers {
  std::function<void(const Channels&)> channels;
  std::function<void(const Photons&)> tracks;
};

/// Runs as `propagate` does, but in bounded memory. The files decide which results are made. They
/// appear whole, or not at all; after a failure, what was finished is kept as "NAME.partial.EXT".
/// Throws FileError and ArgumentError.
FileResult propagate_to_files(Context& context, const Detector& detector,
                              const std::vector<Source>& sources, const Options& options,
                              const OutputFiles& files, const Observers& observers = {});

/// Joins all the shards of one file, given in any order, into the bytes that one run would have
/// written. Throws FileError for a part that is missing, repeated, changed, or from another scene,
/// seed or version.
Summary merge(Context& context, const std::vector<std::filesystem::path>& parts,
              const std::filesystem::path& output);

}  // namespace trilume::photon
