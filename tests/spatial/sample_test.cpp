#include "trilume/spatial/sample.h"

#include <numeric>

#include "core/math/random.h"
#include "support/device_test.h"
#include "support/shapes.h"

namespace trilume {
namespace {

using Sampling = DeviceTest;

/// Pearson's chi-squared test, at about five standard deviations either way.
void expect_drawn_from(const std::vector<int>& counts, const std::vector<double>& weights) {
  const double per_weight = std::accumulate(counts.begin(), counts.end(), 0.0) /
                            std::accumulate(weights.begin(), weights.end(), 0.0);
  double chi_square = 0;
  int freedom = -1;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const double expected = weights[i] * per_weight;
    if (expected == 0) {
      EXPECT_EQ(counts[i], 0) << i;
      continue;
    }
    chi_square += (counts[i] - expected) * (counts[i] - expected) / expected;
    ++freedom;
  }
  EXPECT_NEAR(chi_square, freedom, 5 * std::sqrt(2.0 * freedom));
}

void expect_even(const std::vector<int>& counts) {
  expect_drawn_from(counts, std::vector<double>(counts.size(), 1));
}

/// Returns which of the unit cube's 512 cells a point is in.
int cell_of(Vec3d shares) {
  const Vec3i cell = minimum(cast<int>(shares * 8.0), Vec3i{7, 7, 7});
  return cell.x * 64 + cell.y * 8 + cell.z;
}

TEST_P(Sampling, EveryTriangleOfEveryInstanceIsDrawnByItsArea) {
  Shape soup = random_triangles(150, 0.5f, 1);
  soup.triangles[0] = soup.triangles[63] = soup.triangles[149] = {0, 1, 1};
  const std::vector<Shape> shapes{soup, {}, cube()};
  std::vector<std::shared_ptr<const Mesh>> meshes;
  meshes.reserve(shapes.size());
  for (const Shape& shape : shapes) meshes.push_back(std::make_shared<Mesh>(shape.on(context())));
  const Matrix4 turn = Matrix4::translation({5, 0, 1}) * Matrix4::rotation({10, 20, 30});
  const std::vector<Instance> instances{{1, {}},
                                        {0, {}},
                                        {0, turn * Matrix4::scaling({2, 2, 2})},
                                        {0, turn * Matrix4::scaling({-3, 1, 0.25})},
                                        {2, Matrix4::scaling({0.1, -1, 0.5}) * turn},
                                        {1, {}}};
  const auto corner = [&](int instance, int triangle, int c) {
    const Shape& shape = shapes[instances[instance].mesh];
    return transform_point(instances[instance].transform,
                           cast<double>(shape.positions[shape.triangles[triangle][c]]));
  };
  const auto area_vector = [&](int i, int t) {
    return cross(corner(i, t, 1) - corner(i, t, 0), corner(i, t, 2) - corner(i, t, 0));
  };
  std::vector<double> areas(instances.size() * 150);
  for (int i = 0; i < std::ssize(instances); ++i) {
    for (int t = 0; t < std::ssize(shapes[instances[i].mesh].triangles); ++t)
      areas[i * 150 + t] = length(area_vector(i, t));
  }

  const SurfaceSamples samples = sample_surface(context(), {context(), meshes, instances}, 400000);
  const auto point = download(samples.point);
  const auto triangle = download(samples.triangle);
  const auto instance = download(samples.instance);
  const auto uv = download(samples.uv);
  const auto normal = download(samples.normal);
  std::vector<int> per_triangle(areas.size());
  std::vector<int> per_cell(512);
  for (std::size_t s = 0; s < point.size(); ++s) {
    const int i = instance[s];
    const int t = triangle[s];
    const double u = uv[s].x;
    const double v = uv[s].y;
    ++per_triangle.at(i * 150 + t);
    // For points that are uniform over a triangle, the first two numbers are uniform and
    // independent.
    ++per_cell.at(cell_of({(u + v) * (u + v), u / (u + v), static_cast<double>(s % 8) / 8}));
    const Vec3d place = corner(i, t, 0) * (1 - u - v) + corner(i, t, 1) * u + corner(i, t, 2) * v;
    ASSERT_LT(length(cast<double>(point[s]) - place), 1e-6);
    const double outward = i >= 3 ? -1 : 1;
    ASSERT_LT(length(cast<double>(normal[s]) - normalized(area_vector(i, t)) * outward), 1e-6);
  }
  expect_drawn_from(per_triangle, areas);
  expect_even(per_cell);
}

TEST_P(Sampling, OffsetsAreGaussianEvenFarFromZero) {
  const Vec3d origin{4e9, -3e8, 0};
  Mesh mesh = Shape{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, {{0, 1, 2}}}.on(context());
  mesh.origin = origin;
  const double sigma = 0.01;
  const SurfaceSamples64 samples =
      sample_near_surface<double>(context(), {context(), std::move(mesh)}, 200000, sigma);
  const auto point = download(samples.point);
  const auto uv = download(samples.uv);
  const auto below = [&](double x) { return std::erfc(-x / sigma / std::sqrt(2.0)) / 2; };
  std::vector<int> per_cell(512);
  for (std::size_t s = 0; s < point.size(); ++s) {
    const Vec3d offset = point[s] - origin - Vec3d{uv[s].x, uv[s].y, 0};
    ++per_cell.at(cell_of({below(offset.x), below(offset.y), below(offset.z)}));
  }
  expect_even(per_cell);
}

TEST_P(Sampling, ABoxIsFilledEvenlyAndSeedsAreIndependent) {
  const Box3d box = padded({{1, 2, 3}, {5, 2, 4}}, 0.25);
  EXPECT_EQ(box, (Box3d{{0, 1, 2}, {6, 3, 5}}));
  const auto points = download(sample_box<double>(context(), box, 200001));
  const auto others = download(sample_box<double>(context(), box, 200000, {.seed = 1}));
  const auto narrow = download(sample_box(context(), box, 1000));
  for (std::size_t s = 0; s < narrow.size(); ++s)
    ASSERT_LT(length(cast<double>(narrow[s]) - points[s]), 1e-6);
  std::vector<int> per_cell(512);
  std::vector<int> across(512);
  for (std::size_t s = 0; s < others.size(); ++s) {
    const Vec3d p = points[s] - box.min;
    ASSERT_EQ(merged(box, points[s]), box);
    ++per_cell.at(cell_of({p.x / 6, p.y / 2, p.z / 3}));
    ++across.at(cell_of({p.x / 6, points[s + 1].x / 6, others[s].x / 6}));
  }
  expect_even(per_cell);
  expect_even(across);
}

TEST_P(Sampling, ASampleDependsOnlyOnItsSeedAndNumber) {
  const Shape shape = sphere(60);
  Context one_thread({.threads = 1});
  const auto whole = to_host(
      one_thread,
      sample_near_surface<double>(one_thread, {one_thread, shape.on(one_thread)}, 30000, 0.1, {7})
          .point);
  const Scene scene(context(), shape.on(context()));
  const auto part = download(
      sample_near_surface<double>(context(), scene, 20000, 0.1, {.seed = 7, .first = 123}).point);
  EXPECT_TRUE(std::equal(part.begin(), part.end(), whole.begin() + 123));
}

TEST_P(Sampling, NothingToDrawFromIsAnErrorUnlessNothingIsWanted) {
  const Scene empty(context(), Mesh{});
  const Scene line(context(), Shape{{{0, 0, 0}, {1, 0, 0}}, {{0, 1, 1}}}.on(context()));
  EXPECT_TRUE(sample_surface(context(), empty, 0).point.empty());
  EXPECT_TRUE(sample_box(context(), {}, 0).empty());
  for (const Scene* scene : {&empty, &line})
    EXPECT_THAT([&] { sample_surface(context(), *scene, 1); }, throws<ArgumentError>("no area"));
  EXPECT_THAT([&] { sample_box(context(), {}, 1); }, throws<ArgumentError>("the box is empty"));
  EXPECT_THAT([&] { sample_surface(context(), line, -1); }, throws<ArgumentError>("count"));
  EXPECT_THAT([&] { sample_near_surface(context(), line, 1, NAN); },
              throws<ArgumentError>("sigma"));
}

TRILUME_ON_EACH_DEVICE(Sampling);

TEST(PortableLog, AgreesWithTheStandardOne) {
  for (int i = -7000; i < 7000; ++i) {
    const double x = std::exp(i * 0.0123);
    EXPECT_NEAR(portable_log(x), std::log(x), 1e-15 * std::fabs(std::log(x)));
  }
}

}  // namespace
}  // namespace trilume
