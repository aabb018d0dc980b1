#include <algorithm>
#include <cstdlib>

#include <fmt/format.h>

#include "trilume/image/filter.h"
#include "trilume/io/image_file.h"
#include "trilume/track/files.h"
#include "trilume/video/video_writer.h"

#include "core/cpu/threads.h"
#include "harness.h"
#include "image/pixels.h"
#include "support/scenery.h"

namespace trilume::bench {
namespace {

constexpr int frame_count = 24;

/// The picture that TRILUME_BENCH_PICTURE names, or generated shapes.
Scenery make_scenery(Context& cpu) {
  const char* path = std::getenv("TRILUME_BENCH_PICTURE");
  if (path == nullptr) return Scenery(1024);
  const Image<std::uint8_t> picture = gray(cpu, load_image(cpu, path));
  return Scenery({picture.width(), picture.height(), to_host(cpu, picture.values())});
}

Vec2<double> shift_of(Index frame) {
  return {3.3 * static_cast<double>(frame), 2.3 * static_cast<double>(frame)};
}

struct Run {
  double ms;
  double lost;
  double error;
};

template <class Frame>
Run track_all(Context& context, const std::vector<Frame>& frames, int features) {
  Tracker tracker(context, {.corners = {.features = features}, .flow = {.levels = 3}});
  std::vector<double> times;
  std::vector<double> errors;
  Index lost = 0;
  for (const Frame& frame : frames) {
    Tracks tracks;
    times.push_back(elapsed_ms([&] { tracks = tracker.update(context, frame); }));
    check(tracks.size() == features, "the count of tracks has fallen");
    lost += tracks.lost_ids.size();
    if (&frame != &frames.back()) continue;
    const std::vector<Vec2f> now = to_host(context, tracks.positions);
    const std::vector<Vec2f> before = to_host(context, tracks.previous);
    for (std::size_t i = 0; i < now.size(); ++i)
      errors.push_back(std::hypot(now[i].x - before[i].x - shift_of(1).x,
                                  now[i].y - before[i].y - shift_of(1).y));
  }
  check(median(errors) < 0.2, "the tracks are off");
  return {median({times.begin() + 1, times.end()}), static_cast<double>(lost) / (frame_count - 1),
          median(errors)};
}

/// Returns the time per frame to track a Y4M file, whose picture sways to and fro, into a CSV file.
double file_ms(Context& context, const std::filesystem::path& folder,
               const std::vector<GrayFrame>& frames, int features) {
  constexpr int length = 8 * (frame_count - 1);
  const std::filesystem::path clip = folder / "clip.y4m";
  const std::filesystem::path table = folder / "tracks.csv";
  VideoWriter writer(clip);
  for (int k = 0; k < length; ++k)
    writer.write(context, frames[std::abs(k % (2 * frame_count - 2) - (frame_count - 1))]);
  writer.finish();
  const double ms = median_ms(context, [&] {
    VideoReader video(context, {clip}, {.color = false});
    Tracker tracker(context, {.corners = {.features = features}, .flow = {.levels = 3}});
    check(track_video(context, video, tracker, {table}).rows == Index{length} * features,
          "rows are missing");
  });
  for (const std::filesystem::path& path : {clip, table}) std::filesystem::remove(path);
  return ms / length;
}

}  // namespace

void run_tracker(Setup& setup) {
  print_table("A whole frame of the tracker",
              "Frame | Features | Device | Resident, ms | With the upload, ms | From Y4M to CSV, "
              "ms | Lost in a frame | Median error, px");
  const Scenery scenery = make_scenery(setup.cpu);
  for (const Vec3i work : {Vec3i{1024, 1024, 1000}, {3840, 2160, 10'000}}) {
    std::vector<GrayFrame> frames(frame_count);
    parallel_for(setup.cpu, frame_count, 1, [&](Index begin, Index end) {
      for (Index k = begin; k < end; ++k)
        frames[k] = scenery.frame(work.x, work.y, {shift_of(k)},
                                  {.noise = 2, .seed = static_cast<unsigned>(k)});
    });
    for (Context* context : setup.contexts()) {
      std::vector<Image<std::uint8_t>> resident;
      for (const GrayFrame& frame : frames)
        copy_image(*context, frame, resident.emplace_back(*context, work.x, work.y, 1));
      const Run uploaded = track_all(*context, frames, work.z);
      const Run run = track_all(*context, resident, work.z);
      print_row(fmt::format("{}x{} | {} | {} | {:.3f} | {} | {:.3f} | {:.0f} | {:.3f}", work.x,
                            work.y, work.z, context->device().name(), run.ms,
                            context->device().is_cuda() ? fmt::format("{:.3f}", uploaded.ms) : "",
                            file_ms(*context, setup.folder, frames, work.z), run.lost, run.error));
    }
  }
}

}  // namespace trilume::bench
