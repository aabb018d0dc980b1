#pragma once

// Runs that start from a scene file, or end in files.

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "trilume/softbody/film.h"

namespace trilume {
class TomlValue;
}

namespace trilume::softbody {

/// What a scene file says.
struct WorldFile {
  World world;
  /// The options in its `[camera]` table.
  FilmOptions film;
  /// The scene file, those that it names, and its meshes' MTL files, textures and buffers.
  std::vector<std::filesystem::path> files;
};

/// Throws FileError, which for a mistake in any of the files names its line. The meshes are loaded
/// with the `MeshLoadOptions` of these names.
WorldFile load_world(Context& context, const std::filesystem::path& path,
                     const std::filesystem::path& asset_root = {}, std::optional<double> time = {});

/// The files that a run writes. Any may be empty, and "-" is standard output. Each of the first
/// three shows the last frame, or every frame if its name has a place for a number, as in
/// "out_%04d.obj".
struct OutputFiles {
  /// A mesh, in any format that `save_mesh` writes. Several bodies are joined in order, as named
  /// objects.
  std::filesystem::path surface;
  /// An NPY or CSV table of each point's body and the fields of `Points`.
  std::filesystem::path points;
  /// A picture, in any format that `save_image` writes. If it is the only picture of the run, a
  /// camera with no `eye` frames the last state.
  std::filesystem::path picture;
  /// A video, in any format that `VideoWriter` writes.
  std::filesystem::path video;
  /// Files that none of those may replace, beside the meshes' own libraries and textures.
  std::vector<std::filesystem::path> inputs;
};

/// Values that take the place of a scene file's.
struct Overrides {
  std::optional<double> duration;
  std::optional<double> fps;
  std::optional<Integrator> integrator;
  std::optional<double> time_step;

  /// The width and height of pictures.
  std::optional<Vec2i> size;
  std::optional<Vec3d> eye;
  std::optional<Vec3d> look_at;
  std::optional<double> fov;
  std::optional<int> samples;

  /// The `MeshLoadOptions` of these names, for the scene file's meshes.
  std::filesystem::path asset_root;
  std::optional<double> time;
};

/// Each takes the values that concern it, and throws ArgumentError for one that cannot work.
void apply_overrides(const Overrides& overrides, World& world);
void apply_overrides(const Overrides& overrides, FilmOptions& film);

/// Called after each piece of work with its kind: "read", "sample", "simulate", "surface", "render"
/// or "write".
using StageCallback = std::function<void(std::string_view stage)>;

/// Runs a world to its end, frame by frame, and returns the simulation as it stands there. The
/// whole run's progress is reported as "simulating".
///
/// The outputs are checked before any work, and each appears whole or not at all. A run that
/// diverges, fails or is cancelled throws, and keeps the frames before that: numbered files stay,
/// and the video and the last good frame are kept as "NAME.partial.EXT", with a warning.
Simulation simulate(Context& context, World world, const OutputFiles& outputs,
                    const FilmOptions& film = {}, const StageCallback& on_stage = {});

/// Does the same for a scene file, where every fault of the world gets its line.
Simulation simulate(Context& context, const std::filesystem::path& scene,
                    const OutputFiles& outputs, const Overrides& overrides = {},
                    const StageCallback& on_stage = {});

/// A scene file's run in stages, for a caller that chooses the device by the cost, or wants what
/// the file says as well as the result. The file itself is read only once, so it may be a pipe.
class SceneFile {
 public:
  /// Reads the file, but not yet its meshes. `memory_limit` bounds that and `estimate_seconds`, as
  /// a context's would. Throws FileError.
  explicit SceneFile(const std::filesystem::path& path, const Overrides& overrides = {},
                     std::size_t memory_limit = 0);

  /// Returns roughly how many seconds the run would take on one core. It reads the meshes if they
  /// are small, and is infinite if they are not. It is 0 for a scene that `load` would refuse.
  double estimate_seconds(const OutputFiles& outputs) const;

  /// Returns what the file says, with the overrides applied. The first call loads the meshes onto
  /// the context's device. An override that cannot work throws ArgumentError.
  const WorldFile& load(Context& context);

  /// Calls `load`, and runs the world as the function `simulate` does.
  Simulation simulate(Context& context, OutputFiles outputs, const StageCallback& on_stage = {});

 private:
  std::shared_ptr<const TomlValue> root_;
  Overrides overrides_;
  std::size_t memory_limit_;
  std::optional<WorldFile> loaded_;
};

}  // namespace trilume::softbody
