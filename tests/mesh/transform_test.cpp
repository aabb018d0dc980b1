#include "trilume/mesh/transform.h"

#include "trilume/mesh/measure.h"
#include "trilume/mesh/normals.h"

#include "mesh/origin.h"
#include "support/device_test.h"
#include "support/shapes.h"

namespace trilume {
namespace {

using testing::ElementsAre;
using Transform = DeviceTest;

const Matrix4 projection{{{{1, 2, 3, 4}, {-2, 1, 0.5, 0}, {0, 3, -1, 2}, {0.1, 0.2, 0.3, 5}}}};

TEST_P(Transform, PackedPointsMatchFloat64AtEverySizeAndAlignment) {
  const std::vector<Vec3f> points = random_triangles(1000, 1, 2).positions;
  Matrix4 affine = projection;
  affine.rows[3] = {0, 0, 0, 1};
  for (const Matrix4& matrix : {affine, projection}) {
    for (const auto& [first, count] : {std::pair{0, 0}, {0, 1}, {0, 512}, {0, 2999}, {1, 2000}}) {
      Buffer<Vec3f> buffer = upload(points);
      const View<Vec3f> part = buffer.view().subview(first, count);
      transform_points(context(), matrix, part, part);
      const std::vector<Vec3f> result = download(buffer);
      for (int i = 0; i < std::ssize(points); ++i) {
        const Vec3d p = cast<double>(points[i]);
        const auto& w = matrix.rows[3];
        const Vec3d moved = transform_point(matrix, p) / (dot({w[0], w[1], w[2]}, p) + w[3]);
        const bool inside = i >= first && i < first + count;
        ASSERT_LT(length(cast<double>(result[i]) - (inside ? moved : p)), 3e-6) << i;
      }
    }
  }
}

TEST_P(Transform, FourComponentPointsKeepTheirW) {
  const Buffer<Vec4f> input = upload<Vec4f>({{1, 2, 4, 0}, {0, 0, 0, 2}});
  Buffer<Vec4f> output(context(), 2);
  Matrix4 matrix = projection;
  matrix.rows[3] = {1, 1, 1, 5};
  transform_points(context(), matrix, input, output);
  EXPECT_THAT(download(output), ElementsAre(Vec4f{17, 2, 2, 7}, Vec4f{8, 0, 4, 10}));
}

TEST_P(Transform, Float64PointsKeepTheirDetail) {
  const Matrix4 home = Matrix4::translation({-5e5, -4e6, 0});
  Buffer<Vec3d> points = upload<Vec3d>({{5e5 + 0x1p-20, 4e6 + 0x1p-10, 3}});
  transform_points(context(), home, points, points);
  EXPECT_THAT(download(points), ElementsAre(Vec3d{0x1p-20, 0x1p-10, 3}));
  Buffer<Vec4d> weighted = upload<Vec4d>({{1e6 + 0x1p-20, 8e6, 3, 2}});
  transform_points(context(), home, weighted, weighted);
  EXPECT_THAT(download(weighted), ElementsAre(Vec4d{0x1p-20, 0, 3, 2}));
}

TEST_P(Transform, NormalsAndWindingFollowAMirroringShear) {
  Mesh mesh = sphere(20).on(context());
  mesh.normals = face_normals(context(), mesh);
  const Matrix4 matrix{{{{-3, 1, 0, 5}, {0, 0.5, 2, 0}, {0, 0, 1, -1}, {0, 0, 0, 1}}}};
  transform(context(), matrix, mesh);
  const std::vector<Vec3f> carried = download(mesh.normals);
  const std::vector<Vec3f> fresh = download(face_normals(context(), mesh));
  for (std::size_t i = 0; i < fresh.size(); ++i) EXPECT_LT(length(carried[i] - fresh[i]), 1e-4);
}

TEST_P(Transform, NormalsOfAnyLengthBecomeUnit) {
  Buffer<Vec3f> normals = upload<Vec3f>({{0, 1e-40f, 0}, {3e37f, 0, 4e37f}, {}, {NAN, 1, 0}});
  transform_normals(context(), Matrix4::scaling({1e-30, 1e-30, 1e-30}), normals, normals);
  const std::vector<Vec3f> result = download(normals);
  EXPECT_EQ(result[0], (Vec3f{0, 1, 0}));
  EXPECT_LT(length(result[1] - Vec3f{0.6f, 0, 0.8f}), 1e-6);
  EXPECT_EQ(result[2], Vec3f{});
  EXPECT_TRUE(std::isnan(result[3].x));
}

TEST_P(Transform, AMeshMovedFarAwayAndBackLosesNothing) {
  const Shape shape = cube();
  Mesh mesh = shape.on(context());
  transform(context(), Matrix4::translation({5e8, 0.25, 0}), mesh);
  EXPECT_EQ(bounds(context(), mesh), (Box3d{{5e8 - 1, -0.75, -1}, {5e8 + 1, 1.25, 1}}));
  transform(context(), Matrix4::translation({-5e8, -0.25, 0}), mesh);
  EXPECT_EQ(mesh.origin, Vec3d{});
  EXPECT_EQ(download(mesh.positions), shape.positions);
}

TEST_P(Transform, BadArgumentsChangeNothing) {
  Mesh mesh = cube().on(context());
  const auto by = [&](const Matrix4& m) { return [&, m] { transform(context(), m, mesh); }; };
  EXPECT_THAT(by(Matrix4::scaling({1, 0, 1})), throws<ArgumentError>("singular"));
  EXPECT_THAT(by(projection), throws<ArgumentError>("last row"));
  EXPECT_THAT(by(Matrix4::translation({NAN, 0, 0})), throws<ArgumentError>("not finite"));
  EXPECT_THAT(by(Matrix4::scaling({1e39, 1e39, 1e39})), throws<ArgumentError>("float32"));
  const View<Vec3f> all = mesh.positions;
  EXPECT_THAT([&] { transform_points(context(), {}, all.subview(0, 4), all.subview(1, 4)); },
              throws<ArgumentError>("overlaps"));
  EXPECT_THAT([&] { transform_points(context(), {}, all, all.subview(0, 4)); },
              throws<ArgumentError>("input has 8 rows, but output has 4"));
  EXPECT_EQ(download(mesh.positions), cube().positions);
}

TRILUME_ON_EACH_DEVICE(Transform);

TEST(Origin, IsZeroUnlessFloat32WouldLoseDetail) {
  const auto origin = [](double from, double size) {
    return choose_origin({{from, 0, 0}, {from + size, 0, 0}}).x;
  };
  EXPECT_EQ(origin(100, 1), 0);        // a step of 7.6e-6
  EXPECT_EQ(origin(130, 1), 130.5);    // a step of 1.5e-5
  EXPECT_EQ(origin(0, 1e7), 0);        // coarse, but shifting gains one bit
  EXPECT_EQ(origin(5e5, 4e4), 5.2e5);  // coarse, and shifting gains four
  EXPECT_EQ(origin(3, 0), 0);
  EXPECT_EQ(choose_origin({}), Vec3d{});
}

}  // namespace
}  // namespace trilume
