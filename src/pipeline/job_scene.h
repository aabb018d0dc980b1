#pragma once

#include <optional>
#include <vector>

#include "pipeline/file_geometry.h"
#include "pipeline/job_scene_kernels.h"

namespace trilume {

/// The scene of a job, and the ids that the job gives out and takes: `instance` is the number of a
/// file, and `triangle` is that in the flattened file. Each instance of a caller's scene counts as
/// a file.
class JobScene {
 public:
  explicit JobScene(const Scene& scene) : given_(&scene), files_(std::ssize(scene.instances())) {}
  JobScene(Context& context, std::vector<FileGeometry> files);
  JobScene(Context& context, FileGeometry file);

  const Scene& scene() const { return given_ != nullptr ? *given_ : *own_; }
  Index file_count() const { return files_; }
  Index file_of(std::size_t instance) const;
  /// Counts the triangles of the largest file, as rays see them.
  Index most_triangles(Context& context) const;
  /// Whether points need float64, as they would for the flattened files.
  bool needs_float64() const;
  /// Whether the scene's own ids differ from those of the files.
  bool renumbers() const { return !places_.empty(); }

  /// Throws FileError for a file whose triangles int32 cannot number. Call it before those below.
  void require_ids() const;
  /// These two turn the scene's ids into those of the files. `uv` may be empty.
  void number_by_file(Context& context, View<std::int32_t> instance, View<std::int32_t> triangle,
                      View<Vec2f> uv = {}) const;
  void number_map_by_file(Context& context, View<std::int32_t> id_map) const;
  /// Does the reverse. With one file, `instance` may be empty.
  void number_by_instance(Context& context, Buffer<std::int32_t>& instance,
                          View<std::int32_t> triangle) const;

 private:
  void add_file(FileGeometry file, SceneParts& all);

  const Scene* given_ = nullptr;
  std::unique_ptr<Scene> own_;
  Index files_ = 0;
  /// These are empty unless some file has kept its instances.
  std::vector<InstanceInFile> places_;
  Buffer<InstanceInFile> places_on_device_;
  /// The file that has the most triangles, and their number.
  std::filesystem::path largest_file_;
  Index largest_count_ = 0;
};

}  // namespace trilume
