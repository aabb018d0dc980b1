#include "commands/render_outputs.h"

#include <fmt/format.h>

#include "core/cpu/threads.h"
#include "core/text.h"
#include "io/image/image_writer.h"
#include "support/camera_file.h"
#include "support/interruption.h"

namespace trilume::cli {
namespace {

namespace fs = std::filesystem;

template <class T>
ImageShape view_shape(const Image<T>& image, const ViewBatch& batch) {
  return {image.width(), static_cast<int>(image.height() / batch.count), image.channels()};
}

template <class T>
std::vector<Index> stack_shape(const Image<T>& image, const ViewBatch& batch) {
  std::vector<Index> shape = view_shape(image, batch).axes();
  shape.insert(shape.begin(), batch.total);
  return shape;
}

}  // namespace

void archive_plan(Job& job, const ViewPlan& plan, NpzArchive& archive) {
  std::vector<CameraMatrix> intrinsics;
  std::vector<Matrix4> poses;
  for (const Camera& camera : plan.cameras) {
    intrinsics.push_back(camera.intrinsics());
    poses.push_back(camera.world_to_camera);
  }
  archive.add("format_version", archive_version);
  archive.add<double>(job.host(), "K", {std::ssize(poses), 3, 3}, host_view(intrinsics));
  archive.add<double>(job.host(), "world_to_camera", {std::ssize(poses), 4, 4}, host_view(poses));
  archive.add("normalization", plan.normalization);
  if (plan.seed) archive.add("seed", *plan.seed);
}

void archive_views(Job& job, const ResultChoice& results, const ViewBatch& batch,
                   const Rendering& rendering, NpzArchive& archive) {
  constexpr std::size_t most_waiting_bytes = 512 << 20;
  if (archive.waiting_bytes() > most_waiting_bytes) archive.compress();
  for_each_result(rendering, [&]<class T>(int result, const Image<T>& image) {
    if (!results[result]) return;
    const std::string name(result_names[result]);
    batch.first == 0
        ? archive.add<T>(job.context(), name, stack_shape(image, batch), image.values())
        : archive.append(job.context(), name, image.values());
  });
}

template <class T>
void ViewFiles::open(Job& job, const fs::path& path, std::optional<int> views) {
  numbered_ = parse_numbered_name(path);
  if (numbered_) {
    for (int view = 0; view < views.value_or(1); ++view) job.claim_output(numbered_->with(view));
    // Opening a pipe would wait for its reader. Any other file shows that the folder can be
    // written.
    const fs::path first = numbered_->with(0);
    std::error_code error;
    if (!fs::is_other(first, error)) image_format<T>(OutputFile(first));
    return;
  }
  file_ = &job.open_output(path);
  is_stack_ = image_format<T>(*file_) == ImageFormat::npy && views;
  if (is_stack_ || views.value_or(1) == 1) return;
  throw UsageError(
      fmt::format("{} holds one view; number the files, as in view_%03d{}, or use .npy",
                  excerpt(path.native()), sizeof(T) == 1 ? ".png" : ".csv"));
}

template <class T>
void ViewFiles::write(Job& job, const ViewBatch& batch, const Image<T>& image) {
  if (file_ == nullptr && !numbered_) return;
  Buffer<T> values(job.host(), image.values().size());
  copy(job.context(), image.values(), values.view());
  if (file_ != nullptr && is_stack_) {
    if (batch.first == 0) file_->write(npy_header(npy_type<T>(), stack_shape(image, batch)));
    file_->write({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
    return;
  }
  std::vector<OutputFile*> files(batch.count, file_);
  for (Index i = 0; numbered_ && i < batch.count; ++i)
    files[i] = &job.open_claimed_output(numbered_->with(batch.first + i));
  // An open file has no name yet, so a killed run leaves nothing; but few can be open at once.
  const bool stay_open = batch.total <= 200;
  if (!stay_open && batch.first == 0) defer_interruptions();
  const Index size = values.size() / batch.count;
  parallel_for(job.host(), batch.count, 1, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      write_pixels<T>(job.host(), values.view().subview(i * size, size), view_shape(image, batch),
                      *files[i]);
      if (!stay_open) files[i]->finish();
    }
  });
}

template void ViewFiles::open<std::uint8_t>(Job&, const fs::path&, std::optional<int>);
template void ViewFiles::open<std::int32_t>(Job&, const fs::path&, std::optional<int>);
template void ViewFiles::open<float>(Job&, const fs::path&, std::optional<int>);
template void ViewFiles::write(Job&, const ViewBatch&, const Image<std::uint8_t>&);
template void ViewFiles::write(Job&, const ViewBatch&, const Image<std::int32_t>&);
template void ViewFiles::write(Job&, const ViewBatch&, const Image<float>&);

}  // namespace trilume::cli
