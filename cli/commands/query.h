#pragma once

// What `raycast` and `distance` share.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "trilume/spatial/scene.h"

#include "core/function_ref.h"
#include "core/parallel/batches.h"
#include "io/table/npz.h"
#include "io/table/record_writer.h"
#include "support/job.h"

namespace trilume::cli {

/// For `Job::start`: reading a mesh and building its hierarchy.
constexpr double scene_seconds_per_gigabyte = 20;

/// Each file is one instance, in order. A file with no faces gets a warning.
Scene load_scene(Job& job, const std::vector<std::filesystem::path>& paths);

/// Calls `work` with a float or, if the scene's coordinates need one, a double.
template <class Work>
void with_coordinate_type(const Scene& scene, const Work& work) {
  scene.origin() == Vec3d{} ? work(float{}) : work(double{});
}

/// Each field as an array of its own.
void add_records(Context& context, const Records& records, NpzArchive& archive);

/// The file that a query's answers go to: NPY, CSV or NPZ, by its extension.
class QueryOutput {
 public:
  QueryOutput(Job& job, const std::filesystem::path& path);

  /// Writes and commits the file. Only NPZ has room for what `add_details` adds.
  void write(const Records& records, FunctionRef<void(NpzArchive&)> add_details);
  /// Ready for a message.
  std::string name() const;

 private:
  Job& job_;
  OutputFile& file_;
};

}  // namespace trilume::cli
