#pragma once

// Writes views to their files, a few at a time.

#include "trilume/io/numbered_name.h"
#include "trilume/pipeline/views.h"

#include "io/table/npz.h"
#include "pipeline/job_run.h"

namespace trilume {

/// The `count` views from number `first` on, of `total`.
struct ViewRange {
  Index first;
  Index count;
  Index total;
};

/// Calls `visit(map, image)` for each of a rendering's images.
template <class Visit>
void for_each_map(const Rendering& rendering, const Visit& visit) {
  visit(ViewMap::color, rendering.color);
  visit(ViewMap::depth, rendering.depth);
  visit(ViewMap::normals, rendering.normals);
  visit(ViewMap::ids, rendering.ids);
}

/// Starts an NPZ file of views with everything but their pixels.
void archive_cameras(JobRun& run, const CameraSet& views, const RenderJob& job,
                     NpzArchive& archive);
void archive_views(JobRun& run, const RenderJob& job, const ViewRange& range,
                   const Rendering& rendering, NpzArchive& archive);

/// Writes and does not commit a camera file.
void write_cameras(const CameraSet& set, OutputFile& file);

/// Writes one map as one picture, as a file for each view, or as an NPY file of all views. The run
/// commits the files.
class MapWriter {
 public:
  /// Refuses a name that does not suit pixels of type `T`, or that many views. `views` is empty for
  /// the one plain view, whose file has no axis of views.
  template <class T>
  void open(JobRun& run, const std::filesystem::path& path, std::optional<int> views);
  /// Does nothing unless the writer was opened.
  template <class T>
  void write(JobRun& run, const ViewRange& range, const Image<T>& image);

 private:
  std::optional<NumberedName> numbered_;
  OutputFile* file_ = nullptr;
  bool is_stack_ = false;
};

}  // namespace trilume
