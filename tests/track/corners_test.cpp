#include "trilume/track/corners.h"

#include <algorithm>

#include "support/device_test.h"
#include "support/scenery.h"

namespace trilume {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class CornerSelection : public DeviceTest {
 protected:
  std::vector<Vec2f> select(const ImageView& frame, const CornerOptions& options = {},
                            const ImageView& mask = {}) {
    return download(select_corners(context(), frame, options, mask).positions);
  }

  static double score_at(GrayFrame& frame, int x, int y, int block) {
    double a = 0, b = 0, c = 0;
    for (int v = y - block / 2; v <= y + block / 2; ++v) {
      for (int u = x - block / 2; u <= x + block / 2; ++u) {
        double dx = 0, dy = 0;
        for (const int k : {-1, 0, 0, 1}) {
          dx += (frame.at(u + 1, v + k) - frame.at(u - 1, v + k)) / 8.0;
          dy += (frame.at(u + k, v + 1) - frame.at(u + k, v - 1)) / 8.0;
        }
        a += dx * dx;
        b += dx * dy;
        c += dy * dy;
      }
    }
    return (a + c - std::hypot(a - c, 2 * b)) / (2 * block * block);
  }

  /// In float64, one corner after another.
  static std::vector<Vec2f> by_definition(GrayFrame frame, const CornerOptions& options,
                                          GrayFrame mask) {
    const int inset = options.block_size / 2 + 2;
    std::vector<std::pair<double, Vec2f>> peaks;
    double best = 0;
    for (int y = inset; y < frame.height - inset; ++y) {
      for (int x = inset; x < frame.width - inset; ++x) {
        if (!mask.pixels.empty() && mask.at(x, y) == 0) continue;
        const double own = score_at(frame, x, y, options.block_size);
        best = std::max(best, own);
        bool is_peak = true;
        for (int k = 0; k < 9 && is_peak; ++k) {
          const double other = score_at(frame, x + k % 3 - 1, y + k / 3 - 1, options.block_size);
          is_peak = k < 4 ? own > other : own >= other;
        }
        if (is_peak) peaks.emplace_back(own, Vec2f{static_cast<float>(x), static_cast<float>(y)});
      }
    }
    std::ranges::stable_sort(peaks, std::greater(), [](const auto& peak) { return peak.first; });
    std::vector<Vec2f> taken;
    for (const auto& peak : peaks) {
      const auto is_near = [&](Vec2f other) {
        return std::hypot(other.x - peak.second.x, other.y - peak.second.y) < options.min_distance;
      };
      if (peak.first >= std::max(options.quality * best, 0.1) &&
          std::ssize(taken) < options.features && std::ranges::none_of(taken, is_near))
        taken.push_back(peak.second);
    }
    return taken;
  }

  static GrayFrame checkerboard(int width, int height, int side) {
    GrayFrame board{width, height};
    for (int i = 0; i < width * height; ++i)
      board.pixels.push_back((i % width / side + i / width / side) % 2 == 0 ? 20 : 220);
    return board;
  }

  Scenery scenery{256};
};
TRILUME_ON_EACH_DEVICE(CornerSelection);

TEST_P(CornerSelection, TakesWhatTheDefinitionTakes) {
  const GrayFrame frame = scenery.frame(301, 203, {}, {.noise = 2});
  for (const CornerOptions& options : {CornerOptions{},
                                       {.features = 30},
                                       {.quality = 0.2, .min_distance = 0},
                                       {.min_distance = 25.5},
                                       {.features = 300, .min_distance = 3, .block_size = 5},
                                       {.block_size = 7},
                                       {.min_distance = 1e9}}) {
    const std::vector<Vec2f> truth = by_definition(frame, options, {});
    EXPECT_FALSE(truth.empty());
    EXPECT_EQ(select(frame, options), truth);
  }
  GrayFrame copy = frame;
  const SelectedCorners best = select_corners(context(), frame, {.features = 1});
  const Vec2f at = download(best.positions)[0];
  EXPECT_NEAR(download(best.scores)[0],
              score_at(copy, static_cast<int>(at.x), static_cast<int>(at.y), 3), 1e-3);
}

TEST_P(CornerSelection, JudgesByTheBestInsideTheMask) {
  GrayFrame frame = scenery.frame(200, 100);
  GrayFrame mask{200, 100, std::vector<std::uint8_t>(20'000)};
  for (int i = 0; i < 20'000; ++i) {
    if (i % 200 >= 90) frame.pixels[i] /= 8;
    mask.pixels[i] = i % 200 >= 100 ? 1 : 0;
  }
  const std::vector<Vec2f> truth = by_definition(frame, {.quality = 0.1}, mask);
  EXPECT_GT(truth.size(), 20);
  EXPECT_EQ(select(frame, {.quality = 0.1}, mask), truth);
}

TEST_P(CornerSelection, BreaksTiesByPlace) {
  const GrayFrame board = checkerboard(400, 300, 5);
  for (const int features : {100, 10'000})
    EXPECT_EQ(select(board, {.features = features}),
              by_definition(board, {.features = features}, {}));
}

TEST_P(CornerSelection, FindsNoneWhereThereAreNone) {
  GrayFrame frame{64, 64, std::vector<std::uint8_t>(4096, 90)};
  EXPECT_THAT(select(frame), IsEmpty());
  std::fill_n(frame.pixels.begin(), 64 * 30, 250);
  EXPECT_THAT(select(frame), IsEmpty());
  for (const Vec2i size : {Vec2i{1, 1}, {1, 40}, {40, 6}})
    EXPECT_THAT(select(scenery.frame(size.x, size.y)), IsEmpty());
  EXPECT_THAT(select(scenery.frame(40, 40), {.features = 0}), IsEmpty());
}

TEST_P(CornerSelection, TakesEveryKindOfFrame) {
  const GrayFrame board = checkerboard(20, 14, 10);
  const auto as = [&]<class T>(int channels, T dark, T light) {
    std::vector<T> values;
    for (const std::uint8_t pixel : board.pixels)
      values.insert(values.end(), channels, pixel < 100 ? dark : light);
    const Buffer<T> buffer = upload(values);
    return select({buffer.data(), 20, 14, channels, buffer.device()});
  };
  EXPECT_THAT(as(3, std::uint8_t{5}, std::uint8_t{99}), ElementsAre(Vec2f{9, 9}));
  EXPECT_THAT(as(1, std::uint16_t{3}, std::uint16_t{200}), ElementsAre(Vec2f{9, 9}));
  EXPECT_THAT(as(4, 0.001f, 0.002f), ElementsAre(Vec2f{9, 9}));
  EXPECT_THAT(as(2, -900.0f, -100.0f), ElementsAre(Vec2f{9, 9}));
}

TEST_P(CornerSelection, RefusesBadOptions) {
  const GrayFrame frame = scenery.frame(20, 20);
  EXPECT_THAT([&] { select(frame, {.quality = 2}); },
              throws<ArgumentError>("quality must be from 0 to 1"));
  EXPECT_THAT([&] { select(frame, {.block_size = 4}); },
              throws<ArgumentError>("block_size must be 3, 5 or 7"));
  EXPECT_THAT([&] { select(frame, {}, scenery.frame(20, 21)); },
              throws<ArgumentError>("the mask is 20x21, but the frame is 20x20"));
}

}  // namespace
}  // namespace trilume
