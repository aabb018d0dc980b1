#include <algorithm>
#include <numbers>

#include "trilume/mesh/check.h"
#include "trilume/spatial/raycast.h"

#include "core/math/random.h"
#include "softbody/surface/surface.h"
#include "support/device_test.h"

namespace trilume::softbody {
namespace {

constexpr float lattice_spacing = 0.01f;

/// Lengths in these tests are in spacings.
struct PointLattice {
  std::vector<Vec3f> positions;
  std::vector<float> volumes;
  std::vector<std::int32_t> pieces;

  void add(Vec3f position, float volume = 1) {
    positions.push_back(position * lattice_spacing);
    volumes.push_back(volume * lattice_spacing * lattice_spacing * lattice_spacing);
  }
};

Vec3f noise(Index item) {
  Random random(5, 0, item);
  return Vec3f{random.uniform_float(), random.uniform_float(), random.uniform_float()} * 2 -
         Vec3f{1, 1, 1};
}

Vec3f cell_center(Vec3i size, int i) {
  return cast<float>(Vec3i{i % size.x, i / size.x % size.y, i / size.x / size.y}) +
         Vec3f{0.5f, 0.5f, 0.5f};
}

/// It fills the box from `corner` to `corner + size`.
PointLattice box(Vec3i size, Vec3f corner = {}, float jitter = 0) {
  PointLattice points;
  for (int i = 0; i < size.x * size.y * size.z; ++i)
    points.add(corner + cell_center(size, i) + noise(i) * jitter);
  return points;
}

/// About zero, with a point at the centroid of what each cell holds of it.
PointLattice ball(int radius) {
  PointLattice points;
  const Vec3i size = Vec3i{2, 2, 2} * radius;
  for (int i = 0; i < size.x * size.y * size.z; ++i) {
    const Vec3f corner =
        cell_center(size, i) - Vec3f{1, 1, 1} * (static_cast<float>(radius) + 0.5f);
    Vec3f sum{};
    float count = 0;
    for (int k = 0; k < 64; ++k) {
      const Vec3f sample = corner + cell_center({4, 4, 4}, k) / 4;
      if (length(sample) >= static_cast<float>(radius)) continue;
      sum += sample;
      ++count;
    }
    if (count > 0) points.add(sum / count, count / 64);
  }
  return points;
}

struct HostSurface {
  std::vector<Vec3f> positions;
  std::vector<Vec3f> normals;
  std::vector<Vec3i> triangles;

  double volume(Vec3d about = {}) const {
    const auto corner = [&](int i) { return cast<double>(positions[i]) - about; };
    double sum = 0;
    for (const auto [a, b, c] : triangles) sum += dot(corner(a), cross(corner(b), corner(c))) / 6;
    return sum;
  }

  /// Whether one triangle runs each way along each edge.
  bool is_watertight() const {
    std::vector<std::pair<int, int>> forward;
    std::vector<std::pair<int, int>> backward;
    for (const Vec3i triangle : triangles) {
      for (int k = 0; k < 3; ++k) {
        forward.emplace_back(triangle[k], triangle[(k + 1) % 3]);
        backward.emplace_back(triangle[(k + 1) % 3], triangle[k]);
      }
    }
    std::ranges::sort(forward);
    std::ranges::sort(backward);
    return forward == backward && std::ranges::adjacent_find(forward) == forward.end();
  }

  /// By Euler's formula, when none has a handle.
  Index shells() const { return (std::ssize(positions) - std::ssize(triangles) / 2) / 2; }
};

class PointSurface : public DeviceTest {
 protected:
  Mesh make(Mesh (*surface)(Context&, const MaterialPoints&), const PointLattice& points) {
    Mesh mesh = surface(context(), {upload(points.positions), upload(points.volumes),
                                    upload(points.pieces), lattice_spacing});
    validate(context(), mesh);
    return mesh;
  }

  HostSurface on_host(const Mesh& mesh) {
    HostSurface surface{download(mesh.positions), download(mesh.normals), download(mesh.triangles)};
    for (Vec3f& position : surface.positions) position = position / lattice_spacing;
    return surface;
  }

  HostSurface rebuilt(const PointLattice& points) {
    HostSurface surface = on_host(make(rebuilt_surface, points));
    EXPECT_TRUE(surface.is_watertight());
    return surface;
  }

