#include <algorithm>

#include <fmt/format.h>

#include "trilume/ar/augmenter.h"
#include "trilume/mesh/shapes.h"

#include "core/cpu/threads.h"
#include "harness.h"
#include "image/pixels.h"
#include "support/poster.h"

namespace trilume::bench {
namespace {

using namespace ar;

constexpr int clip_frames = 90;
using Bytes = std::vector<std::uint8_t>;

struct Work {
  Vec2i size;
  /// The number of segments round the model's tube. The model has 4 * tube_segments^2 triangles.
  int tube_segments;
};

/// The poster fills two fifths of the frame's width. The last frame lacks it.
struct Clip {
  Clip(Context& cpu, Vec2i frame_size, bool is_blurred)
      : size(frame_size),
        poster(plain_camera(size.x, size.y, size.x), 1024),
        frames(clip_frames + 1) {
    parallel_for(cpu, clip_frames + 1, 1, [&](Index begin, Index end) {
      for (auto k = static_cast<int>(begin); k < end; ++k) {
        Shot shot{.exposure = {0.8 + 0.3 * std::sin(0.2 * k), 10, 3, static_cast<unsigned>(k)}};
        if (k < clip_frames) shot.pose = waving_pose(k);
        if (is_blurred) shot.sweep = {waving_pose(k - 0.25), waving_pose(k + 0.25)};
        for (const std::uint8_t gray : poster.frame(shot).pixels)
          frames[k].insert(frames[k].end(), 3, gray);
      }
    });
  }

  ImageView frame(int k) const { return {frames[k].data(), size.x, size.y, 3, Device::cpu()}; }

  Vec2i size;
  Poster poster;
  std::vector<Bytes> frames;
};

void run_clip(Context& context, const Clip& clip, int tube_segments, bool is_soft,
              std::string_view name) {
  const Mesh ring = make_torus(context, 1, 0.45, 2 * tube_segments, tube_segments);
  AugmenterOptions options{.focal = clip.size.x};
  if (is_soft) options.model.soft.emplace();
  const auto make = [&] {
    return Augmenter(context, ImageView(clip.poster.picture()), &ring, options);
  };
  Augmenter augmenter = make();
  const double start_ms = elapsed_ms([&] {
    augmenter = make();
    context.synchronize();
  });

  Bytes drawn(clip.frames[0].size());
  const MutableImageView out(drawn.data(), clip.size.x, clip.size.y, 3, Device::cpu());
  std::vector<double> times;
  std::vector<double> errors;
  std::vector<double> degrees;
  for (int k = 0; k < clip_frames; ++k) {
    Sighting seen;
    times.push_back(
        elapsed_ms([&] { seen = augmenter.update(context, clip.frame(k), k / 30.0, out); }));
    check(seen.found && drawn != clip.frames[k], "the target was lost, or nothing was drawn");
    errors.push_back(mean_distance(seen.corners, clip.poster.corners(waving_pose(k))));
    degrees.push_back(degrees_between(seen.pose.matrix(), waving_pose(k)));
  }
  times.erase(times.begin());

  // Using frames that are already on the device separates the cost of tracking and drawing from
  // that of the copies.
  Image<std::uint8_t> resident(context, clip.size.x, clip.size.y, 3);
  std::vector<double> tracking;
  std::vector<double> drawing;
  for (int k = clip_frames - 1; k >= 0; --k) {
    copy_image(context, clip.frame(k), resident);
    Sighting seen;
    tracking.push_back(elapsed_ms([&] { seen = augmenter.track(context, resident); }));
    drawing.push_back(elapsed_ms([&] {
      augmenter.draw(context, resident, seen, (2 * clip_frames - k) / 30.0, resident);
      context.synchronize();
    }));
  }
  const double search_ms = median_ms(context, [&] {
    check(!augmenter.update(context, clip.frame(clip_frames), 9, out).found,
          "a target was invented");
  });
  print_row(
      fmt::format("{}x{} | {} | {} | {} | {:.0f} | {:.2f} | {:.2f} | {:.2f} | {:.2f} | {:.1f} | "
                  "{:.3f} | {:.3f}",
                  clip.size.x, clip.size.y, ring.triangles.size(), name, context.device().name(),
                  start_ms, median(times), std::ranges::max(times), median(tracking),
                  median(drawing), search_ms, median(errors), median(degrees)));
}

}  // namespace

void run_ar(Setup& setup) {
  print_table(
      "AR, from an RGB frame in host memory to another",
      "Frame | Triangles | Case | Device | Set-up, ms | A frame, ms | The slowest | Of which "
      "tracking | drawing | With no target, ms | Corner error, px | Rotation error, degrees");
  for (const Work& work : {Work{{640, 480}, 36}, Work{{1920, 1080}, 159}}) {
    const Clip sharp(setup.cpu, work.size, false);
    const Clip blurred(setup.cpu, work.size, true);
    for (Context* context : setup.contexts()) {
      run_clip(*context, sharp, work.tube_segments, false, "rigid");
      run_clip(*context, blurred, work.tube_segments, false, "blurred");
      if (context->device().is_cuda() || work.size.x < 1000)
        run_clip(*context, sharp, work.tube_segments, true, "soft");
    }
  }
}

}  // namespace trilume::bench
