#include "trilume/mesh/normals.h"

#include "support/device_test.h"
#include "support/shapes.h"

namespace trilume {
namespace {

using Normals = DeviceTest;

TEST_P(Normals, FacesOfACubePointOutwardAtAnyScale) {
  for (const float scale : {1.0f, 0x1p-120f, 0x1p120f}) {
    Shape shape = cube();
    for (Vec3f& p : shape.positions) p = p * scale;
    shape.triangles.push_back({0, 0, 1});
    const std::vector<Vec3f> normals = download(face_normals(context(), shape.on(context())));
    EXPECT_EQ(normals[0], (Vec3f{0, 0, -1}));
    EXPECT_EQ(normals[11], (Vec3f{1, 0, 0}));
    EXPECT_EQ(normals[12], Vec3f{});
  }
}

TEST_P(Normals, VertexNormalsAreWeightedByAngle) {
  Shape shape = random_triangles(300, 0.5f, 1);
  for (Vec3i& t : shape.triangles) t = {t.x % 50, 50 + t.y % 49, 99 + t.z % 47};
  std::vector<Vec3d> sums(shape.positions.size());
  for (const Vec3i t : shape.triangles) {
    for (int c = 0; c < 3; ++c) {
      const auto edge = [&](int k) {
        return normalized(cast<double>(shape.positions[t[(c + k) % 3]]) -
                          cast<double>(shape.positions[t[c]]));
      };
      sums[t[c]] += normalized(cross(edge(1), edge(2))) * std::acos(dot(edge(1), edge(2)));
    }
  }
  const std::vector<Vec3f> normals = download(vertex_normals(context(), shape.on(context())));
  for (std::size_t i = 0; i < sums.size(); ++i) {
    EXPECT_LT(length(cast<double>(normals[i]) - normalized(sums[i])), 1e-5) << i;
  }
}

TEST_P(Normals, CornersStaySharpAcrossCreases) {
  const Shape shape = cube();
  const Mesh mesh = shape.on(context());
  const std::vector<Vec3f> faces = download(face_normals(context(), mesh));
  const std::vector<Vec3f> sharp = download(corner_normals(context(), mesh));
  const std::vector<Vec3f> round = download(corner_normals(context(), mesh, {.crease_angle = 90}));
  for (int i = 0; i < 36; ++i) {
    EXPECT_EQ(sharp[i], faces[i / 3]);
    EXPECT_LT(length(round[i] - normalized(shape.positions[shape.triangles[i / 3][i % 3]])), 1e-6);
  }
  EXPECT_THAT([&] { corner_normals(context(), mesh, {.crease_angle = NAN}); },
              throws<ArgumentError>("crease_angle"));
}

TEST_P(Normals, CornersOfASphereAreRadialEvenAtItsCrowdedPoles) {
  const Shape shape = sphere(150);
  const std::vector<Vec3f> normals = download(corner_normals(context(), shape.on(context())));
  float worst = 0;
  for (std::size_t i = 0; i < normals.size(); ++i) {
    const Vec3f radial = shape.positions[shape.triangles[i / 3][static_cast<int>(i % 3)]];
    worst = std::max(worst, length(normals[i] - radial));
  }
  EXPECT_LT(worst, 1e-3);
}

TRILUME_ON_EACH_DEVICE(Normals);

}  // namespace
}  // namespace trilume
