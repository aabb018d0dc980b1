#include "trilume/spatial/distance.h"

#include "core/parallel/parallel.h"
#include "spatial/queries.h"
#include "spatial/scene_state.h"
#include "spatial/sign_kernels.h"
#include "support/device_test.h"

namespace trilume {
namespace {

using testing::ElementsAre;

Vec3i flipped(Vec3i t) { return {t.x, t.z, t.y}; }

/// Returns the points whose coordinates are multiples of `step`, up to `reach` steps each way.
std::vector<Vec3f> lattice(int reach, float step) {
  const int side = 2 * reach + 1;
  std::vector<Vec3f> points(side * side * side);
  for (int n = 0; n < std::ssize(points); ++n) {
    points[n] =
        cast<float>(Vec3i{n % side - reach, n / side % side - reach, n / side / side - reach}) *
        step;
  }
  return points;
}

class Sign : public DeviceTest {
 protected:
  std::vector<std::uint8_t> inside(const Scene& scene, const std::vector<Vec3f>& points,
                                   SignRule rule = SignRule::automatic) {
    return download(contains(context(), scene, upload(points), rule));
  }

  /// Compares each sign rule with brute force, at every point that is not on the surface.
  void expect_brute_force(const Shape& shape, const std::vector<Vec3f>& points,
                          const std::vector<Instance>& instances = {{}},
                          const std::vector<SignRule>& rules = {
                              SignRule::crossings, SignRule::winding, SignRule::visibility,
                              SignRule::shells}) {
    const Scene scene = make_scene(context(), shape, instances);
    std::vector<Vec3f> clear;
    std::vector<std::uint8_t> expected;
    for (const Vec3f point : points) {
      if (brute_closest(shape, instances, cast<double>(point)).distance < 1e-6) continue;
      clear.push_back(point);
      expected.push_back(std::fabs(brute_winding(shape, instances, cast<double>(point))) > 0.5 ? 1
                                                                                               : 0);
    }
    EXPECT_THAT(expected, testing::IsSupersetOf({0, 1}));
    for (const SignRule rule : rules)
      EXPECT_EQ(inside(scene, clear, rule), expected) << static_cast<int>(rule);
  }

