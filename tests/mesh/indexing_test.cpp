#include <array>
#include <map>
#include <random>

#include "trilume/mesh/vertex_buffer.h"
#include "trilume/mesh/weld.h"

#include "support/device_test.h"
#include "support/shapes.h"

namespace trilume {
namespace {

using testing::ElementsAre;

class Indexing : public DeviceTest {
 protected:
  /// Compares with `std::map` on random corners. A count of 0 leaves the attribute out.
  void check(int triangles, int positions, int uvs, int normals) {
    std::mt19937 random(triangles);
    const auto rows = [&](int least, int count) {
      std::vector<Vec3i> result(count == 0 ? 0 : triangles);
      for (Vec3i& row : result) {
        for (int c = 0; c < 3; ++c)
          row.set(c, least + static_cast<int>(random() % (count - least)));
      }
      return result;
    };
    const auto numbered = [](int count) {
      std::vector<Vec3f> values(count);
      for (int i = 0; i < count; ++i) values[i].x = static_cast<float>(i + 1);
      return values;
    };
    const std::array indices{rows(0, positions), rows(-1, uvs), rows(-1, normals)};
    std::vector<Vec2f> uv_values;
    for (const Vec3f value : numbered(uvs)) uv_values.push_back({value.x, 0});
    const Mesh mesh{.positions = upload(numbered(positions)),
                    .triangles = upload(indices[0]),
                    .colors = upload(numbered(positions)),
                    .uvs = upload(uv_values),
                    .normals = upload(numbered(normals)),
                    .uv_triangles = upload(indices[1]),
                    .normal_triangles = upload(indices[2])};

    std::map<std::array<float, 4>, std::uint32_t> seen;
    std::vector<std::array<float, 4>> expected_vertices;
    std::vector<std::uint32_t> expected_indices;
    for (int corner = 0; corner < 3 * triangles; ++corner) {
      std::array<float, 4> key{};
      for (int a = 0; a < 3; ++a) {
        if (!indices[a].empty())
          key[a] = static_cast<float>(indices[a][corner / 3][corner % 3] + 1);
      }
      key[3] = key[0];
      const auto [entry, is_new] = seen.emplace(key, seen.size());
      if (is_new) expected_vertices.push_back(key);
      expected_indices.push_back(entry->second);
    }

    const VertexBuffer buffer = make_vertex_buffer(context(), mesh);
    const std::vector<Vec3f> colors = download(buffer.colors);
    std::vector<std::array<float, 4>> vertices;
    for (const Vertex& v : download(buffer.vertices)) {
      vertices.push_back({v.position.x, v.uv.x, v.normal.x, colors.at(vertices.size()).x});
    }
    EXPECT_TRUE(vertices == expected_vertices);
    EXPECT_TRUE(download(buffer.indices) == expected_indices);
    EXPECT_EQ(count_vertices(context(), mesh), std::ssize(expected_vertices));
  }
};

TEST_P(Indexing, VerticesComeInOrderOfFirstUse) {
  check(1, 3, 2, 2);
  check(20000, 5000, 3, 2);
  check(20000, 5000, 0, 4);
  check(20000, 5000, 0, 0);
}

TEST_P(Indexing, UnevenMeshes) {
  check(20000, 1, 20000, 20000);  // every corner at one position
  check(20000, 1, 1, 0);          // one corner, repeated
  check(100, 100000, 2, 2);       // mostly unused positions
  check(0, 5, 0, 0);
}

TEST_P(Indexing, WeldingKeepsTheFirstOfEqualPositions) {
  Mesh mesh =
      Shape{{{1, 0, 0}, {0, 0, 0}, {1, 0, 0}, {-0.0f, 0, 0}, {1e-45f, 0, 0}}, {{2, 3, 4}}}.on(
          context());
  mesh.colors = upload<Vec3f>({{0, 0, 0}, {0, 0, 1}, {0, 1, 0}, {0, 1, 1}, {1, 0, 0}});
  mesh.segments = upload<Vec2i>({{4, 2}});
  mesh.points = upload<std::int32_t>({3});
  EXPECT_EQ(weld(context(), mesh), 2);
  EXPECT_THAT(download(mesh.positions), ElementsAre(Vec3f{1, 0, 0}, Vec3f{}, Vec3f{1e-45f, 0, 0}));
  EXPECT_THAT(download(mesh.colors), ElementsAre(Vec3f{}, Vec3f{0, 0, 1}, Vec3f{1, 0, 0}));
  EXPECT_THAT(download(mesh.triangles), ElementsAre(Vec3i{0, 1, 2}));
  EXPECT_THAT(download(mesh.segments), ElementsAre(Vec2i{2, 0}));
  EXPECT_THAT(download(mesh.points), ElementsAre(1));
}

TEST_P(Indexing, WeldingJoinsCopiesOfASphere) {
  const Shape one = sphere(60);
  Shape three = one;
  const int count = static_cast<int>(one.positions.size());
  for (int copy = 1; copy < 3; ++copy) {
    three.positions.insert(three.positions.end(), one.positions.begin(), one.positions.end());
  }
  for (Vec3i& triangle : three.triangles) triangle += {count, 2 * count, 0};
  Mesh mesh = three.on(context());
  EXPECT_EQ(weld(context(), mesh), 2 * count);
  EXPECT_TRUE(download(mesh.positions) == one.positions);
  EXPECT_TRUE(download(mesh.triangles) == one.triangles);
}

TRILUME_ON_EACH_DEVICE(Indexing);

}  // namespace
}  // namespace trilume
