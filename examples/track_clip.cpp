// Tracks a video, prints how far the picture moves in each frame, and draws the last one.
//
//     track_clip VIDEO OUT.jpg

#include <algorithm>
#include <cmath>
#include <exception>
#include <iostream>

#include "trilume/io/image_file.h"
#include "trilume/track/painter.h"
#include "trilume/video/video_reader.h"

namespace {

using namespace trilume;

float median_step(Context& context, const Tracks& tracks) {
  const std::vector<Vec2f> now = to_host(context, tracks.positions);
  const std::vector<Vec2f> before = to_host(context, tracks.previous);
  const std::vector<std::int32_t> ages = to_host(context, tracks.ages);
  std::vector<float> steps;
  for (std::size_t i = 0; i < now.size(); ++i) {
    if (ages[i] > 0) steps.push_back(std::hypot(now[i].x - before[i].x, now[i].y - before[i].y));
  }
  std::ranges::sort(steps);
  return steps.empty() ? 0 : steps[steps.size() / 2];
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 3) {
    std::cerr << "usage: track_clip VIDEO OUT.jpg\n";
    return 2;
  }
  Context context(best_device());
  VideoReader video(context, {arguments[1]});
  Tracker tracker(context, {.corners = {.features = 400, .min_distance = 12}});
  TrackPainter painter;
  ImageView drawn;
  while (const std::optional<VideoFrame> frame = video.read(context)) {
    const Tracks tracks = tracker.update(context, frame->luma);
    drawn = painter.draw(context, frame->image, tracks);
    std::cout << frame->time << " s: " << tracks.size() << " tracks, which moved "
              << median_step(context, tracks) << " px\n";
  }
  save_image(context, drawn, arguments[2]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
