#include "trilume/core/matrix.h"

#include "support/device_test.h"

namespace trilume {
namespace {

TEST(Matrix, QuarterTurnsAreExactAndRightHanded) {
  EXPECT_EQ(transform_point(Matrix4::rotation({0, 0, 90}), {1, 0, 0}), (Vec3d{0, 1, 0}));
  EXPECT_EQ(transform_point(Matrix4::rotation({90, 0, 0}), {0, 1, 0}), (Vec3d{0, 0, 1}));
  EXPECT_EQ(transform_point(Matrix4::rotation({0, -270, 0}), {0, 0, 1}), (Vec3d{1, 0, 0}));
}

TEST(Matrix, RotationGoesAboutXThenYThenZ) {
  EXPECT_EQ(transform_point(Matrix4::rotation({90, 90, 90}), {1, 2, 3}), (Vec3d{3, 2, -1}));
  const Vec3d turned = transform_point(Matrix4::rotation({0, 0, 120}), {2, 0, 0});
  EXPECT_NEAR(turned.x, -1, 1e-15);
  EXPECT_NEAR(turned.y, std::sqrt(3.0), 1e-15);
}

TEST(Matrix, AProductAppliesItsRightFactorFirst) {
  const Matrix4 matrix = Matrix4::translation({1, 0, 0}) * Matrix4::scaling({2, 2, 2});
  EXPECT_EQ(transform_point(matrix, {1, 1, 1}), (Vec3d{3, 2, 2}));
  EXPECT_EQ(transform_vector(matrix, {1, 1, 1}), (Vec3d{2, 2, 2}));
  EXPECT_EQ(transposed(matrix).rows[3][0], 1);
}

TEST(Matrix, TheInverseUndoes) {
  const Matrix4 matrix = Matrix4::translation({5, -6, 7}) * Matrix4::rotation({10, 20, 30}) *
                         Matrix4::scaling({2, -3, 0.5});
  const Vec3d point{1, 2, 3};
  const Vec3d back = transform_point(affine_inverse(matrix), transform_point(matrix, point));
  EXPECT_LT(length(back - point), 1e-14);
  EXPECT_NEAR(linear_determinant(matrix), -3, 1e-14);
}

TEST(Matrix, SingularityDoesNotDependOnScale) {
  EXPECT_FALSE(is_singular(Matrix4::scaling({1e-30, 1e-30, 1e20})));
  const Matrix4 flat =
      Matrix4::rotation({10, 20, 30}) * Matrix4::scaling({1, 1, 0}) * Matrix4::rotation({3, 2, 1});
  EXPECT_TRUE(is_singular(flat));
  EXPECT_THAT([&] { affine_inverse(flat); }, throws<ArgumentError>("no inverse"));
}

}  // namespace
}  // namespace trilume
