#include "softbody/specimens.h"

#include <cstdlib>

#include <fmt/format.h>

#include "trilume/mesh/shapes.h"
#include "trilume/mesh/transform.h"

namespace trilume::softbody {

double mean_of(const std::vector<HostPoint>& points,
               const std::function<double(const HostPoint&)>& value, const Choice& chosen) {
  double sum = 0;
  double volume = 0;
  for (const HostPoint& point : points) {
    if (chosen && !chosen(point)) continue;
    sum += value(point) * point.volume;
    volume += point.volume;
  }
  return sum / volume;
}

Box3d slab(double low, double high) {
  Box3d box = everywhere;
  box.min.x = low;
  box.max.x = high;
  return box;
}

void expect_ratio(const std::string& name, double ratio, double tolerance) {
  testing::Test::RecordProperty(name, fmt::format("{:.4f}", ratio));
  EXPECT_NEAR(ratio, 1, tolerance) << name;
}

void expect_below(const std::string& name, double error, double tolerance) {
  testing::Test::RecordProperty(name, fmt::format("{:.2g}", error));
  EXPECT_LT(error, tolerance) << name;
}

bool SoftBodyTest::runs_long_cases() const {
  return on_gpu() || std::getenv("TRILUME_LONG_TESTS") != nullptr;
}

std::shared_ptr<const Mesh> SoftBodyTest::placed(Mesh mesh, const Matrix4& matrix) {
  transform(context(), matrix, mesh);
  return std::make_shared<Mesh>(std::move(mesh));
}

std::shared_ptr<const Mesh> SoftBodyTest::box_mesh(Vec3d low, Vec3d high, const Matrix4& matrix) {
  return placed(make_box(context(), (high - low) * cell),
                matrix * Matrix4::translation((low + high) * (cell / 2)));
}

Body SoftBodyTest::body_of(std::shared_ptr<const Mesh> mesh) {
  return {.mesh = std::move(mesh),
          .spacing = cell,
          .material = {.density = density, .young = young, .poisson = poisson}};
}

Body SoftBodyTest::ball(double cells_in_radius, Vec3d center) {
  return body_of(placed(make_icosphere(context(), cells_in_radius * cell, 3),
                        Matrix4::translation(center * cell)));
}

World SoftBodyTest::adrift(Body body, Integrator integrator) {
  return {.gravity = {}, .integrator = integrator, .bodies = {std::move(body)}};
}

World SoftBodyTest::quasi_static(Body body) {
  World world = adrift(std::move(body), Integrator::implicit);
  world.fps = 1 / long_step;
  return world;
}

std::vector<HostPoint> SoftBodyTest::points_of(Simulation& simulation, int body) {
  const Points points = simulation.points(context(), body);
  std::vector<HostPoint> result(points.size());
  const auto take = [&](const auto& array, const auto& store) {
    const auto values = download(array);
    for (std::size_t i = 0; i < result.size(); ++i) store(result[i], values[i]);
  };
  take(points.rest, [&](HostPoint& p, Vec3f v) { p.rest = points.origin + cast<double>(v); });
  take(points.position,
       [&](HostPoint& p, Vec3f v) { p.position = points.origin + cast<double>(v); });
  take(points.velocity, [](HostPoint& p, Vec3f v) { p.velocity = cast<double>(v); });
  take(points.force, [](HostPoint& p, Vec3f v) { p.force = cast<double>(v); });
  take(points.volume, [](HostPoint& p, float v) { p.volume = v; });
  take(points.strain, [](HostPoint& p, const Symmetric3f& v) { p.strain = v; });
  take(points.stress, [](HostPoint& p, const Symmetric3f& v) { p.stress = v; });
  take(points.von_mises, [](HostPoint& p, float v) { p.von_mises = v; });
  take(points.plastic_strain, [](HostPoint& p, float v) { p.plastic_strain = v; });
  take(points.temperature, [](HostPoint& p, float v) { p.temperature = v; });
  take(points.piece, [](HostPoint& p, int v) { p.piece = v; });
  return result;
}

Buffer<Vec3f> SoftBodyTest::field_of(Simulation& simulation,
                                     const std::function<Vec3d(Vec3d)>& value) {
  std::vector<Vec3f> values;
  for (const HostPoint& point : points_of(simulation))
    values.push_back(cast<float>(value(point.rest)));
  return upload(values);
}

void SoftBodyTest::displace(Simulation& simulation,
                            const std::function<Vec3d(Vec3d)>& displacement) {
  simulation.set_points(context(), 0, {.displacement = field_of(simulation, displacement)});
}

void SoftBodyTest::set_velocities(Simulation& simulation,
                                  const std::function<Vec3d(Vec3d)>& velocity) {
  simulation.set_points(context(), 0, {.velocity = field_of(simulation, velocity)});
}

void SoftBodyTest::set_temperatures(Simulation& simulation,
                                    const std::function<double(Vec3d)>& temperature) {
  std::vector<float> values;
  for (const HostPoint& point : points_of(simulation))
    values.push_back(static_cast<float>(temperature(point.rest)));
  simulation.set_points(context(), 0, {.temperature = upload(values)});
}

}  // namespace trilume::softbody
