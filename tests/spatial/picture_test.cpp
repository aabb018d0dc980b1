// The rays of a picture are traced together, as packets or beams. That must change no bit of any
// answer.

#include <random>

#include "spatial/queries.h"
#include "support/device_test.h"

namespace trilume {
namespace {

/// The picture is deliberately not a whole number of tiles.
constexpr int picture_width = 45;

/// Makes rays through a square of the given side round `center`, across the line of sight from
/// `eye`.
RayList view_of(Vec3f center, Vec3f eye, float side, bool parallel) {
  const Vec3f forward = center - eye;
  const Vec3f right = normalized(cross(forward, Vec3f{0, 1, 0}));
  const Vec3f down = normalized(cross(forward, right));
  const auto offset = [&](int pixel) {
    return side * (static_cast<float>(pixel) / picture_width - 0.5f);
  };
  RayList rays;
  for (int i = 0; i < picture_width * picture_width; ++i) {
    const Vec3f aside = right * offset(i % picture_width) + down * offset(i / picture_width);
    rays.add(parallel ? eye + aside : eye, parallel ? forward : forward + aside);
  }
  return rays;
}

class PictureRays : public DeviceTest {
 protected:
  /// Expects the same hits as when the rays are cast singly, and returns how many rays hit.
  Index expect_as_singly(const Scene& scene, const RayList& list, const Rays& options = {}) {
    const DeviceRays on_device(context(), list);
    const Rays singly = on_device.view(options);
    Rays together = singly;
    together.image_width = picture_width;
    const HitList hits = HitList::of(context(), raycast(context(), scene, singly));
    EXPECT_TRUE(HitList::of(context(), raycast(context(), scene, together)) == hits);
    EXPECT_EQ(download(raycast_any(context(), scene, together)),
              download(raycast_any(context(), scene, singly)));
    EXPECT_EQ(download(raycast_count(context(), scene, together)),
              download(raycast_count(context(), scene, singly)));
    return std::ranges::count_if(hits.triangle, [](int triangle) { return triangle >= 0; });
  }
};

TEST_P(PictureRays, AgreeAtEveryZoomFromEverySide) {
  const std::array scenes{make_scene(context(), sphere(60)),
                          make_scene(context(), diagonal_rod(100, 0.3f)),
                          make_scene(context(), random_triangles(3000, 0.9f, 5)),
                          make_scene(context(), sphere(6), scattered_instances(300))};
  for (const Scene& scene : scenes) {
    Index hits = 0;
    for (const Vec3f eye : {Vec3f{2, 3, 4}, {-3, -1, 2}, {0, 0, -5}, {0.2f, -0.1f, -0.3f}}) {
      for (const float side : {4.0f, 0.3f, 1e-4f}) {
        for (const bool parallel : {false, true}) {
          SCOPED_TRACE(testing::Message() << eye.x << ' ' << side << ' ' << parallel);
          hits += expect_as_singly(scene, view_of({}, eye, side, parallel));
        }
      }
    }
    EXPECT_GT(hits, 10'000);
  }
}

// A narrow beam meets more wide boxes here than its stack has room for.
TEST_P(PictureRays, AgreeInADenseHeap) {
  const Scene scene = make_scene(context(), random_triangles(on_gpu() ? 100'000 : 10'000, 0.9f, 5));
  for (const float side : {0.3f, 1e-4f})
    EXPECT_EQ(expect_as_singly(scene, view_of({}, {2, 3, 4}, side, false)),
              picture_width * picture_width);
}

TEST_P(PictureRays, AgreeAtAnyScale) {
  for (const float scale : {0x1p-100f, 0x1p-30f, 0x1p+30f}) {
    Shape shape = sphere(40);
    for (Vec3f& position : shape.positions) position = position * scale;
    const Scene scene = make_scene(context(), shape);
    for (const bool parallel : {false, true}) {
      RayList rays = view_of({}, {2, 3, 4}, 1, parallel);
      for (Vec3f& origin : rays.origins) origin = origin * scale;
      EXPECT_EQ(expect_as_singly(scene, rays), picture_width * picture_width) << scale;
    }
  }
}

TEST_P(PictureRays, AgreeWithinRoundingOfAVertex) {
  const Shape shape = sphere(30);
  const Scene scene = make_scene(context(), shape);
  for (std::size_t k = 40; k < shape.positions.size(); k += 97) {
    const Vec3f vertex = shape.positions[k];
    for (const bool parallel : {false, true}) {
      EXPECT_EQ(expect_as_singly(scene, view_of(vertex, {0.1f, 0.2f, 0}, 2e-6f, parallel)),
                picture_width * picture_width);
      EXPECT_EQ(expect_as_singly(scene, view_of(vertex, vertex * 1000.0f, 2e-3f, parallel)),
                picture_width * picture_width);
    }
  }
}

TEST_P(PictureRays, AgreeWhenEachHasItsOwnLengthStartAndLimitsAndSomeAreBroken) {
  const Scene scene = make_scene(context(), random_triangles(3000, 0.3f, 7));
  RayList rays = view_of({}, {2, 3, 4}, 0.5f, false);
  const Buffer<std::int32_t> first_hit = upload(cast_rays(context(), scene, rays).triangle);
  std::mt19937 random(1);
  std::uniform_real_distribution<float> share;
  std::vector<Vec2f> intervals;
  for (std::size_t i = 0; i < rays.origins.size(); ++i) {
    const float length = std::exp2(static_cast<float>(random() % 41) - 20) * (1 + share(random));
    if (i % 5 == 0) rays.origins[i] = rays.origins[i] + rays.directions[i] * share(random);
    rays.directions[i] = rays.directions[i] * (i % 16 == 0 ? NAN : length);
    intervals.push_back({share(random) / length, (0.8f + share(random)) / length});
  }
  const Buffer<Vec2f> own = upload(intervals);
  EXPECT_GT(expect_as_singly(scene, rays, {.intervals = own, .skip_triangles = first_hit}), 500);
}

TRILUME_ON_EACH_DEVICE(PictureRays);

}  // namespace
}  // namespace trilume
