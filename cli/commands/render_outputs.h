#pragma once

// Where views go, a batch at a time.

#include "commands/render_request.h"
#include "io/table/npz.h"
#include "support/numbered_name.h"

namespace trilume::cli {

/// `count` views from `first` on, of `total`.
struct ViewBatch {
  Index first;
  Index count;
  Index total;
};

/// The cameras of one model, and where they came from.
struct ViewPlan {
  std::vector<Camera> cameras;
  Matrix4 normalization;
  std::optional<std::uint64_t> seed;
};

/// Starts an NPZ file of views with everything but their pixels.
void archive_plan(Job& job, const ViewPlan& plan, NpzArchive& archive);
void archive_views(Job& job, const ResultChoice& results, const ViewBatch& batch,
                   const Rendering& rendering, NpzArchive& archive);

/// One result as one picture, as a file for each view, or as an NPY file of all views. The job
/// commits them.
class ViewFiles {
 public:
  /// Refuses a name that does not suit pixels of type `T`, or that many views.
  template <class T>
  void open(Job& job, const std::filesystem::path& path, std::optional<int> views);
  /// It does nothing unless it was opened.
  template <class T>
  void write(Job& job, const ViewBatch& batch, const Image<T>& image);

 private:
  std::optional<NumberedName> numbered_;
  OutputFile* file_ = nullptr;
  bool is_stack_ = false;
};

}  // namespace trilume::cli
