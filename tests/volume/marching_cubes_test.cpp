#include "volume/marching_cubes.h"

#include <algorithm>
#include <numbers>
#include <utility>
#include <vector>

#include "support/device_test.h"

namespace trilume {
namespace {

TEST(CubeCases, CutTheEdgesWhoseEndsDifferWithNoDiagonalInAFace) {
  const auto middle = [](int edge) {
    const int start = start_of_edge(edge);
    Vec3i doubled = Vec3i{start & 1, start >> 1 & 1, start >> 2} * 2;
    doubled.set(edge / 4, 1);
    return doubled;
  };
  for (int inside = 0; inside < 256; ++inside) {
    const CubeCase& cut = cube_cases()[inside];
    for (int edge = 0; edge < 12; ++edge) {
      const int start = start_of_edge(edge);
      const bool differ = ((inside >> start ^ inside >> (start | 1 << edge / 4)) & 1) != 0;
      ASSERT_EQ(cut.next_edges[edge] != CubeCase::uncut, differ) << inside;
    }
    for (int side = 0; side < 3 * cut.triangle_count; ++side) {
      const int from = cut.triangle_edges[side / 3][side % 3];
      const int to = cut.triangle_edges[side / 3][(side + 1) % 3];
      const Vec3i sum = middle(from) + middle(to);
      const bool is_in_a_face = sum.x % 4 == 0 || sum.y % 4 == 0 || sum.z % 4 == 0;
      ASSERT_EQ(is_in_a_face, cut.next_edges[from] == to) << inside;
    }
  }
}

/// Every block from -`reach` up to, but not including, `reach` along each axis.
std::vector<BlockKey> cube_of_blocks(int reach, std::int32_t label = 0) {
  std::vector<BlockKey> keys;
  const int side = 2 * reach;
  keys.reserve(std::size_t{1} * side * side * side);
  for (int i = 0; i < side * side * side; ++i)
    keys.push_back({{i % side - reach, i / side % side - reach, i / side / side - reach}, label});
  return keys;
}

class MarchingCubes : public DeviceTest {
 protected:
  struct Solid {
    double volume = 0;
    /// Vertices less edges plus faces, which is 2 for each shell without a handle.
    Index euler_characteristic = 0;
  };

  /// Meshes the region where `field(node, label)` is negative, and checks that the mesh is closed.
  template <class Field>
  Solid mesh(const std::vector<BlockKey>& requests, const Field& field) {
    const SparseGrid grid = make_sparse_grid(context(), upload(requests));
    const std::vector<BlockKey> keys = download(grid.keys);
    const auto value = [&](const BlockKey& key, Vec3i local) -> double {
      return field(cast<double>(key.node(local)), key.label);
    };
    std::vector<std::uint8_t> signs(8 * keys.size());
    for (int i = 0; i < 64 * std::ssize(keys); ++i) {
      if (value(keys[i / 64], corner_offset(i / 8 % 8) * 2 + corner_offset(i % 8)) < 0)
        signs[i / 8] |= 1 << i % 8;
    }
    const Isosurface surface = march_cubes(context(), grid, upload(signs), "test");

    std::vector<Vec3d> positions;
    for (const VertexEdge edge : download(surface.vertex_edges)) {
      const BlockKey& key = keys[edge.block];
      const Vec3i start = node_of_bit(edge.node);
      const Vec3i step = corner_offset(1 << edge.axis);
      const double low = value(key, start);
      const double high = value(key, start + step);
      const double t = (low < 0) == (high < 0) ? 0.5 : low / (low - high);
      positions.push_back(cast<double>(key.node(start)) + cast<double>(step) * t);
    }
    Solid solid{0, std::ssize(positions) - surface.triangles.size() / 2};
    std::vector<std::pair<int, int>> forward;
    std::vector<std::pair<int, int>> backward;
    for (const auto [a, b, c] : download(surface.triangles)) {
      solid.volume += dot(positions[a], cross(positions[b], positions[c])) / 6;
      forward.insert(forward.end(), {{a, b}, {b, c}, {c, a}});
      backward.insert(backward.end(), {{b, a}, {c, b}, {a, c}});
    }
    std::ranges::sort(forward);
    std::ranges::sort(backward);
    EXPECT_EQ(forward, backward);
    EXPECT_EQ(std::ranges::adjacent_find(forward), forward.end());
    return solid;
  }
};

constexpr double radius = 10.3;
constexpr double sphere_volume = 4 * std::numbers::pi / 3 * radius * radius * radius;

double distance_to_sphere(Vec3d node, std::int32_t /*label*/) {
  return length(node - Vec3d{0.2, -0.4, 0.1}) - radius;
}

TEST_P(MarchingCubes, ASphereIsClosedAndHasItsVolume) {
  const Solid sphere = mesh(cube_of_blocks(3), distance_to_sphere);
  EXPECT_EQ(sphere.euler_characteristic, 2);
  EXPECT_NEAR(sphere.volume, sphere_volume, 0.01 * sphere_volume);
}

TEST_P(MarchingCubes, RepeatedRequestsShareABlockAndLabelsDoNot) {
  std::vector<BlockKey> requests;
  for (const std::int32_t label : {0, 1, 0})
    std::ranges::copy(cube_of_blocks(3, label), std::back_inserter(requests));
  const Solid spheres = mesh(requests, distance_to_sphere);
  EXPECT_EQ(spheres.euler_characteristic, 4);
  EXPECT_NEAR(spheres.volume, 2 * sphere_volume, 0.02 * sphere_volume);
}

TEST_P(MarchingCubes, ASolidThatFillsTheGridIsClosedAtItsBorder) {
  const Solid box = mesh(cube_of_blocks(1), [](Vec3d, std::int32_t) { return -1; });
  EXPECT_EQ(box.euler_characteristic, 2);
  // Seven nodes along each axis are enclosed. The box round them is cut at its edges and corners.
  EXPECT_NEAR(box.volume, 7 * 7 * 7 - 12 * 6 / 8.0 - 8 * (1 / 8.0 - 1 / 48.0), 1e-9);
}

TEST_P(MarchingCubes, NoBlocksGiveNoSurface) {
  EXPECT_EQ(mesh({}, distance_to_sphere).euler_characteristic, 0);
}

TRILUME_ON_EACH_DEVICE(MarchingCubes);

}  // namespace
}  // namespace trilume
