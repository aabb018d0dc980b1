#include "trilume/track/tracker.h"

#include <algorithm>
#include <map>

#include "trilume/track/files.h"

#include "support/device_test.h"
#include "support/scenery.h"

namespace trilume {
namespace {

using enum TrackStatus;
using testing::ElementsAre;

double distance(Vec2<double> a, Vec2f b) { return std::hypot(a.x - b.x, a.y - b.y); }

double quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  return values.at(static_cast<std::size_t>(share * static_cast<double>(values.size() - 1)));
}

class Tracking : public DeviceTest {
 protected:
  static constexpr int width = 320;
  static constexpr int height = 240;

  GrayFrame frame(const Motion& motion = {}, const Exposure& exposure = {}) const {
    return scenery.frame(width, height, motion, exposure);
  }

  /// Of the points that stay in view; infinite for one that is lost.
  std::vector<double> errors(const Motion& motion, const Exposure& exposure,
                             const FlowOptions& options = {}) {
    const GrayFrame first = frame();
    const Buffer<Vec2f> corners = select_corners(context(), first).positions;
    const TrackedPoints result =
        track_points(context(), first, frame(motion, exposure), corners, options);
    const std::vector<Vec2f> starts = download(corners);
    const std::vector<Vec2f> ends = download(result.positions);
    const std::vector<TrackStatus> status = download(result.status);
    std::vector<double> found;
    for (std::size_t i = 0; i < starts.size(); ++i) {
      const Vec2<double> truth = motion.apply({starts[i].x, starts[i].y});
      if (truth.x >= 0 && truth.y >= 0 && truth.x <= width - 1 && truth.y <= height - 1)
        found.push_back(status[i] == tracked ? distance(truth, ends[i]) : INFINITY);
    }
    EXPECT_GT(found.size(), 200);
    return found;
  }

  /// It sways, turns and zooms.
  static Motion sway(int k) {
    return {{25 * std::sin(k / 9.0), 15 * std::sin(k / 7.0)},
            0.25 * std::sin(k / 40.0),
            1 + 0.15 * std::sin(k / 31.0),
            {160, 120}};
  }