  /// Checks the default rule, and a named `rule` that suits the shape.
  void expect_centre_inside(const Shape& shape, SignRule rule) {
    const Scene scene = make_scene(context(), shape);
    EXPECT_EQ(choose_sign_rule(context(), scene),
              rule == SignRule::crossings ? rule : SignRule::shells);
    for (const SignRule sign : {rule, SignRule::automatic}) {
      const Distances found = distance(context(), scene, upload<Vec3f>({{0, 0, 0}, {-1.5f, 0, 0}}),
                                       {.is_signed = true, .sign = sign});
      EXPECT_THAT(download(found.distance), ElementsAre(testing::Lt(0), 0.5f));
    }
    EXPECT_THAT(warnings(), testing::IsEmpty());
  }
};

TEST_P(Sign, PointsInLineWithACubesEdgesAndDiagonals) {
  expect_brute_force(cube(), lattice(6, 0.25f));
  // With far corners in the scene, points outside the cube need a ray too.
  const std::vector<Instance> three{
      {}, {0, Matrix4::translation({9, 9, 9})}, {0, Matrix4::translation({-9, -9, -9})}};
  expect_brute_force(cube(), lattice(6, 0.5f), three);
}

TEST_P(Sign, PointsNearATetrahedronsSharpEdge) {
  const Shape wedge{{{-1, 0, 0}, {1, 0, 0}, {0, 2, -0.01f}, {0, 2, 0.01f}},
                    {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}}};
  std::vector<Vec3f> points = lattice(5, 1);
  for (Vec3f& p : points) p = p * Vec3f{0.21f, 1e-3f, 9e-6f};
  for (const Vec3f p : random_points(1000, 1)) points.push_back(p * Vec3f{1, 0.02f, 1e-4f});
  expect_brute_force(wedge, points);
}

TEST_P(Sign, PointsRoundARodOfSlivers) {
  expect_brute_force(diagonal_rod(100, 0.4f), random_points(500, 1));
}

TEST_P(Sign, PointsRoundTheAxisOfAVeryLongPipe) {
  for (const float radius : {1e-3f, 1e-4f}) {
    std::vector<Vec3f> points = random_points(300, 1);
    for (Vec3f& p : points)
      p = Vec3f{0.9f, 0.9f, 0.9f} * p.z + Vec3f{p.x, p.y, 0} * (1.5f * radius);
    expect_brute_force(diagonal_rod(8, radius), points, {{}},
                       {SignRule::crossings, SignRule::winding, SignRule::shells});
  }
}

TEST_P(Sign, AGridRoundASphere) { expect_brute_force(sphere(8), lattice(5, 0.25f)); }

TEST_P(Sign, OverlappingStretchedAndMirroredInstancesFormAUnion) {
  expect_brute_force(sphere(4), random_points(600, 0.7f), scattered_instances(30),
                     {SignRule::crossings, SignRule::winding, SignRule::shells});
}

TEST_P(Sign, ACubeWithOneFaceMissing) {
  Shape open = cube();
  open.triangles.resize(10);
  expect_centre_inside(open, SignRule::winding);
}

TEST_P(Sign, ACubeWithSomeFacesFlipped) {
  for (const int flips : {1, 2, 6, 11}) {
    Shape shape = cube();
    for (int k = 0; k < flips; ++k) shape.triangles[k] = flipped(shape.triangles[k]);
    expect_centre_inside(shape, SignRule::visibility);
  }
  Shape inside_out = cube();
  for (Vec3i& t : inside_out.triangles) t = flipped(t);
  expect_centre_inside(inside_out, SignRule::crossings);
}

TEST_P(Sign, ACubeWithEveryFaceDoubled) {
  for (const bool back_to_back : {false, true}) {
    Shape shape = cube();
    for (const Vec3i t : cube().triangles) shape.triangles.push_back(back_to_back ? flipped(t) : t);
    expect_centre_inside(shape, SignRule::visibility);
  }
}

TEST_P(Sign, TwoCubesThatOverlap) {
  Shape both = cube();
  for (const Vec3f p : cube().positions) both.positions.push_back(p + Vec3f{0.5f, 0.5f, 0.25f});
  for (const Vec3i t : cube().triangles) both.triangles.push_back(t + Vec3i{8, 8, 8});
  expect_centre_inside(both, SignRule::crossings);
  expect_brute_force(both, lattice(7, 0.25f));
}

TEST_P(Sign, ACavityIsOutsideExceptByVisibility) {
  Shape hollow = cube();
  for (const Vec3f p : cube().positions) hollow.positions.push_back(p * 0.5f);
  for (const Vec3i t : cube().triangles) hollow.triangles.push_back(flipped(t) + Vec3i{8, 8, 8});
  const Scene scene = make_scene(context(), hollow);
  const std::vector<Vec3f> points{{0, 0, 0}, {0.75f, 0, 0}};
  EXPECT_THAT(inside(scene, points), ElementsAre(0, 1));
  EXPECT_THAT(inside(scene, points, SignRule::winding), ElementsAre(0, 1));
  EXPECT_THAT(inside(scene, points, SignRule::visibility), ElementsAre(1, 1));
  EXPECT_THAT(warnings(), testing::IsEmpty());
}

TEST_P(Sign, ACubeWithOneFaceMissingAndOneTriangleFlipped) {
  Shape shape = cube();
  shape.triangles.resize(10);
  shape.triangles[0] = flipped(shape.triangles[0]);
  expect_centre_inside(shape, SignRule::shells);
}

TEST_P(Sign, NamingARuleSignsTheDistance) {
  const Distances found = distance(context(), make_scene(context(), cube()),
                                   upload<Vec3f>({{0, 0, 0.25f}}), {.sign = SignRule::winding});
  EXPECT_THAT(download(found.distance), ElementsAre(-0.75f));
}

TEST_P(Sign, InstancesFarApartKeepTheirSigns) {
  const Vec3d center{5e6 + 0.123, 4e7 + 0.456, 0.789};
  const Scene scene = make_scene(context(), cube(), {{}, {0, Matrix4::translation(center)}});
  std::vector<Vec3d> points;
  std::vector<std::uint8_t> expected;
  for (const Vec3f p : random_points(200)) {
    points.push_back(cast<double>(p) + (points.size() % 4 == 0 ? Vec3d{} : center));
    expected.push_back(max_component(absolute(p)) < 1 ? 1 : 0);
  }
  for (const SignRule rule :
       {SignRule::crossings, SignRule::winding, SignRule::visibility, SignRule::shells})
    EXPECT_EQ(download(contains(context(), scene, upload(points), rule)), expected);
  EXPECT_THAT(warnings(), testing::IsEmpty());
}

TEST_P(Sign, WindingNumbersOfOpenSurfacesMatchBruteForce) {
  Shape bowl = sphere(14);
  bowl.triangles.resize(bowl.triangles.size() * 2 / 3);
  const std::vector<Vec3f> host = random_points(150, 1.2f);
  const Buffer<Vec3f> points = upload(host);
  const std::vector<Instance> stretched{
      {0, Matrix4::rotation({30, 40, 50}) * Matrix4::scaling({-1, 0.5, 0.8})}};
  for (const std::vector<Instance>& instances :
       {{Instance{}}, stretched, scattered_instances(12)}) {
    const Scene scene = make_scene(context(), bowl, instances);
    Buffer<float> numbers(context(), points.size());
    for (const auto& accuracy : {Vec2f{2, 0.08f}, Vec2f{8, 0.003f}}) {
      with_scene_view(scene, [&]<class SceneView>(const SceneView& view) {
        for_each(context(), points.size(),
                 FindWindingNumbers<SceneView>{view, prepare_moments(context(), scene), accuracy.x,
                                               points, numbers});
      });
      const std::vector<float> found = download(numbers);
      for (std::size_t i = 0; i < host.size(); ++i)
        ASSERT_NEAR(found[i], brute_winding(bowl, instances, cast<double>(host[i])), accuracy.y)
            << i;
    }
  }
}

TRILUME_ON_EACH_DEVICE(Sign);

}  // namespace
}  // namespace trilume
