#include "mesh/triangulate/triangulate.h"

#include <algorithm>
#include <numbers>
#include <random>
#include <set>

#include "mesh/triangulate/flat_polygon.h"
#include "support/device_test.h"
#include "support/shapes.h"

namespace trilume {
namespace {

using Outline = std::vector<Vec2f>;

double twice_area(Vec2f a, Vec2f b, Vec2f c) {
  return (double{b.x} - a.x) * (double{c.y} - a.y) - (double{b.y} - a.y) * (double{c.x} - a.x);
}

Outline star(int corners, std::uint32_t seed) {
  std::mt19937 random(seed);
  Outline outline;
  for (int k = 0; k < corners; ++k) {
    const double angle = 2 * std::numbers::pi * k / corners;
    const double radius = std::uniform_real_distribution(0.2, 1.0)(random);
    outline.push_back({float(radius * std::cos(angle)), float(radius * std::sin(angle))});
  }
  return outline;
}

class Triangulate : public DeviceTest {
 protected:
  /// The triangles of one polygon in the plane that `axis` is normal to.
  std::vector<Vec3i> triangles_of(const Outline& outline, int axis = 2, float mirror = 1) {
    Shape shape;
    for (const Vec2f p : outline) {
      Vec3f point{};
      point.set((axis + 1) % 3, mirror * p.x);
      point.set((axis + 2) % 3, p.y);
      shape.positions.push_back(point);
    }
    for (int k = 1; k + 1 < std::ssize(outline); ++k) shape.triangles.push_back({0, k, k + 1});
    Mesh mesh = shape.on(context());
    mesh.normal_triangles = upload(shape.triangles);
    triangulate(context(), mesh, upload<Polygon>({{0, std::uint32_t(outline.size())}}));
    EXPECT_TRUE(download(mesh.normal_triangles) == download(mesh.triangles));
    return download(mesh.triangles);
  }

  /// Triangles cover a polygon exactly when none faces backward and their edges cancel to leave
  /// its outline.
  void expect_cover(const Outline& outline, int axis = 2, float mirror = 1) {
    expect_cover(outline, triangles_of(outline, axis, mirror));
    // Only large polygons reach the sweep by themselves.
    std::vector<Vec3f> points;
    for (const Vec2f p : outline)
      points.push_back(axis == 0 ? Vec3f{p.y, mirror * p.x, 0} : Vec3f{mirror * p.x, p.y, 0});
    std::vector<Vec3i> swept(outline.size() - 2);
    sweep_polygon(points, swept);
    expect_cover(outline, swept);
  }

  static void expect_cover(const Outline& outline, const std::vector<Vec3i>& triangles) {
    const int count = static_cast<int>(outline.size());
    std::set<std::pair<int, int>> open;
    const auto add = [&](int a, int b) {
      if (open.erase({b, a}) == 0) open.insert({a, b});
    };
    int backward = 0;
    for (const Vec3i t : triangles) {
      backward += twice_area(outline[t.x], outline[t.y], outline[t.z]) < 0;
      for (int c = 0; c < 3; ++c) add(t[c], t[(c + 1) % 3]);
    }
    for (int k = 0; k < count; ++k) add((k + 1) % count, k);
    EXPECT_EQ(backward, 0);
    EXPECT_EQ(open.size(), 0U);
  }

