#include "pipeline/view_writer.h"

#include <algorithm>

#include "trilume/pipeline/options.h"

#include "core/cpu/threads.h"
#include "core/require.h"
#include "core/text.h"
#include "io/image/image_writer.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;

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

}  // namespace

void archive_cameras(JobRun& run, const CameraSet& views, const RenderJob& job,
                     NpzArchive& archive) {
  std::vector<CameraMatrix> intrinsics;
  std::vector<Matrix4> poses;
  for (const Camera& camera : views.cameras) {
    intrinsics.push_back(camera.intrinsics());
    poses.push_back(camera.world_to_camera);
  }
  archive.add("format_version", npz_version);
  archive.add<double>(run.host(), "K", {std::ssize(poses), 3, 3}, host_view(intrinsics));
  archive.add<double>(run.host(), "world_to_camera", {std::ssize(poses), 4, 4}, host_view(poses));
  archive.add("normalization", views.normalization);
  if (job.orbit && job.orbit->orbit == Orbit::scattered) archive.add("seed", job.orbit->seed);
}

void archive_views(JobRun& run, const RenderJob& job, const ViewRange& range,
                   const Rendering& rendering, NpzArchive& archive) {
  constexpr std::size_t most_waiting_bytes = 512 << 20;
  if (archive.waiting_bytes() > most_waiting_bytes) archive.compress();
  for_each_map(rendering, [&]<class T>(ViewMap map, const Image<T>& image) {
    if (std::ranges::count(job.maps, map) == 0) return;
    const std::string name(choice_name(map));
    range.first == 0
        ? archive.add<T>(run.context(), name, stack_shape(image, range), image.values())
        : archive.append(run.context(), name, image.values());
  });
}

template <class T>
void MapWriter::open(JobRun& run, const fs::path& path, std::optional<int> views) {
  numbered_ = NumberedName::parse(path);
  if (numbered_) {
    for (int view = 0; view < views.value_or(1); ++view)
      run.guard().add_output(numbered_->with(view));
    // Opening a pipe would wait for its reader. Any other file shows that the folder can be
    // written.
    const fs::path first = numbered_->with(0);
    std::error_code error;
    if (!fs::is_other(first, error)) image_format<T>(OutputFile(first));
    return;
  }
  file_ = &run.open_output(path);
  is_stack_ = image_format<T>(*file_) == ImageFormat::npy && views;
  require(is_stack_ || views.value_or(1) == 1,
          "render: {} holds one view; number the files, as in view_%03d{}, or use .npy",
          excerpt(path.native()), sizeof(T) == 1 ? ".png" : ".csv");
}

template <class T>
void MapWriter::write(JobRun& run, const ViewRange& range, const Image<T>& image) {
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

template void MapWriter::open<std::uint8_t>(JobRun&, const fs::path&, std::optional<int>);
template void MapWriter::open<std::int32_t>(JobRun&, const fs::path&, std::optional<int>);
template void MapWriter::open<float>(JobRun&, const fs::path&, std::optional<int>);
template void MapWriter::write(JobRun&, const ViewRange&, const Image<std::uint8_t>&);
template void MapWriter::write(JobRun&, const ViewRange&, const Image<std::int32_t>&);
template void MapWriter::write(JobRun&, const ViewRange&, const Image<float>&);

}  // namespace trilume
