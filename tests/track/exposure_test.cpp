// Frames that are not of bytes, whose faint texture must outlast whatever else they show.

#include <algorithm>
#include <functional>
#include <random>

#include "trilume/track/tracker.h"

#include "support/device_test.h"
#include "support/scenery.h"

namespace trilume {
namespace {

/// Gives the value of the pixel (x, y) in frame k, from the one that it would have had.
using Lighting = std::function<double(int k, int x, int y, double value)>;

template <class T>
struct WideFrame {
  static constexpr int width = 240;
  static constexpr int height = 180;
  std::vector<T> values;

  /// The scenery spans 255 steps from 7000 up, and moves by (0.7, 0.4) in each frame.
  WideFrame(const Scenery& scenery, int k, const Lighting& lighting) {
    GrayFrame gray = scenery.frame(width, height, {{0.7 * k, 0.4 * k}});
    for (int i = 0; i < width * height; ++i) {
      const double value = lighting(k, i % width, i / width, 7000 + gray.pixels[i]);
      values.push_back(static_cast<T>(sizeof(T) == 2 ? std::min(value, 65535.0) : value / 65535));
    }
  }
  operator ImageView() const { return {values.data(), width, height, 1, Device::cpu()}; }
};

double with_lamp(int x, int y, double value) { return x < 30 && y < 30 ? 60000 : value; }

double with_glow(int x, int y, double value) {
  return value + 50000 * std::exp(-(x * x + y * y) / 300.0);
}

class WideFrames : public DeviceTest {
 protected:
  /// The fraction of the plain first frame's corners, away from the top left, that are followed
  /// through `frames` frames to within 0.3 pixels.
  template <class T = std::uint16_t>
  double survivors(const Lighting& lighting, int frames = 6) {
    const WideFrame<T> plain(scenery, 0, [](int, int, int, double value) { return value; });
    std::vector<Vec2f> points =
        download(select_corners(context(), plain, {.features = 80}).positions);
    std::erase_if(points, [](Vec2f p) { return p.x < 100 || p.x > 210 || p.y < 20 || p.y > 160; });
    EXPECT_GT(points.size(), 15);
    Tracker tracker(context(), {.corners = {.features = 0}, .points = points});
    Tracks tracks;
    for (int k = 0; k < frames; ++k)
      tracks = tracker.update(context(), WideFrame<T>(scenery, k, lighting));
    const std::vector<Vec2f> ends = download(tracks.positions);
    const std::vector<std::int64_t> ids = download(tracks.ids);
    double good = 0;
    for (std::size_t i = 0; i < ids.size(); ++i) {
      const Vec2f start = points[ids[i]];
      const double miss = std::hypot(ends[i].x - start.x - 0.7 * (frames - 1),
                                     ends[i].y - start.y - 0.4 * (frames - 1));
      good += miss < 0.3 ? 1 : 0;
    }
    return good / static_cast<double>(points.size());
  }

  Scenery scenery;
};
TRILUME_ON_EACH_DEVICE(WideFrames);

TEST_P(WideFrames, TracksOutlastOneOddFrameWhereverItComes) {
  using Change = std::function<double(int, int, double)>;
  const std::pair<const char*, Change> changes[] = {
      {"lamp", with_lamp},
      {"glow", with_glow},
      {"flash", [](int, int, double value) { return 8 * value; }},
      {"offset", [](int, int, double value) { return value + 30000; }},
      {"dim", [](int, int, double value) { return value / 5; }},
      {"flash and glow", [](int x, int y, double value) { return with_glow(x, y, 4 * value); }},
      {"shadow", [](int x, int y, double value) { return x < 30 && y < 30 ? 0 : value; }},
      {"hot pixel", [](int x, int y, double value) { return x == 9 && y == 9 ? 65535 : value; }}};
  for (const auto& [name, change] : changes) {
    for (const int odd : {0, 1, 3}) {
      const Lighting lighting = [&](int k, int x, int y, double value) {
        return k == odd ? change(x, y, value) : value;
      };
      EXPECT_GT(odd == 1 ? survivors<float>(lighting) : survivors(lighting), 0.9)
          << name << " in frame " << odd;
    }
  }
}

TEST_P(WideFrames, TracksOutlastADriftOfExposureAndALampThatStaysOn) {
  EXPECT_GT(survivors([](int k, int, int, double value) { return value * std::pow(1.1, k); }, 20),
            0.9);
  EXPECT_GT(survivors([](int, int x, int y, double value) { return with_lamp(x, y, value); }, 12),
            0.9);
}

TEST_P(WideFrames, ABlankFrameLeavesNoTrace) {
  for (const double blank : {0, 65535}) {
    Tracker tracker(context(), {.corners = {.features = 60}});
    for (int k = 0; k < 5; ++k) {
      const WideFrame<std::uint16_t> frame(
          scenery, k, [&](int, int, int, double value) { return k % 3 == 0 ? blank : value; });
      EXPECT_EQ(tracker.update(context(), frame).size(), k % 3 == 0 ? 0 : 60) << k;
    }
  }
}

TEST_P(WideFrames, ASpotThatAppearsInNoiseIsAtOnceAllThatIsTracked) {
  std::mt19937 random(1);
  const Lighting spot = [&](int k, int x, int y, double /*value*/) {
    const double distance = std::hypot(x - 100, y - 90);
    return static_cast<double>(500 + random() % 30) +
           (k == 0 ? 0 : 20000 * std::exp(-distance * distance / 60));
  };
  Tracker tracker(context());
  tracker.update(context(), WideFrame<std::uint16_t>(scenery, 0, spot));
  const Tracks tracks = tracker.update(context(), WideFrame<std::uint16_t>(scenery, 1, spot));
  EXPECT_GT(tracks.size(), 0);
  for (const Vec2f at : download(tracks.positions))
    EXPECT_LT(std::hypot(at.x - 100, at.y - 90), 30);
}

TEST_P(WideFrames, ABrightThingThatStaysIsTracked) {
  const Lighting warm = [](int k, int x, int, double value) {
    return k >= 2 && x < 80 ? 20000 + 150 * (value - 7000) : value;
  };
  Tracker tracker(context(), {.corners = {.features = 400}});
  Tracks tracks;
  for (int k = 0; k < 13; ++k)
    tracks = tracker.update(context(), WideFrame<std::uint16_t>(scenery, k, warm));
  EXPECT_GT(std::ranges::count_if(download(tracks.positions), [](Vec2f p) { return p.x < 70; }),
            30);
}

TEST_P(WideFrames, TheColoursOfTransparentPixelsHaveNoCorners) {
  const GrayFrame gray = scenery.frame(120, 90);
  std::vector<std::uint8_t> values;
  for (std::size_t i = 0; i < gray.pixels.size(); ++i)
    values.insert(values.end(),
                  {gray.pixels[i], static_cast<std::uint8_t>(i % 120 < 60 ? 255 : 0)});
  ImageView frame(values.data(), 120, 90, 2, Device::cpu());
  frame.has_alpha = true;
  Tracker tracker(context());
  const std::vector<Vec2f> corners = download(tracker.update(context(), frame).positions);
  EXPECT_GT(corners.size(), 10);
  for (const Vec2f corner : corners) EXPECT_LT(corner.x, 63);
}

}  // namespace
}  // namespace trilume