  /// How far from `center` rays in all directions first meet the mesh.
  std::vector<float> distances_from(Vec3f center, Mesh mesh) {
    std::vector<Vec3f> directions(5000);
    for (int i = 0; i < std::ssize(directions); ++i)
      directions[i] = normalized(noise(i)) * lattice_spacing;
    const std::vector<Vec3f> origins(directions.size(), center * lattice_spacing);
    const Scene scene(context(), std::move(mesh));
    return download(raycast(context(), scene, Rays{upload(origins), upload(directions)}).t);
  }
};

TEST_P(PointSurface, ABallIsRoundAndHasItsVolume) {
  const Mesh mesh = make(rebuilt_surface, ball(7));
  EXPECT_EQ(check(context(), mesh), MeshCheck{});
  EXPECT_EQ(download(mesh.normal_triangles), download(mesh.triangles));
  const HostSurface surface = on_host(mesh);
  EXPECT_EQ(surface.shells(), 1);
  EXPECT_NEAR(surface.volume() / (4 * std::numbers::pi / 3 * 343), 1, 0.03);
  for (std::size_t i = 0; i < surface.positions.size(); ++i) {
    ASSERT_NEAR(length(surface.positions[i]), 7, 0.1);
    ASSERT_GT(dot(surface.normals[i], normalized(surface.positions[i])), std::cos(0.03));
  }
}

TEST_P(PointSurface, ASolidBoxHasFlatFacesAndCrispEdges) {
  for (const Vec3f corner : {Vec3f{}, Vec3f{-3.3f, 0.15f, -20.9f}}) {
    PointLattice points = box({12, 12, 12}, corner);
    points.pieces.resize(points.positions.size());
    const HostSurface surface = rebuilt(points);
    EXPECT_NEAR(surface.volume() / 1728, 1, 0.03);
    float to_corner = INFINITY;
    for (const Vec3f position : surface.positions) {
      const Vec3f p = absolute(position - corner - Vec3f{6, 6, 6});
      to_corner = std::min(to_corner, length(p - Vec3f{6, 6, 6}));
      ASSERT_LT(max_component(p), 6.1);
      const bool is_amid_a_face = (p.x > 4) + (p.y > 4) + (p.z > 4) == 1;
      ASSERT_GT(max_component(p), is_amid_a_face ? 5.96 : 5.4);
    }
    EXPECT_LT(to_corner, 0.9);
  }
}

TEST_P(PointSurface, IrregularPointsGiveASmoothPuddle) {
  const HostSurface surface = rebuilt(box({24, 24, 3}, {}, 0.3f));
  EXPECT_NEAR(surface.volume() / 1728, 1, 0.03);
  double squared_tilts = 0;
  int count = 0;
  for (std::size_t i = 0; i < surface.positions.size(); ++i) {
    const Vec3f p = surface.positions[i];
    if (max_component(absolute(p - Vec3f{12, 12, 11})) > 9) continue;
    ASSERT_NEAR(p.z, 3, 0.25);
    squared_tilts += 1 - surface.normals[i].z * surface.normals[i].z;
    ++count;
  }
  EXPECT_LT(std::sqrt(squared_tilts / count), 0.05);
}

TEST_P(PointSurface, DropsThreadsAndSheetsKeepTheirSize) {
  for (int i = 0; i < 40; ++i) {
    PointLattice drop;
    const float volume = std::array{0.25f, 0.5f, 1.0f, 2.0f}[i % 4];
    const Vec3f center = noise(i) * 9;
    drop.add(center, volume);
    const HostSurface surface = rebuilt(drop);
    EXPECT_EQ(surface.shells(), 1);
    EXPECT_GT(surface.volume(cast<double>(center)), 0);
    const double radius = std::cbrt(std::max(volume, 0.4f) * 3 / (4 * std::numbers::pi));
    for (const Vec3f p : surface.positions) ASSERT_NEAR(length(p - center), radius, 0.1) << i;
  }
  EXPECT_NEAR(rebuilt(box({30, 1, 1}, {0.1f, 0.2f, 0.3f})).volume() / 30, 1, 0.25);
  EXPECT_NEAR(rebuilt(box({16, 16, 1}, {0.1f, 0.2f, 0.3f})).volume() / 256, 1, 0.15);
}

TEST_P(PointSurface, ACrowdedSheetIsFlat) {
  PointLattice points = box({20, 20, 1});
  for (Vec3f& position : points.positions) position = position * Vec3f{0.8f, 0.8f, 1};
  for (const Vec3f p : rebuilt(points).positions) {
    if (std::max(std::abs(p.x - 8), std::abs(p.y - 8)) > 5) continue;
    ASSERT_NEAR(std::abs(p.z - 0.5f), 0.5f / 0.64f, 0.1);
  }
}

TEST_P(PointSurface, DropsMayFlyKilometresAway) {
  PointLattice points = box({4, 4, 4});
  points.add({4e5f, -3e5f, 2e5f});
  points.add({-4e5f, 7, -5e5f});
  points.add({1e30f, 0, 0});
  const HostSurface surface = rebuilt(points);
  EXPECT_EQ(surface.shells(), 3);
  const auto is_on_first_drop = [](Vec3f p) { return length(p - Vec3f{4e5f, -3e5f, 2e5f}) < 1; };
  EXPECT_TRUE(std::ranges::any_of(surface.positions, is_on_first_drop));
}

TEST_P(PointSurface, PiecesThatTouchHaveACrackBetweenThem) {
  PointLattice points = box({12, 6, 6});
  EXPECT_EQ(rebuilt(points).shells(), 1);
  for (const Vec3f p : points.positions)
    points.pieces.push_back(p.x < 6 * lattice_spacing ? 70 : -3);
  const HostSurface surface = rebuilt(points);
  EXPECT_EQ(surface.shells(), 2);
  // Shells that crossed would have edges through the middle plane.
  for (const auto [a, b, c] : surface.triangles) {
    const bool is_left = surface.positions[a].x < 6;
    ASSERT_TRUE((surface.positions[b].x < 6) == is_left && (surface.positions[c].x < 6) == is_left);
  }
  float gap = INFINITY;
  for (const Vec3f p : surface.positions) gap = std::min(gap, 2 * std::abs(p.x - 6));
  EXPECT_LT(gap, 0.3);
}

TEST_P(PointSurface, AnyHeapOfPointsIsWatertightAndAsOnTheCpu) {
  PointLattice points;
  for (int i = 0; i < 1500; ++i) {
    points.add(noise(i) * (i < 300 ? 1.5f : 8.0f), 1.1f + 0.85f * noise(-i).x);
    points.pieces.push_back(i % 7 == 0 ? i % 3 : 0);
  }
  Context cpu(Device::cpu());
  const Mesh expected =
      rebuilt_surface(cpu, {host_view(points.positions), host_view(points.volumes),
                            host_view(points.pieces), lattice_spacing});
  const Mesh mesh = make(rebuilt_surface, points);
  EXPECT_TRUE(on_host(mesh).is_watertight());
  EXPECT_TRUE(download(mesh.positions) == to_host(cpu, expected.positions));
  EXPECT_TRUE(download(mesh.triangles) == to_host(cpu, expected.triangles));
}

TEST_P(PointSurface, SurfelsCoverTheOutsideAlone) {
  for (const float distance : distances_from({}, make(surfel_surface, ball(6))))
    ASSERT_NEAR(distance, 6, 0.1);

  for (const float distance :
       distances_from({5, 5, 5}, make(surfel_surface, box({10, 10, 10}, {}, 0.2f))))
    ASSERT_TRUE(distance > 4.5f && distance < 9) << distance;
  for (const float distance :
       distances_from({0.5f, 0.5f, 0.5f}, make(surfel_surface, box({1, 1, 1}))))
    ASSERT_TRUE(distance > 0.5f && distance < 0.9f) << distance;
}

TEST_P(PointSurface, BadPointsAreNamed) {
  EXPECT_TRUE(make(rebuilt_surface, {}).triangles.empty());
  EXPECT_TRUE(make(surfel_surface, {}).triangles.empty());
  PointLattice points = box({3, 1, 1});
  const auto rebuild = [&] { make(rebuilt_surface, points); };
  points.volumes[2] = 0;
  EXPECT_THAT(rebuild, throws<ArgumentError>("rebuilt_surface: row 2 of volumes must be positive"));
  points.positions[1].y = NAN;
  EXPECT_THAT(rebuild, throws<ArgumentError>("row 1 of positions is not finite"));
  points.pieces = {1};
  EXPECT_THAT(rebuild, throws<ArgumentError>("pieces has 1 rows, but positions has 3"));
}

TRILUME_ON_EACH_DEVICE(PointSurface);

}  // namespace
}  // namespace trilume::softbody
