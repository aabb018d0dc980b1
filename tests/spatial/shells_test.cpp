// Tests the default signs of damaged and composite meshes against their solids in closed form.

#include <functional>
#include <random>

#include "trilume/spatial/distance.h"

#include "spatial/queries.h"
#include "support/device_test.h"

namespace trilume {
namespace {

using Solid = std::function<bool(Vec3f)>;

Vec3i turned_over(Vec3i t) { return {t.x, t.z, t.y}; }

Shape operator+(Shape a, const Shape& b) {
  const auto first = static_cast<std::int32_t>(a.positions.size());
  a.positions.insert(a.positions.end(), b.positions.begin(), b.positions.end());
  for (const Vec3i t : b.triangles) a.triangles.push_back(t + Vec3i{first, first, first});
  return a;
}

Shape inverted(Shape shape) {
  for (Vec3i& t : shape.triangles) t = turned_over(t);
  return shape;
}

Shape moved(Shape shape, Vec3f scale, Vec3f offset = {}) {
  for (Vec3f& p : shape.positions) p = p * scale + offset;
  return shape;
}

Shape block(const Box3f& box) { return moved(cube(), box.size() * 0.5f, box.center()); }
Box3f cube_of(float reach) { return {{-reach, -reach, -reach}, {reach, reach, reach}}; }
Shape ball(float radius, int rings = 12) { return moved(sphere(rings), {radius, radius, radius}); }
bool within(const Box3f& box, Vec3f point) { return merged(box, point) == box; }

/// Keeps the triangles that have a corner below a height.
Shape open_above(Shape shape, float z) {
  std::erase_if(shape.triangles, [&](Vec3i t) {
    return std::min({shape.positions[t.x].z, shape.positions[t.y].z, shape.positions[t.z].z}) >= z;
  });
  return shape;
}

Shape ground(float z, float reach = 5) {
  return {{{-reach, -reach, z}, {reach, -reach, z}, {reach, reach, z}, {-reach, reach, z}},
          {{0, 1, 2}, {0, 2, 3}}};
}

Shape flipped_at_random(Shape shape, std::uint32_t seed) {
  std::mt19937 random(seed);
  for (Vec3i& t : shape.triangles) t = random() % 2 == 0 ? t : turned_over(t);
  return shape;
}

/// Gives each triangle corners of its own, and moves each by up to `jitter` along each axis.
Shape soup(const Shape& shape, float jitter) {
  const std::vector<Vec3f> moves =
      random_points(3 * static_cast<int>(shape.triangles.size()), jitter);
  Shape result;
  for (const Vec3i t : shape.triangles) {
    const auto first = static_cast<std::int32_t>(result.positions.size());
    for (int k = 0; k < 3; ++k)
      result.positions.push_back(shape.positions[t[k]] + moves[first + k]);
    result.triangles.push_back({first, first + 1, first + 2});
  }
  return result;
}

/// Splits a triangle in four, which leaves a T-junction on each of its neighbours.
Shape split_triangle(Shape shape, int index) {
  const Vec3i t = shape.triangles[index];
  const auto m = static_cast<std::int32_t>(shape.positions.size());
  for (int k = 0; k < 3; ++k)
    shape.positions.push_back((shape.positions[t[k]] + shape.positions[t[(k + 1) % 3]]) * 0.5f);
  shape.triangles[index] = {m, m + 1, m + 2};
  shape.triangles.insert(shape.triangles.end(),
                         {{t.x, m, m + 2}, {t.y, m + 1, m}, {t.z, m + 2, m + 1}});
  return shape;
}

Shape hollow_cube() { return cube() + inverted(block(cube_of(0.5f))); }
bool in_cube(Vec3f p) { return within(cube_of(1), p); }
bool in_hollow_cube(Vec3f p) { return in_cube(p) && !within(cube_of(0.5f), p); }
bool in_nothing(Vec3f /*point*/) { return false; }

class ShellSigns : public DeviceTest {
 protected:
  /// Compares the default signs with `solid` at points that are `margin` from its surface, and for
  /// which `is_judged` holds.
  testing::AssertionResult gives(const Scene& scene, const Solid& solid, float margin = 0.01f,
                                 const Solid& is_judged = {}) {
    const std::vector<Vec3f> points = random_points(1500, 1.6f);
    const std::vector<std::uint8_t> found = download(contains(context(), scene, upload(points)));
    for (std::size_t i = 0; i < points.size(); ++i) {
      const Vec3f p = points[i];
      if ((found[i] != 0) == solid(p) || (is_judged && !is_judged(p))) continue;
      const auto agrees = [&](Vec3f corner) { return solid(p + corner * margin) == solid(p); };
      if (std::ranges::all_of(cube().positions, agrees))
        return testing::AssertionFailure() << "wrong at " << p.x << ", " << p.y << ", " << p.z;
    }
    if (!warnings().empty()) return testing::AssertionFailure() << warnings()[0];
    return testing::AssertionSuccess();
  }
  testing::AssertionResult gives(const Shape& shape, const Solid& solid, float margin = 0.01f,
                                 const Solid& is_judged = {}) {
    return gives(make_scene(context(), shape), solid, margin, is_judged);
  }

