#pragma once

// What all jobs share. A job goes from files to files, as a command does. It checks its options and
// opens its outputs before the long work starts, never overwrites an input, and makes each output
// appear whole or not at all.

#include <array>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "trilume/io/mesh_file.h"
#include "trilume/spatial/scene.h"

namespace trilume {

/// Where a job runs, and who hears how it goes. A `Context` converts to it.
struct JobContext {
  using Start = std::function<Context&(double cpu_seconds)>;

  JobContext(Context& context) : start([&context](double) -> Context& { return context; }) {}
  explicit JobContext(Start start_device) : start(std::move(start_device)) {}

  /// Gives the context. It is called once, after the checks, with an estimate of the job's time on
  /// one CPU core, by which a program can choose the device.
  Start start;
  /// Called at the end of each stage, such as "read", "build" or "write", which may come again.
  std::function<void(std::string_view stage)> on_stage;
  /// Called once each model of a batch is recorded, in order, with an empty error if it is done.
  /// Without it, each error becomes a warning.
  std::function<void(const std::filesystem::path& input, const std::string& error)> on_model;
  /// Called before the job makes many hidden files. From then on, a program that handles a signal
  /// itself should answer it by cancelling the job, through the progress callback.
  std::function<void()> on_temporary_files;
};

/// The size of the files together, for such estimates. A stream counts as empty, because it arrives
/// more slowly than the CPU parses it.
double gigabytes_of(const std::vector<std::filesystem::path>& paths);

/// The geometry of a job: either files or a scene. In the ids of its outputs, each file is one
/// instance, whose triangles are those of `load_mesh`. A model's own instances are still kept where
/// that saves much memory.
struct SceneSource {
  std::vector<std::filesystem::path> files;
  MeshLoadOptions load;
  const Scene* scene = nullptr;
};

/// Many models, with one output each.
///
/// A manifest in `out_dir` records the job's settings and each model, so that a later run skips
/// what is done. A bad model does not stop the rest. The functions that take a batch throw
/// FileError for names that collide, for a folder that was filled with other settings, and for a
/// shard that another run is writing. They report progress as "files", and start each warning with
/// its model's path.
struct Batch {
  /// A folder, which is searched to any depth, or a text file with one path on each line.
  std::filesystem::path source;
  /// The models themselves, in place of a source.
  std::vector<std::filesystem::path> files;
  std::filesystem::path out_dir;
  /// With {i, n}, this run takes the models i, i + n, i + 2n and so on.
  std::array<int, 2> shard{0, 1};
  MeshLoadOptions load;
};

struct BatchResult {
  /// How many models this shard has, and how many of them were done now, done before, or failed.
  Index models = 0;
  Index done = 0;
  Index skipped = 0;
  Index failed = 0;
  std::filesystem::path manifest;
  /// This shard's part of a folder's files in model formats that are not read, such as USD. They
  /// are not among the `models`.
  std::vector<std::filesystem::path> unread;
};

}  // namespace trilume
