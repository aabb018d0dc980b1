#include "trilume/mesh/check.h"

#include <algorithm>
#include <array>
#include <map>
#include <random>
#include <set>

#include "support/device_test.h"
#include "support/shapes.h"

namespace trilume {

static void PrintTo(const MeshCheck& c, std::ostream* out) {
  *out << c.open_edges << " open, " << c.flipped_edges << " flipped, " << c.non_manifold_edges
       << " non-manifold, " << c.duplicate_faces << " duplicate, " << c.degenerate_faces
       << " degenerate";
}

namespace {

class Check : public DeviceTest {
 protected:
  MeshCheck check_of(const Shape& shape) { return check(context(), shape.on(context())); }
};

/// A reference for `check`. It needs small whole coordinates, whose areas are exact.
MeshCheck check_with_maps(const Shape& shape) {
  using Point = std::array<float, 3>;
  std::map<std::pair<Point, Point>, std::array<int, 2>> edges;
  std::map<std::pair<Point, Point>, std::set<Point>> far_corners;
  std::set<std::set<Point>> faces;
  MeshCheck found;
  for (const Vec3i t : shape.triangles) {
    const std::array p{shape.positions[t.x], shape.positions[t.y], shape.positions[t.z]};
    const auto point = [&](int c) { return Point{p[c % 3].x, p[c % 3].y, p[c % 3].z}; };
    found.degenerate_faces += cross(p[1] - p[0], p[2] - p[0]) == Vec3f{} ? 1 : 0;
    const std::set<Point> corners{point(0), point(1), point(2)};
    if (corners.size() < 3) continue;
    found.duplicate_faces += faces.insert(corners).second ? 0 : 1;
    for (int c = 0; c < 3; ++c) {
      const Point from = point(c);
      const Point to = point(c + 1);
      ++edges[std::minmax(from, to)][from < to ? 0 : 1];
      far_corners[std::minmax(from, to)].insert(point(c + 2));
    }
  }
  for (const auto& [edge, uses] : edges) {
    const int count = uses[0] + uses[1];
    const bool open = count % 2 == 1 || far_corners[edge].size() == 1;
    found.open_edges += open ? 1 : 0;
    found.flipped_edges += !open && uses[0] != uses[1] ? 1 : 0;
    found.non_manifold_edges += count > 2 ? 1 : 0;
  }
  return found;
}

TEST_P(Check, CleanAndEmptyMeshesHaveNoFaults) {
  EXPECT_EQ(check_of({}), MeshCheck{});
  EXPECT_EQ(check_of(cube()), MeshCheck{});
  EXPECT_EQ(check_of(sphere(200)), MeshCheck{});
}

TEST_P(Check, EachFaultOfACube) {
  Shape open = cube();
  open.triangles.pop_back();
  EXPECT_EQ(check_of(open), MeshCheck{.open_edges = 3});
  Shape flipped = cube();
  std::swap(flipped.triangles[5].x, flipped.triangles[5].y);
  EXPECT_EQ(check_of(flipped), MeshCheck{.flipped_edges = 3});
  Shape doubled = cube();
  for (const Vec3i t : cube().triangles) doubled.triangles.push_back({t.y, t.x, t.z});
  EXPECT_EQ(check_of(doubled), (MeshCheck{.non_manifold_edges = 18, .duplicate_faces = 12}));
  Shape pinched = cube();
  pinched.triangles.insert(pinched.triangles.end(), 2, {0, 1, 1});
  EXPECT_EQ(check_of(pinched), MeshCheck{.degenerate_faces = 2});
}

TEST_P(Check, RandomFacesOnALatticeAgreeWithMaps) {
  std::mt19937 random(1);
  for (const int side : {2, 3, 6, 12}) {
    const auto coordinate = [&] {
      return static_cast<float>(random() % side) * (random() % 2 == 0 ? 1.0f : -1.0f);
    };
    const auto corner = [&] { return static_cast<int>(random() % 300); };
    Shape shape;
    for (int i = 0; i < 300; ++i)
      shape.positions.push_back({coordinate(), coordinate(), coordinate()});
    for (int i = 0; i < 20000; ++i) shape.triangles.push_back({corner(), corner(), corner()});
    EXPECT_EQ(check_of(shape), check_with_maps(shape));
  }
}

TEST_P(Check, NoAreaIsDecidedExactly) {
  const auto is_degenerate = [&](Vec3f a, Vec3f b, Vec3f c) {
    return check_of({{a, b, c}, {{0, 1, 2}}}).degenerate_faces == 1;
  };
  const Vec3f along{3, 5, 7};
  EXPECT_TRUE(is_degenerate(along * 0x1p-70f, along * 0x1p3f, along * 0x1p60f));
  EXPECT_FALSE(is_degenerate({0x1p-70f, 0, 0}, along, along * 2.0f));
  EXPECT_FALSE(is_degenerate({}, {0x1p-120f, 0, 0}, {0, 0x1p-120f, 0}));
}

TEST_P(Check, AMillionTrianglesInOnePlaceOrRoundOneVertex) {
  constexpr int count = 1000000;
  const Shape pile{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, std::vector<Vec3i>(count, {0, 1, 2})};
  EXPECT_EQ(check_of(pile),
            (MeshCheck{.open_edges = 3, .non_manifold_edges = 3, .duplicate_faces = count - 1}));
  Shape fan{{{0, 1, 0}}, {}};
  for (int i = 0; i <= count; ++i) fan.positions.push_back({static_cast<float>(i), 0, 0});
  for (int i = 1; i <= count; ++i) fan.triangles.push_back({0, i, i + 1});
  EXPECT_EQ(check_of(fan), MeshCheck{.open_edges = count + 2});
}

TEST_P(Check, ABadIndexIsRefused) {
  Shape shape = cube();
  shape.triangles[4].y = 8;
  EXPECT_THAT([&] { check_of(shape); }, throws<ArgumentError>("check: row 4 of triangles"));
}

TRILUME_ON_EACH_DEVICE(Check);

}  // namespace
}  // namespace trilume