  Scene scene_of(const std::vector<Shape>& shapes) {
    std::vector<std::shared_ptr<const Mesh>> meshes;
    meshes.reserve(shapes.size());
    for (const Shape& shape : shapes) meshes.push_back(std::make_shared<Mesh>(shape.on(context())));
    return {context(), meshes};
  }
};

TEST_P(ShellSigns, CleanMeshesNeedOnlyCrossings) {
  const auto rule_for = [&](const Shape& shape) {
    const SignRule rule = choose_sign_rule(context(), make_scene(context(), shape));
    EXPECT_EQ(choose_sign_rule(context(), shape.on(context())), rule);
    return rule;
  };
  EXPECT_EQ(rule_for({}), SignRule::crossings);
  EXPECT_EQ(rule_for(sphere(40)), SignRule::crossings);
  EXPECT_EQ(rule_for(soup(cube(), 0)), SignRule::crossings);
  EXPECT_EQ(rule_for(inverted(cube())), SignRule::crossings);
  EXPECT_EQ(rule_for(cube() + ball(1.2f) + block({{1, 1, -1}, {3, 3, 1}})), SignRule::crossings);
  EXPECT_EQ(rule_for(cube() + inverted(ball(1.2f))), SignRule::shells);
}

TEST_P(ShellSigns, OneBadTriangleChangesNoFarSign) {
  const Shape good = hollow_cube();
  for (int k = 0; k < std::ssize(good.triangles); ++k) {
    const Vec3i t = good.triangles[k];
    std::vector<Shape> damaged(5, good);
    damaged[0].triangles[k] = turned_over(t);
    damaged[1].triangles.push_back(t);
    damaged[2].triangles.insert(damaged[2].triangles.begin(), turned_over(t));
    damaged[3].positions.push_back({0.3f, 1.5f, -0.2f});
    damaged[3].triangles.push_back({t.x, t.y, 16});
    damaged[4] = split_triangle(good, k);
    for (const Shape& shape : damaged) ASSERT_TRUE(gives(shape, in_hollow_cube)) << k;
    Shape holed = good;
    holed.triangles.erase(holed.triangles.begin() + k);
    ASSERT_TRUE(gives(holed, in_hollow_cube)) << k;
    ASSERT_TRUE(gives(inverted(holed), in_hollow_cube)) << k;
  }
}

TEST_P(ShellSigns, OneWrongCornerChangesNoFarSign) {
  const Shape good = hollow_cube();
  const std::vector<Vec3f> points{{0.01f, 0.02f, 0.03f}, {0.7f, 0.72f, 0.1f}, {1.5f, 0, 0}};
  for (int k = 0; k < std::ssize(good.triangles); ++k) {
    // The corner goes to each other vertex in turn, and then to a distant one.
    for (int vertex = 0; vertex <= 16; ++vertex) {
      Shape shape = good;
      shape.positions.push_back({5, 3, 1});
      shape.triangles[k].x = vertex;
      EXPECT_THAT(download(contains(context(), make_scene(context(), shape), upload(points))),
                  testing::ElementsAre(0, 1, 0))
          << k << " " << vertex;
    }
  }

  const Shape round = ball(1.4f) + inverted(ball(0.8f));
  const auto in_round = [](Vec3f p) { return length(p) < 1.4f && length(p) > 0.8f; };
  for (int k = 30; k < std::ssize(round.triangles); k += 97) {
    Shape shape = round;
    shape.positions.push_back(shape.positions[shape.triangles[k].y] * -3.0f);
    shape.triangles[k].y = static_cast<std::int32_t>(round.positions.size());
    EXPECT_TRUE(gives(shape, in_round, 0.04f)) << k;
  }
}

TEST_P(ShellSigns, AShiftedCopyIsNoCavity) {
  for (const float shift : {1e-6f, 1e-5f, 1e-4f, 1e-3f}) {
    const auto shifted = [&](const Shape& shape) { return moved(shape, {1, 1, 1}, {shift, 0, 0}); };
    EXPECT_TRUE(gives(cube() + inverted(shifted(cube())), in_cube)) << shift;
    EXPECT_TRUE(gives(hollow_cube() + shifted(hollow_cube()), in_hollow_cube)) << shift;
    EXPECT_TRUE(gives(cube() + inverted(block(cube_of(1 - shift))), in_nothing, 0.01f, [](Vec3f p) {
      return within(cube_of(0.99f), p);
    })) << shift;
  }
}

TEST_P(ShellSigns, AScanWithNoBaseIsSolidWhicheverWayItFaces) {
  const Shape scan = open_above(ball(1.5f, 24), 0.8f);
  const auto in_ball = [](Vec3f p) { return length(p) < 1.5f; };
  for (const Shape& shape : {scan, inverted(scan), inverted(scan + ball(0.4f)),
                             scan + inverted(scan), inverted(scan) + scan})
    EXPECT_TRUE(gives(shape, in_ball, 0.04f, [](Vec3f p) { return p.z < 0.7f; }));

  // With something in it, or as open as a dome, the same shell holds air.
  const Box3f table = cube_of(0.4f);
  EXPECT_TRUE(gives(inverted(scan) + block(table), [&](Vec3f p) { return within(table, p); }));
  EXPECT_TRUE(gives(inverted(open_above(ball(1.5f), -0.01f)), in_nothing));
}

TEST_P(ShellSigns, ACavityOutlastsEveryKindOfDamage) {
  const Shape good = hollow_cube();
  EXPECT_TRUE(gives(inverted(good), in_hollow_cube));
  EXPECT_TRUE(gives(good + good, in_hollow_cube));
  EXPECT_TRUE(gives(good + inverted(good), in_hollow_cube));
  EXPECT_TRUE(gives(soup(good, 1e-3f), in_hollow_cube));
  EXPECT_TRUE(gives(soup(inverted(good), 1e-6f), in_hollow_cube));
  EXPECT_TRUE(gives(soup(cube(), 1e-4f) + inverted(block(cube_of(0.5f))), in_hollow_cube));
  EXPECT_TRUE(gives(cube() + inverted(open_above(block(cube_of(0.5f)), 0.5f)), in_hollow_cube));
  const Shape round = ball(1.4f) + inverted(ball(0.8f));
  const auto in_round = [](Vec3f p) { return length(p) < 1.4f && length(p) > 0.8f; };
  for (const std::uint32_t seed : {1U, 2U, 3U}) {
    EXPECT_TRUE(gives(flipped_at_random(good, seed), in_hollow_cube));
    EXPECT_TRUE(gives(flipped_at_random(round, seed), in_round, 0.04f));
    EXPECT_TRUE(gives(soup(flipped_at_random(round, seed), 1e-3f), in_round, 0.04f));
  }
}

TEST_P(ShellSigns, CracksAreJoined) {
  for (const float gap : {1e-6f, 1e-4f, 0.01f, 0.04f}) {
    Shape panels;
    for (int k = 0; k < 6; ++k) {
      const float size = 1 + gap * static_cast<float>(k) / 5;
      Shape panel = block(cube_of(size));
      panel.triangles = {panel.triangles[2 * k], panel.triangles[2 * k + 1]};
      // The widest gaps get small triangles, so that they are about as wide as those.
      for (int round = 0; gap > 0.01f && round < 5; ++round) {
        for (int t = static_cast<int>(panel.triangles.size()); t-- > 0;)
          panel = split_triangle(std::move(panel), t);
      }
      panels = panels + (k < 3 ? inverted(panel) : panel);
    }
    EXPECT_TRUE(gives(panels, in_cube, 0.01f + 2 * gap)) << gap;
  }
  EXPECT_TRUE(gives(flipped_at_random(split_triangle(split_triangle(cube(), 0), 7), 1), in_cube));
  for (const float jitter : {1e-6f, 1e-3f})
    EXPECT_TRUE(gives(soup(cube() + inverted(cube()), jitter), in_cube)) << jitter;
}

TEST_P(ShellSigns, OnlyAShellThatIsWhollyWithinIsACavity) {
  const Box3f peg{{0.2f, -0.6f, -0.6f}, {1.5f, 0.6f, 0.6f}};
  const auto in_either = [&](Vec3f p) { return in_cube(p) || within(peg, p); };
  EXPECT_TRUE(gives(cube() + inverted(block(peg)), in_either));
  EXPECT_TRUE(gives(inverted(cube()) + block(peg), in_either));
  const Shape buried = cube() + block(cube_of(0.5f));
  for (const Shape& shape : {buried, inverted(buried), buried + inverted(buried)})
    EXPECT_TRUE(gives(shape, in_cube));

  // The corners of this cube stick out of the ball, though not out of the ball's box.
  const auto in_ball_or_cube = [](Vec3f p) { return length(p) < 1.5f || in_cube(p); };
  EXPECT_TRUE(gives(ball(1.5f) + inverted(cube()), in_ball_or_cube, 0.04f));

  // The host's top is pushed down to a spike, which passes through the guest between its corners.
  Shape pitted = open_above(cube(), 1);
  pitted.positions.push_back({0.1f, 0.3f, -0.9f});
  std::vector<Vec3i> top = cube().triangles;
  std::erase_if(top, [&](Vec3i t) { return std::ranges::count(pitted.triangles, t) > 0; });
  pitted.triangles.insert(
      pitted.triangles.end(),
      {top[0], {top[1].x, top[1].y, 8}, {top[1].y, top[1].z, 8}, {top[1].z, top[1].x, 8}});
  const Box3f slab{{-0.9f, -0.9f, -0.85f}, {0.9f, 0.9f, -0.7f}};
  EXPECT_TRUE(gives(pitted + inverted(block(slab)), in_cube, 0.01f,
                    [&](Vec3f p) { return within(slab, p); }));
}

TEST_P(ShellSigns, CavitiesMayTouchTheWallAndEachOther) {
  for (const Box3f& cavity :
       {Box3f{{0, -0.5f, -0.5f}, {1, 0.5f, 0.5f}}, Box3f{{0, 0, -1}, {1, 1, 1}}}) {
    EXPECT_TRUE(gives(cube() + inverted(block(cavity)),
                      [&](Vec3f p) { return in_cube(p) && !within(cavity, p); }));
  }
  // This one fills half of the cube, whose end it shares with either diagonal.
  const Shape half = block({{0, -1, -1}, {1, 1, 1}});
  for (const Shape& cavity : {inverted(half), moved(half, {1, -1, 1})}) {
    const auto in_other_half = [](Vec3f p) { return in_cube(p) && p.x < 0; };
    EXPECT_TRUE(gives(cube() + cavity, in_other_half));
    EXPECT_TRUE(gives(cavity + cube(), in_other_half));
  }
  const Box3f other{{0, 0, 0}, {0.9f, 0.9f, 0.9f}};
  EXPECT_TRUE(gives(hollow_cube() + inverted(block(other)),
                    [&](Vec3f p) { return in_hollow_cube(p) && !within(other, p); }));

  // This cavity is a frustum whose base is the whole top of the cube.
  Shape frustum = cube();
  for (Vec3f& p : frustum.positions) p = p.z > 0 ? p : Vec3f{p.x / 2, p.y / 2, 0};
  const auto in_dish = [](Vec3f p) {
    return in_cube(p) && (p.z < 0 || std::max(std::fabs(p.x), std::fabs(p.y)) > (1 + p.z) / 2);
  };
  EXPECT_TRUE(gives(cube() + inverted(frustum), in_dish));
  EXPECT_TRUE(gives(inverted(cube()) + frustum, in_dish));
}

TEST_P(ShellSigns, IslandsInCavities) {
  const Shape walls = block(cube_of(1.5f)) + inverted(cube());
  const Shape island = block(cube_of(0.5f));
  const auto solid = [](Vec3f p) { return within(cube_of(1.5f), p) && !in_hollow_cube(p); };
  EXPECT_TRUE(gives(walls + island, solid));
  EXPECT_TRUE(gives(walls + inverted(island), solid));
  EXPECT_TRUE(gives(inverted(walls + island), solid));
  EXPECT_TRUE(gives(walls + island + inverted(walls + island), solid));

  Shape onion;
  for (int k = 0; k < 50; ++k) {
    const Shape layer = block(cube_of(1.5f - 0.03f * static_cast<float>(k)));
    onion = onion + (k % 2 == 0 ? layer : inverted(layer));
  }
  const auto in_onion = [](Vec3f p) {
    const float depth = 1.5f - max_component(absolute(p));
    return depth > 0 && static_cast<int>(depth / 0.03f) % 2 == 0;
  };
  EXPECT_TRUE(gives(onion, in_onion, 1e-4f));
}

TEST_P(ShellSigns, PartsThatShareFacesAndEdges) {
  const Shape left = block({{-1, -1, -1}, {0, 1, 1}});
  const Shape right = block({{0, -1, -1}, {1, 1, 1}});
  const Box3f bar{{-1.5f, -0.5f, -0.5f}, {1.5f, 0.5f, 0.5f}};
  // Mirroring in x repeats the shared face's triangles, and mirroring in y changes their diagonal.
  for (const Shape& twin :
       {right, inverted(right), moved(left, {-1, 1, 1}), moved(right, {1, -1, 1}),
        inverted(moved(left, {-1, 1, 1})), inverted(moved(right, {1, -1, 1}))}) {
    EXPECT_TRUE(
        gives(left + twin + block(bar), [&](Vec3f p) { return in_cube(p) || within(bar, p); }));
    EXPECT_TRUE(gives(flipped_at_random(left + twin, 1), in_cube));
    EXPECT_TRUE(gives(soup(flipped_at_random(left + twin, 2), 1e-4f), in_cube));
  }

  // Voxels, each with all six faces. In the second pattern the empty ones are enclosed.
  for (const int period : {5, 2}) {
    const auto is_full = [&](Vec3i cell) { return (cell.x + cell.y + cell.z) % period != 1; };
    Shape voxels;
    for (int n = 0; n < 64; ++n) {
      const Vec3i cell{n % 4, n / 4 % 4, n / 16};
      const Vec3f low = cast<float>(cell) * 0.5f - Vec3f{1, 1, 1};
      if (is_full(cell)) voxels = voxels + block({low, low + Vec3f{0.5f, 0.5f, 0.5f}});
    }
    const auto solid = [&](Vec3f p) {
      return in_cube(p) && is_full(cast<std::int32_t>((p + Vec3f{1, 1, 1}) * 2.0f));
    };
    EXPECT_TRUE(gives(voxels, solid, 1e-4f)) << period;
    EXPECT_TRUE(gives(inverted(voxels), solid, 1e-4f)) << period;
    EXPECT_TRUE(gives(soup(voxels, 1e-5f), solid, 1e-3f)) << period;
  }
}

TEST_P(ShellSigns, ATriangleMissingFromStackedSlabs) {
  const auto slab = [](float z) { return block({{-1, -1, z}, {1, 1, z + 0.25f}}); };
  const Box3f stack{{-1, -1, -0.25f}, {1, 1, 0.5f}};
  // Mirroring the middle slab changes the diagonals of the faces that it shares.
  for (const Shape& middle : {slab(0), inverted(moved(slab(0), {1, -1, 1}))}) {
    for (int k = 0; k < 36; ++k) {
      Shape shape = slab(-0.25f) + middle + slab(0.25f);
      shape.triangles.erase(shape.triangles.begin() + k);
      ASSERT_TRUE(gives(shape, [&](Vec3f p) { return within(stack, p); })) << k;
      ASSERT_TRUE(gives(inverted(shape), [&](Vec3f p) { return within(stack, p); })) << k;
    }
  }
}

TEST_P(ShellSigns, RoomsHoldAirAndBowlsAreSolid) {
  const Shape bowl = open_above(cube(), 1);
  const Box3f table{{-0.5f, -0.5f, -1}, {0.5f, 0.5f, 0}};
  EXPECT_TRUE(gives(bowl, in_cube));
  EXPECT_TRUE(gives(inverted(bowl), in_nothing));
  EXPECT_TRUE(gives(bowl + inverted(bowl), in_nothing));
  for (const Shape& furniture : {block(table), inverted(block(table)), open_above(block(table), 0)})
    EXPECT_TRUE(gives(inverted(bowl) + furniture, [&](Vec3f p) { return within(table, p); }));

  // These face inward too, but one has only a small hole, and the other's rim is sunk in a part.
  EXPECT_TRUE(gives(
      inverted(open_above(ball(1.5f), 1.44f)), [](Vec3f p) { return length(p) < 1.5f; }, 0.06f));
  const Box3f lid{{-1.2f, -1.2f, 0.5f}, {1.2f, 1.2f, 1.5f}};
  EXPECT_TRUE(
      gives(inverted(bowl) + block(lid), [&](Vec3f p) { return in_cube(p) || within(lid, p); }));
}

TEST_P(ShellSigns, SheetsDisturbNoSolid) {
  const Shape scrap = open_above(ball(0.9f), -0.3f);
  for (const Shape& solid : {cube(), open_above(cube(), 1), soup(cube(), 1e-4f)}) {
    EXPECT_TRUE(gives(solid + ground(-1), in_cube));
    EXPECT_TRUE(gives(solid + ground(-1.3f) + ground(0.2f) + inverted(ground(1.5f)), in_cube));
    EXPECT_TRUE(gives(solid + inverted(scrap), in_cube));
  }
  EXPECT_TRUE(gives(hollow_cube() + ground(0), in_hollow_cube));
}

TEST_P(ShellSigns, ThousandsOfShells) {
  // Each cell has a hollow block, of which some are inside out and some have a triangle missing.
  constexpr int side = 12;
  Shape all;
  for (int n = 0; n < side * side * side; ++n) {
    Shape one = n % 3 == 0 ? inverted(hollow_cube()) : hollow_cube();
    if (n % 5 == 0) one.triangles.erase(one.triangles.begin() + n % 24);
    const Vec3f cell = cast<float>(Vec3i{n % side, n / side % side, n / side / side});
    all = std::move(all) +
          moved(one, {0.1f, 0.1f, 0.1f}, cell * 0.25f - Vec3f{1.375f, 1.375f, 1.375f});
  }
  const auto solid = [](Vec3f p) {
    const auto local = [](float x) { return (x * 4 - std::floor(x * 4) - 0.5f) * 2.5f; };
    return within(cube_of(1.5f), p) && in_hollow_cube({local(p.x), local(p.y), local(p.z)});
  };
  EXPECT_TRUE(gives(all, solid, 1e-3f));
}

TEST_P(ShellSigns, InstancesFormAUnion) {
  Shape damaged = flipped_at_random(ball(1, 4), 1) + inverted(ball(0.5f, 4));
  damaged.triangles.push_back(damaged.triangles[0]);
  const std::vector<Instance> instances = scattered_instances(12);
  const auto solid = [&](Vec3f p) {
    return brute_winding(ball(1, 4) + inverted(ball(0.5f, 4)), instances, cast<double>(p)) > 0.5;
  };
  const std::vector<Vec3f> points = random_points(300, 0.7f);
  const auto found =
      download(contains(context(), make_scene(context(), damaged, instances), upload(points)));
  for (std::size_t i = 0; i < points.size(); ++i) ASSERT_EQ(found[i] != 0, solid(points[i])) << i;
}

TEST_P(ShellSigns, MeshesOfOneSceneNestAndCloseEachOther) {
  const Box3f peg{{0.2f, -0.6f, -0.6f}, {1.5f, 0.6f, 0.6f}};
  EXPECT_TRUE(gives(scene_of({cube(), inverted(block(peg))}),
                    [&](Vec3f p) { return in_cube(p) || within(peg, p); }));
  EXPECT_TRUE(gives(scene_of({open_above(cube(), 1), ground(-1), ground(1.2f)}), in_cube));

  Scene nested = scene_of({cube(), inverted(block(cube_of(0.5f)))});
  EXPECT_TRUE(gives(nested, in_hollow_cube));
  nested.set_transforms(context(), {{}, Matrix4::translation({1, 0, 0})});
  const Box3f shifted{{0.5f, -0.5f, -0.5f}, {1.5f, 0.5f, 0.5f}};
  EXPECT_TRUE(gives(nested, [&](Vec3f p) { return in_cube(p) || within(shifted, p); }));

  std::vector<Instance> panels{{0, Matrix4::scaling({1, 1, -1})}, {}};
  for (const Vec3d angles : {Vec3d{90, 0, 0}, Vec3d{-90, 0, 0}, Vec3d{0, 90, 0}, Vec3d{0, -90, 0}})
    panels.push_back({0, Matrix4::rotation(angles)});
  EXPECT_TRUE(gives(make_scene(context(), ground(1, 1), panels), in_cube));
}

TEST_P(ShellSigns, ARefitDecidesAgain) {
  const auto mesh = std::make_shared<Mesh>(hollow_cube().on(context()));
  Scene scene(context(), {mesh});
  EXPECT_TRUE(gives(scene, in_hollow_cube));
  const Box3f peg{{0.5f, -0.5f, -0.5f}, {1.5f, 0.5f, 0.5f}};
  scene.refit(context(), *mesh, upload((cube() + block(peg)).positions));
  EXPECT_TRUE(gives(scene, [&](Vec3f p) { return in_cube(p) || within(peg, p); }));
}

TEST_P(ShellSigns, SizeAndPlaceDoNotMatter) {
  const Shape shape = soup(flipped_at_random(hollow_cube(), 1), 1e-3f);
  for (const auto& [scale, offset] : {Vec2f{1e-15f, 0}, Vec2f{1e15f, 0}, Vec2f{1, 1000}}) {
    const Vec3f shift{offset, offset, offset};
    const Scene scene = make_scene(context(), moved(shape, {scale, scale, scale}, shift));
    const std::vector<Vec3f> points{shift, shift + Vec3f{0.75f * scale, 0, 0}};
    EXPECT_THAT(download(contains(context(), scene, upload(points))), testing::ElementsAre(0, 1));
  }
}

TEST_P(ShellSigns, TheMouthOfAHoleIsTheSameOnEachDevice) {
  std::vector<Vec3f> points = random_points(2000, 0.7f);
  for (Vec3f& p : points) p.z *= 1e-3f;
  // The bowl is tilted, so that its box has room on both sides of its mouth.
  Shape tilted = open_above(ball(1, 30), -1e-3f);
  const auto tilt = [](Vec3f& p) { p = {p.x, 0.8f * p.y - 0.6f * p.z, 0.6f * p.y + 0.8f * p.z}; };
  std::ranges::for_each(tilted.positions, tilt);
  std::ranges::for_each(points, tilt);
  Context host(Device::cpu());
  const auto expected = to_host(host, contains(host, make_scene(host, tilted), host_view(points)));
  EXPECT_THAT(expected, testing::IsSupersetOf({0, 1}));
  EXPECT_EQ(download(contains(context(), make_scene(context(), tilted), upload(points))), expected);
}

TRILUME_ON_EACH_DEVICE(ShellSigns);

}  // namespace
}  // namespace trilume
