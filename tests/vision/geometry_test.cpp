#include <numbers>
#include <numeric>
#include <random>

#include <gtest/gtest.h>

#include "vision/geometry/homography_fit.h"
#include "vision/geometry/least_squares.h"
#include "vision/geometry/pose.h"
#include "vision/geometry/ransac.h"

namespace trilume::vision {
namespace {

double matrix_distance(const Mat3d& a, const Mat3d& b) { return std::sqrt(contract(a - b, a - b)); }

Homography tilted_view() { return Homography({{120, 15, 320}, {-10, 90, 240}, {0.1, -0.2, 1}}); }

/// Returns points that are spread evenly over the unit square.
std::vector<Point> scattered_points(int count, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> coordinate(-1, 1);
  std::vector<Point> points(count);
  for (Point& point : points) point = {coordinate(random), coordinate(random)};
  return points;
}

TEST(RotationVectors, MatchTheClosedFormsUpToHalfATurn) {
  // A third of a turn about (1, 1, 1) takes x to y, y to z, and z to x.
  const Vec3d third = normalized(Vec3d{1, 1, 1}) * (2 * std::numbers::pi / 3);
  const Mat3d cycle{{0, 0, 1}, {1, 0, 0}, {0, 1, 0}};
  EXPECT_LT(matrix_distance(rotation_matrix(third), cycle), 1e-14);
  EXPECT_LT(length(rotation_vector(cycle) - third), 1e-14);
  EXPECT_EQ(rotation_vector({{1, 0, 0}, {0, -1, 0}, {0, 0, -1}}), (Vec3d{std::numbers::pi, 0, 0}));
  EXPECT_EQ(matrix_distance(rotation_matrix({}), Mat3d::diagonal(1)), 0);
  EXPECT_EQ(rotation_vector(Mat3d::diagonal(1)), Vec3d{});
}

TEST(LeastSquares, GivesTheMeansOfRepeatedMeasurementsAndTheirVariance) {
  // The partial sums of the unknowns are each measured twice, as k - 1 and as k + 1.
  NormalEquations<6> equations;
  NormalEquations<6>::Vector row{};
  for (int k = 0; k < 6; ++k) {
    row[k] = 1;
    equations.add(row, k - 1);
    equations.add(row, k + 1);
  }
  const auto unknowns = equations.solve().value_or(NormalEquations<6>::Vector{});
  for (int k = 0; k < 6; ++k) EXPECT_NEAR(unknowns[k], k > 0 ? 1 : 0, 1e-13);
  EXPECT_NEAR(equations.variance(row), 0.5, 1e-13);
  EXPECT_NEAR(equations.variance({0, 0, 1, 0, 0, 0}), 1, 1e-13);

  NormalEquations<6> too_few;
  too_few.add(row, 1);
  EXPECT_FALSE(too_few.solve());
}

TEST(Ransac, FindsTheValueThatMostDataShare) {
  const std::array<double, 7> data{90, 5.1, -40, 5, 4.9, 17, 60};
  const Consensus<double> best = ransac<1, double>(
      data.size(), 0.5, 17.0, [&](auto sample) { return data[sample[0]]; },
      [&](double value, std::size_t i) { return std::pow(value - data[i], 2); });
  EXPECT_EQ(best.model, 5);
  EXPECT_EQ(best.inliers, 3);
}

TEST(Homographies, FourPointsFixOneAndAMirrorIsImplausible) {
  const Homography truth = tilted_view();
  EXPECT_LT(matrix_distance(Homography::between(unit_corners, truth(unit_corners)), truth), 1e-11);
  EXPECT_TRUE(is_plausible(truth));
  EXPECT_FALSE(is_plausible(truth * Homography::stretch({-1, 1}, {})));
}

TEST(Homographies, TheFitIsExactThoughHalfOfTheMatchesAreWrong) {
  const std::vector<Point> points = scattered_points(100, 1);
  std::vector<Match> matches(points.size());
  for (int i = 0; i < 100; ++i)
    matches[i] = {points[i], tilted_view()(points[i < 50 ? i : 99 - i])};
  const HomographyFit fit = fit_homography(matches, 1).value_or(HomographyFit{});
  EXPECT_LT(corner_distance(fit.homography, tilted_view()), 1e-9);
  std::vector<int> right(50);
  std::iota(right.begin(), right.end(), 0);
  EXPECT_EQ(fit.inliers, right);
}

TEST(Homographies, ClusteringFindsOneAmongMostlyWrongMatches) {
  const Homography truth = tilted_view();
  const std::vector<Point> from = scattered_points(1000, 2);
  const std::vector<Point> noise = scattered_points(2000, 3);
  std::vector<AffineMatch> matches(from.size());
  for (int i = 0; i < 1000; ++i) {
    const Point p = from[i];
    const Point across = noise[1000 + i] * 150;
    matches[i] = {p, truth(noise[i]), across, {-across.y, across.x}, 1, 0};
    if (i % 25 == 0)
      matches[i] = {p, truth(p), truth.derivative(p, {1, 0}), truth.derivative(p, {0, 1}), 1, 0};
  }
  EXPECT_LT(corner_distance(cluster_homographies(matches).at(0), truth), 1e-6);
}

TEST(PerspectiveNPoint, OneOfAPlanesTwoPosesIsExact) {
  const Mat3d rotation = linear_part(Matrix4::rotation({150, 20, 35}));
  const Vec3d translation{0.3, -0.2, 2};
  const Homography view(Mat3d::from_columns(rotation.column(0), rotation.column(1), translation));
  const auto error = [&](const PoseFit& fit) {
    return matrix_distance(fit.rotation, rotation) + length(fit.translation - translation);
  };
  const std::array<PoseFit, 2> poses = planar_poses(view, {0.1, 0.05});
  EXPECT_LT(std::min(error(poses[0]), error(poses[1])), 1e-12);
  EXPECT_GT(std::max(error(poses[0]), error(poses[1])), 0.1);
}

TEST(PerspectiveNPoint, RefinementConvergesOnPointsInSpace) {
  const Mat3d rotation = linear_part(Matrix4::rotation({10, -15, 20}));
  const Vec3d translation{0.2, 0.1, 5};
  std::vector<Observation> observations;
  for (const Point p : scattered_points(12, 4)) {
    const Vec3d point{p.x, p.y, 2 * p.x * p.y};
    const Vec3d at = rotation * point + translation;
    observations.push_back({point, {at.x / at.z, at.y / at.z}});
  }
  const PoseFit fit = refine_pose(observations, {600, 500}, {.translation = {0, 0, 4}});
  EXPECT_LT(matrix_distance(fit.rotation, rotation), 1e-9);
  EXPECT_LT(length(fit.translation - translation), 1e-9);
}

}  // namespace
}  // namespace trilume::vision