  void expect_cover_from_every_start(Outline outline) {
    for (int start = 0; start < std::ssize(outline); ++start) {
      SCOPED_TRACE(start);
      expect_cover(outline, start % 3, start % 2 == 0 ? 1 : -1);
      std::ranges::rotate(outline, outline.begin() + 1);
    }
  }
};

TEST_P(Triangulate, AConvexQuadKeepsItsFan) {
  EXPECT_THAT(triangles_of({{0, 0}, {9, 0}, {10, 1}, {0, 1}}),
              testing::ElementsAre(Vec3i{0, 1, 2}, Vec3i{0, 2, 3}));
}

TEST_P(Triangulate, ConcaveShapesInEveryPlane) {
  expect_cover_from_every_start({{-1, 0}, {0, 5}, {1, 0}, {0, 8}});
  expect_cover_from_every_start({{0, 0}, {3, 0}, {3, 3}, {2, 3}, {2, 1}, {1, 1}, {1, 3}, {0, 3}});
  for (int corners = 5; corners < 60; ++corners) expect_cover(star(corners, corners));
}

TEST_P(Triangulate, ASlitToAHole) {
  expect_cover_from_every_start(
      {{0, 0}, {4, 0}, {4, 4}, {0, 4}, {0, 0}, {1, 1}, {1, 3}, {3, 3}, {3, 1}, {1, 1}});
}

TEST_P(Triangulate, RepeatedPointsAndSpikes) {
  expect_cover_from_every_start({{0, 0}, {1, 0}, {1, 1}, {1, 1}});
  expect_cover_from_every_start({{0, 0},
                                 {3, 0},
                                 {5, 0},
                                 {3, 0},
                                 {3, 3},
                                 {2, 3},
                                 {2, 1},
                                 {2, 1},
                                 {1, 1},
                                 {1, 1},
                                 {1, 1},
                                 {1, 3},
                                 {0, 3}});
}

TEST_P(Triangulate, PointsAlongStraightEdgesGiveNoEmptyTriangle) {
  const Outline outline{{0, 0}, {1, 0}, {2, 0}, {2, 1}, {2, 2}, {1, 2}, {0, 2}, {0, 1}};
  for (const Vec3i t : triangles_of(outline)) {
    EXPECT_GT(twice_area(outline[t.x], outline[t.y], outline[t.z]), 0);
  }
}

TEST_P(Triangulate, CombsOnAGrid) {
  std::mt19937 random(5);
  for (int trial = 0; trial < 40; ++trial) {
    Outline outline;
    for (const float side : {-1.0f, 1.0f}) {
      for (int k = 0; k < 12; ++k) {
        const float x = static_cast<float>(side < 0 ? k : 12 - k);
        const float y = side * static_cast<float>(1 + random() % 3);
        outline.insert(outline.end(), {{x, y}, {x - side, y}});
      }
    }
    expect_cover(outline);
  }
}

TEST_P(Triangulate, RowsOfHolesOnSlits) {
  for (const float slant : {0.0f, 1.0f, -3.0f}) {
    Outline outline{{0, 0}};
    for (int hole = 0; hole < 200; ++hole) {
      const auto x = static_cast<float>(4 * hole + 1);
      const auto y = static_cast<float>(1 + hole % 3);
      outline.insert(outline.end(),
                     {{x, 0}, {x, y}, {x, y + 1}, {x + 2, y + 1}, {x + 2, y}, {x, y}, {x, 0}});
    }
    outline.insert(outline.end(), {{801, 0}, {801, 5}, {0, 5}});
    for (Vec2f& p : outline) p = {p.x + slant * p.y, p.y - slant * p.x};
    expect_cover(outline);
  }
}

TEST_P(Triangulate, HugePolygons) {
  expect_cover(star(30000, 1));
  Outline spiral;
  for (const int side : {1, -1}) {
    for (int k = 0; k < 15000; ++k) {
      const double angle = 0.01 * (side > 0 ? k : 14999 - k);
      const double radius = 10 + angle + side;
      spiral.push_back({float(radius * std::cos(angle)), float(radius * std::sin(angle))});
    }
  }
  expect_cover(spiral);
}

TEST_P(Triangulate, APolygonThatCrossesItselfStillUsesEveryCorner) {
  Outline outline = star(3000, 2);
  std::ranges::shuffle(outline, std::mt19937(3));
  std::set<int> used;
  for (const Vec3i t : triangles_of(outline)) used.insert({t.x, t.y, t.z});
  EXPECT_EQ(used.size(), outline.size());
}

TRILUME_ON_EACH_DEVICE(Triangulate);

}  // namespace
}  // namespace trilume
