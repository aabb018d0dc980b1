#pragma once

// The whole job of the `photons` command: a scene file, run into files and pictures.

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trilume/photon/display.h"
#include "trilume/photon/files.h"

namespace trilume::photon {

struct SceneJob {
  /// The scene file, or "-" for standard input.
  std::filesystem::path scene;
  /// A file of tracks has those of `default_track_count` photons, if `options` asks for none.
  OutputFiles files;
  /// The options of the run. Those that a scene file can set are the scene's, unless `overrides`
  /// names them, as in {"seed", "max_steps"}.
  Options options;
  std::vector<std::string> overrides;
  /// A count for `set_photon_count`, in place of the scene's.
  std::optional<Index> photons;

  /// The file for `render_event`'s picture of one event and its tracks, or empty for none.
  std::filesystem::path display;
  /// The event to draw. Without it, the first is drawn.
  std::optional<std::int32_t> event;
  ColorBy color_by = ColorBy::charge;
  /// The file for `render_hybrid`'s picture, or empty for none. It is made with the run's seed.
  std::filesystem::path hybrid;
  HybridOptions hybrid_options;
  /// The camera of both pictures.
  CameraOptions camera;

  /// The `MeshLoadOptions` of these names, for the scene's meshes.
  std::filesystem::path asset_root;
  std::optional<double> time;
};

struct SceneResult : FileResult {
  std::uint64_t seed = 0;
  Index channel_count = 0;
};

/// A job that is ready to run. It is made without a context, so that a device can be chosen for it.
class SceneRun {
 public:
  /// Checks the outputs' names and parses the scene file, but loads none of the files that it
  /// names. `memory_limit` bounds the parsing, as a context's would. Throws FileError and
  /// ArgumentError.
  explicit SceneRun(SceneJob job, std::size_t memory_limit = 0);
  SceneRun(SceneRun&& other) noexcept;
  SceneRun& operator=(SceneRun&& other) noexcept;
  ~SceneRun();

  /// Roughly how long one CPU core would take, for `best_device`.
  double cpu_seconds() const;

  /// Runs the job, which can be done once. `on_stage_end` is called after "read", "build",
  /// "propagate" and, if there are pictures, "draw"; the pictures appear after that. Throws
  /// FileError, which for a mistake in the scene names its line, and ArgumentError.
  SceneResult run(Context& context,
                  const std::function<void(std::string_view stage)>& on_stage_end = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace trilume::photon
