// Stands a ring on a picture, a frame at a time, and prints how far away the picture is.
//
//     ffmpeg -f v4l2 -i /dev/video0 -pix_fmt yuv420p -f yuv4mpegpipe - | live_ar - cover.jpg
//     out.mp4

#include <exception>
#include <iomanip>
#include <iostream>

#include "trilume/ar/augmenter.h"
#include "trilume/mesh/shapes.h"
#include "trilume/video/video_writer.h"

int main(int count, char** arguments) try {
  using namespace trilume;
  if (count != 4) {
    std::cerr << "usage: live_ar VIDEO PICTURE OUT\n";
    return 2;
  }
  Context context(best_device());
  const Mesh ring = make_torus(context, 1, 0.4);
  ar::Augmenter augmenter(context, std::filesystem::path(arguments[2]), &ring);

  VideoReader video(context, {arguments[1]});
  VideoWriter writer(arguments[3], video.info());
  Image<std::uint8_t> drawn(context, video.info().width, video.info().height, 3);
  while (const std::optional<VideoFrame> frame = video.read(context)) {
    const ar::Sighting seen = augmenter.update(context, frame->image, frame->time, drawn);
    writer.write(context, drawn, frame->time);
    if (seen.found)
      std::cout << frame->time << " s: " << std::setprecision(2) << length(seen.pose.tvec)
                << " m away\n";
  }
  writer.finish();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