  Scenery scenery;
};
TRILUME_ON_EACH_DEVICE(Tracking);

TEST_P(Tracking, FollowsAShiftToTheEdgesWithEveryWindow) {
  EXPECT_LT(quantile(errors({{3.3, -2.6}}, {}), 0.995), 0.15);
  EXPECT_LT(quantile(errors({{3.3, -2.6}}, {}), 0.5), 0.02);
  for (const int window : {9, 15, 23, 25, 31})
    EXPECT_LT(quantile(errors({{-1.4, 2.2}}, {}, {.window = window}), 0.95), 1.5 / window)
        << window;
}

TEST_P(Tracking, FollowsFarThroughThePyramid) {
  EXPECT_LT(quantile(errors({{19.5, 12.25}}, {}), 0.9), 0.1);
  EXPECT_EQ(quantile(errors({{19.5, 12.25}}, {}, {.levels = 1}), 0.5), INFINITY);
}

TEST_P(Tracking, IsNotMisledByExposureOrNoise) {
  EXPECT_LT(quantile(errors({{3.3, -2.6}}, {.gain = 0.6, .bias = 50, .noise = 2}), 0.98), 0.25);
}

TEST_P(Tracking, SaysWhyAPointIsLost) {
  GrayFrame first = frame();
  GrayFrame second = frame({{6, 0}});
  for (int y = 0; y < 100; ++y) {
    std::fill_n(&first.at(0, y), 100, 77);
    std::fill_n(&second.at(0, y), 100, 77);
  }
  const Buffer<Vec2f> points = upload<Vec2f>({{200, 150}, {317, 150}, {-3, 9}, {NAN, 9}, {40, 40}});
  const TrackedPoints result = track_points(context(), first, second, points);
  EXPECT_THAT(download(result.status),
              ElementsAre(tracked, left_image, left_image, left_image, too_little_texture));
  EXPECT_LT(download(result.backward_errors)[0], 0.02);

  const Buffer<Vec2f> corners = select_corners(context(), first).positions;
  const auto count = [&](TrackStatus status, const FlowOptions& options) {
    return std::ranges::count(
        download(track_points(context(), first, frame({{0, 0}, 2}), corners, options).status),
        status);
  };
  EXPECT_GT(count(failed_backward_check, {}), corners.size() / 2);
  EXPECT_EQ(count(failed_backward_check, {.max_backward_error = INFINITY}), 0);
}

TEST_P(Tracking, StartsFromGuesses) {
  const TrackedPoints result =
      track_points(context(), frame(), frame({{90, -60}}), upload<Vec2f>({{100, 150}}),
                   {.levels = 1}, upload<Vec2f>({{191, 89}}));
  EXPECT_THAT(download(result.status), ElementsAre(tracked));
  EXPECT_LT(distance({190, 90}, download(result.positions)[0]), 0.02);
}

TEST_P(Tracking, DoesNotDriftIn200Frames) {
  for (const bool appearance_check : {true, false}) {
    Tracker tracker(context(),
                    {.corners = {.features = 150}, .appearance_check = appearance_check});
    std::map<std::int64_t, Vec2<double>> origins;
    std::vector<double> drifts;
    for (int k = 0; k <= 200; ++k) {
      const Tracks tracks =
          tracker.update(context(), frame(sway(k), {1 + 0.1 * std::sin(k / 5.0), 0, 2, 1U + k}));
      const std::vector<std::int64_t> ids = download(tracks.ids);
      const std::vector<Vec2f> positions = download(tracks.positions);
      for (std::size_t i = 0; i < ids.size(); ++i) {
        origins.try_emplace(ids[i], sway(k).undo({positions[i].x, positions[i].y}));
        if (k == 200 && ids[i] < 150)
          drifts.push_back(distance(sway(k).apply(origins[ids[i]]), positions[i]));
      }
    }
    EXPECT_GT(drifts.size(), 60);
    EXPECT_EQ(quantile(drifts, 1) < 0.3, appearance_check) << quantile(drifts, 1);
    RecordProperty(appearance_check ? "most_drift" : "most_drift_unchecked",
                   std::to_string(quantile(drifts, 1)));
  }
}

TEST_P(Tracking, KeepsItsCountUpWithNewIdsAndAllocatesNothing) {
  Tracker tracker(context(), {.corners = {.features = 200}});
  std::map<std::int64_t, Vec2f> live;
  std::int64_t next_id = 0;
  std::size_t bytes = 0;
  for (int k = 0; k < 30; ++k) {
    const Tracks tracks = tracker.update(context(), frame({{7.0 * k, 0}}));
    if (k == 0) {
      bytes = context().memory_usage().current_bytes;
      context().reset_peak_memory();
    }
    ASSERT_EQ(tracks.size(), 200);
    EXPECT_EQ(tracks.frame, k);
    const std::vector<std::int64_t> ids = download(tracks.ids);
    const std::vector<Vec2f> positions = download(tracks.positions);
    const std::vector<Vec2f> previous = download(tracks.previous);
    const std::vector<std::int32_t> ages = download(tracks.ages);
    const std::vector<Vec2f> lost_at = download(tracks.lost_positions);
    std::size_t lost = 0;
    for (const std::int64_t id : download(tracks.lost_ids)) {
      EXPECT_EQ(live.at(id), lost_at[lost]);
      EXPECT_GT(lost_at[lost++].x, width - 10);
      live.erase(id);
    }
    for (std::size_t i = 0; i < ids.size(); ++i) {
      EXPECT_EQ(ages[i] == 0, !live.contains(ids[i]));
      EXPECT_EQ(previous[i], ages[i] == 0 ? positions[i] : live[ids[i]]);
      live[ids[i]] = positions[i];
      if (ages[i] > 0) continue;
      EXPECT_EQ(ids[i], next_id++);
      for (std::size_t j = 0; j < i; ++j)
        ASSERT_GE(distance({positions[i].x, positions[i].y}, positions[j]), 7 - 1e-5);
    }
    EXPECT_EQ(live.size(), 200);
    EXPECT_TRUE(std::ranges::is_sorted(ids));
  }
  EXPECT_GT(next_id, 300);
  EXPECT_EQ(context().memory_usage().peak_bytes, bytes);
}

TEST_P(Tracking, LosesWhatSlowlyBecomesSomethingElse) {
  Tracker tracker(
      context(), {.corners = {.features = 0}, .points = {{100, 100}, {200, 120}, {150.5, 180.25}}});
  const GrayFrame first = frame();
  const GrayFrame other = frame({{0, 0}, 2});
  std::vector<TrackStatus> reasons;
  for (int k = 0; k <= 100; ++k) {
    GrayFrame mixed = first;
    for (std::size_t i = 0; i < mixed.pixels.size(); ++i)
      mixed.pixels[i] = (first.pixels[i] * (100 - k) + other.pixels[i] * k) / 100;
    const Tracks tracks = tracker.update(context(), mixed);
    if (k == 5) {
      EXPECT_THAT(download(tracks.ids), ElementsAre(0, 1, 2));
    }
    std::ranges::copy(download(tracks.lost_reasons), std::back_inserter(reasons));
  }
  EXPECT_THAT(reasons, ElementsAre(changed_appearance, changed_appearance, changed_appearance));
}

TEST_P(Tracking, KeepsTracksThroughALongZoom) {
  const auto motion = [](int k) { return Motion{{0, 0}, 0.02 * k, std::pow(1.02, k), {160, 120}}; };
  std::vector<Vec2f> points =
      download(select_corners(context(), frame(), {.quality = 0.1}).positions);
  std::erase_if(points, [](Vec2f point) { return distance({160, 120}, point) > 38; });
  Tracker tracker(context(), {.corners = {.features = 0}, .points = points});
  Tracks tracks;
  for (int k = 0; k <= 55; ++k) tracks = tracker.update(context(), frame(motion(k)));
  ASSERT_GT(points.size(), 5);
  ASSERT_EQ(tracks.size(), points.size());
  for (std::size_t i = 0; i < points.size(); ++i)
    EXPECT_LT(distance(motion(55).apply({points[i].x, points[i].y}), download(tracks.positions)[i]),
              0.6);
}

TEST_P(Tracking, GoesOnAfterBlankFramesAndRefusedOnes) {
  const GrayFrame blank{width, height, std::vector<std::uint8_t>(std::size_t{width} * height, 128)};
  Tracker tracker(context(), {.corners = {.features = 50}});
  EXPECT_EQ(tracker.update(context(), blank).size(), 0);
  EXPECT_EQ(tracker.update(context(), frame()).size(), 50);
  EXPECT_THAT([&] { tracker.update(context(), scenery.frame(30, 20)); },
              throws<ArgumentError>("the frame is 30x20, but the first is 320x240"));
  EXPECT_EQ(tracker.update(context(), frame()).lost_ids.size(), 0);
  const Tracks none = tracker.update(context(), blank);
  EXPECT_EQ(none.size(), 0);
  EXPECT_EQ(none.lost_ids.size(), 50);

  GrayFrame mask = blank;
  std::fill_n(mask.pixels.begin(), width * 200, 0);
  tracker.set_mask(context(), mask);
  const Tracks low = tracker.update(context(), frame());
  EXPECT_EQ(download(low.ids).front(), 50);
  for (const Vec2f point : download(low.positions)) EXPECT_GE(point.y, 200);

  EXPECT_THAT([&] { Tracker(context(), {.flow = {.window = 20}}); },
              throws<ArgumentError>("window must be odd"));
  EXPECT_THAT([&] { Tracker(context(), {.points = {{1, 1}, {400, 2}}}).update(context(), blank); },
              throws<ArgumentError>("point 1, at 400,2, is outside"));
  for (const Vec2i size : {Vec2i{1, 1}, {2, 50}, {50, 9}}) {
    Tracker tiny(context(), {.points = {{0, 0}}});
    tiny.update(context(), scenery.frame(size.x, size.y));
    EXPECT_EQ(tiny.update(context(), scenery.frame(size.x, size.y)).frame, 1);
  }
}

TEST_P(Tracking, TakesACallersOwnFramesToTables) {
  struct Pan final : FrameSource {
    const VideoInfo& info() const override { return video; }
    std::optional<VideoFrame> read(Context& on) override {
      if (next == 3) return std::nullopt;
      on.synchronize();
      pixels = Scenery().frame(width, height, {{2.0 * next, 0}}, {});
      const VideoFrame made{next, 0.25 * next, pixels, pixels};
      ++next;
      return made;
    }
    VideoInfo video;
    GrayFrame pixels;
    int next = 0;
  } pan;
  Tracker tracker(context(), {.corners = {.features = 0}, .points = {{100, 80}, {318.5F, 80}}});
  TrackTables tables;
  EXPECT_EQ(track_video(context(), pan, tracker, {}, {}, &tables).frames, 3);
  EXPECT_THAT(tables.live.frames, ElementsAre(0, 0, 1, 2));
  EXPECT_THAT(tables.live.ids, ElementsAre(0, 1, 0, 0));
  EXPECT_THAT(tables.times, ElementsAre(0, 0, 0.25, 0.5));
  EXPECT_LT(distance({104, 80}, tables.live.positions.at(3)), 0.1);
  EXPECT_THAT(tables.lost.ids, ElementsAre(1));
}

TEST_P(Tracking, GivesTheSameBitsOnBothDevices) {
  Context cpu({.threads = 1});
  for (const int window : {21, 31}) {
    const TrackerOptions options{.corners = {.features = 2500, .min_distance = 3},
                                 .flow = {.window = window}};
    Tracker here(context(), options);
    Tracker there(cpu, options);
    for (int k = 0; k < 6; ++k) {
      const GrayFrame next = frame(sway(2 * k), {.noise = 4, .seed = 1U + k});
      const Tracks own = here.update(context(), next);
      const Tracks other = there.update(cpu, next);
      ASSERT_EQ(download(own.ids), to_host(cpu, other.ids));
      ASSERT_EQ(download(own.positions), to_host(cpu, other.positions));
    }
  }
}

}  // namespace
}  // namespace trilume
