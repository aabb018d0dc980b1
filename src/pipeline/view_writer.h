#pragma once

// Writes views to their files, a few at a time.

#include "trilume/io/numbered_name.h"
#include "trilume/pipeline/views.h"

#include "core/cpu/threads.h"
#include "core/require.h"
#include "core/text.h"
#include "io/image/image_writer.h"
#include "io/table/npy.h"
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

template <class T>
ImageShape view_shape(const Image<T>& image, const ViewRange& range) {
  return {image.width(), static_cast<int>(image.height() / range.count), image.channels()};
}

template <class T>
std::vector<Index> stack_shape(const Image<T>& image, const ViewRange& range) {
  std::vector<Index> shape = view_shape(image, range).axes();
  shape.insert(shape.begin(), range.total);
  return shape;
}

/// Writes and does not commit a camera file.
void write_cameras(const CameraSet& set, OutputFile& file);

/// Writes one map as one picture, as a file for each view, or as an NPY file of all views. The run
/// commits the files.
class MapWriter {
 public:
  /// Refuses a name that does not suit pixels of type `T`, or that many views. `views` is empty for
  /// the one plain view, whose file has no axis of views.
  template <class T>
  void open(JobRun& run, const std::filesystem::path& path, std::optional<int> views) {
    numbered_ = NumberedName::parse(path);
    if (numbered_) {
      for (int view = 0; view < views.value_or(1); ++view)
        run.guard().add_output(numbered_->with(view));
      // Opening a pipe would wait for its reader. Any other file shows that the folder can be
      // written.
      const std::filesystem::path first = numbered_->with(0);
      std::error_code error;
      if (!std::filesystem::is_other(first, error)) image_format<T>(OutputFile(first));
      return;
    }
    file_ = &run.open_output(path);
    is_stack_ = image_format<T>(*file_) == ImageFormat::npy && views;
    require(is_stack_ || views.value_or(1) == 1,
            "render: {} holds one view; number the files, as in view_%03d{}, or use .npy",
            excerpt(path.native()), path.has_extension() ? path.extension().native() : ".png");
  }

  /// Does nothing unless the writer was opened.
  template <class T>
  void write(JobRun& run, const ViewRange& range, const Image<T>& image) {
    if (file_ == nullptr && !numbered_) return;
    Buffer<T> values(run.host(), image.values().size());
    copy(run.context(), image.values(), values.view());
    if (file_ != nullptr && is_stack_) {
      if (range.first == 0) file_->write(npy_header(npy_type<T>(), stack_shape(image, range)));
      file_->write({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
      return;
    }
    std::vector<OutputFile*> files(range.count, file_);
    for (Index i = 0; numbered_ && i < range.count; ++i)
      files[i] = &run.open_guarded(numbered_->with(range.first + i));
    // An open file has no name yet, so a killed run leaves nothing. But few can be open at once.
    const bool stay_open = range.total <= 200;
    if (!stay_open && range.first == 0 && run.callbacks().on_temporary_files)
      run.callbacks().on_temporary_files();
    const Index size = values.size() / range.count;
    parallel_for(run.host(), range.count, 1, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) {
        write_pixels<T>(run.host(), values.view().subview(i * size, size), view_shape(image, range),
                        *files[i]);
        if (!stay_open) files[i]->finish();
      }
    });
  }

 private:
  std::optional<NumberedName> numbered_;
  OutputFile* file_ = nullptr;
  bool is_stack_ = false;
};

}  // namespace trilume
