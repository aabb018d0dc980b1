#include "vision/features/descriptors.h"

#include <algorithm>
#include <bit>
#include <random>

#include "support/device_test.h"
#include "support/scenery.h"

namespace trilume::vision {
namespace {

class BinaryDescriptors : public DeviceTest {};

TEST_P(BinaryDescriptors, MatchingAgreesWithBruteForce) {
  std::mt19937_64 random(1);
  std::vector<Descriptor> known(1300);
  std::vector<Descriptor> queries(20);
  for (auto* list : {&known, &queries}) {
    for (Descriptor& each : *list) each = {{random(), random(), random(), random()}};
  }
  std::vector<Keypoint> keypoints(queries.size());
  keypoints.back().position.x = NAN;
  const std::vector<NearestDescriptor> nearest =
      match_descriptors(context(), upload(keypoints), upload(queries), upload(known));
  for (std::size_t i = 0; i + 1 < queries.size(); ++i) {
    const auto distance = [&](const Descriptor& other) {
      std::uint32_t sum = 0;
      for (int k = 0; k < 4; ++k) sum += std::popcount(queries[i].words[k] ^ other.words[k]);
      return sum;
    };
    const auto best = std::ranges::min_element(known, {}, distance);
    EXPECT_EQ(nearest[i].index, best - known.begin());
    EXPECT_EQ(nearest[i].distance, distance(*best));
  }
  EXPECT_GT(nearest.back().distance, Descriptor::bits);
}

TEST_P(BinaryDescriptors, CornersAreMatchedThroughARotation) {
  constexpr int side = 100;
  const Motion motion{.radians = 2, .centre = {50, 50}};
  const Scenery scenery(200);
  const Buffer<Pattern> pattern = make_pattern(context());
  const auto describe = [&](const Motion& view) {
    FeaturePyramid features(context(), {side, side}, 300);
    const GrayFrame frame = scenery.frame(side, side, view);
    const Buffer<std::uint8_t> pixels = upload(frame.pixels);
    features.describe(context(), pattern, {pixels.data(), side, side, 1, context().device()});
    return features;
  };
  const FeaturePyramid first = describe({});
  const FeaturePyramid second = describe(motion);
  ASSERT_EQ(first.levels.size(), 1);
  const std::vector<Keypoint> before = download(first.keypoints);
  const std::vector<Keypoint> after = download(second.keypoints);
  const std::vector<NearestDescriptor> nearest =
      match_descriptors(context(), first.keypoints, first.descriptors, second.descriptors);
  int right = 0;
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (nearest[i].distance > 72) continue;
    const Keypoint& found = after[nearest[i].index];
    if (length(widened(found.position) - motion.apply(widened(before[i].position))) > 2) continue;
    const Vec2f direction = before[i].direction;
    const double angle =
        std::atan2(cross(direction, found.direction), dot(direction, found.direction));
    right += std::fabs(angle - motion.radians) < 0.3 ? 1 : 0;
  }
  EXPECT_GE(right, 15);
}

TRILUME_ON_EACH_DEVICE(BinaryDescriptors);

}  // namespace
}  // namespace trilume::vision
