#include "scenes.h"

#include <numbers>

#include "core/math/bits.h"

namespace trilume::bench {
namespace {

constexpr double turn = 2 * std::numbers::pi;

/// Returns output `k` of SplitMix64 with seed 0, scaled to run from 0 to 1.
double uniform(Index k) {
  return static_cast<double>(mix_bits((k + 1) * 0x9E3779B97F4A7C15ULL) >> 11) * 0x1p-53;
}

Vec3d uniform_point(Index k) { return {uniform(k), uniform(k + 1), uniform(k + 2)}; }

Vec3d on_sphere(double z, double angle) {
  const double radius = std::sqrt(1 - z * z);
  return {radius * std::cos(angle), radius * std::sin(angle), z};
}

}  // namespace

std::shared_ptr<const Mesh> HostMesh::on(Context& context) const {
  return std::make_shared<Mesh>(make_mesh(context, host_view(positions), host_view(triangles)));
}

Box3d HostMesh::bounds() const {
  Box3d box;
  for (const Vec3f p : positions) box = merged(box, cast<double>(p));
  return box;
}

HostMesh bumpy_torus(int rings) {
  const int around = rings / 2;
  const auto index = [&](int i, int j) { return i % rings * around + j % around; };
  HostMesh mesh;
  for (int i = 0; i < rings; ++i) {
    for (int j = 0; j < around; ++j) {
      const double u = turn * i / rings;
      const double v = turn * j / around;
      const double tube = 0.35 + 0.04 * std::sin(24 * u) * std::sin(12 * v) +
                          0.008 * std::sin(160 * u) * std::sin(96 * v);
      const double from_axis = 1 + tube * std::cos(v);
      mesh.positions.push_back(
          cast<float>(Vec3d{from_axis * std::cos(u), from_axis * std::sin(u), tube * std::sin(v)}));
      mesh.triangles.push_back({index(i, j), index(i + 1, j), index(i + 1, j + 1)});
      mesh.triangles.push_back({index(i, j), index(i + 1, j + 1), index(i, j + 1)});
    }
  }
  return mesh;
}

HostMesh diagonal_slivers(int count) {
  HostMesh mesh;
  const Vec3d diagonal{1, 1, 1};
  for (int i = 0; i < count; ++i) {
    const Vec3d middle = uniform_point(6L * i) - diagonal / 2.0;
    const Vec3d start = middle - diagonal / 2.0;
    for (const Vec3d p : {start, start + uniform_point(6L * i + 3) * 1e-3, start + diagonal}) {
      mesh.positions.push_back(cast<float>(p));
    }
    mesh.triangles.push_back({3 * i, 3 * i + 1, 3 * i + 2});
  }
  return mesh;
}

std::vector<Instance> sphere_of_instances(int count, double radius, double scale) {
  std::vector<Instance> instances(count);
  for (int i = 0; i < count; ++i) {
    const Vec3d place = on_sphere(1 - (2.0 * i + 1) / count, turn * i * std::numbers::phi) * radius;
    instances[i].transform = Matrix4::translation(place) *
                             Matrix4::rotation(uniform_point(3L * i) * 360.0) *
                             Matrix4::scaling({scale, scale, scale});
  }
  return instances;
}

HostRays camera_rays(int width) {
  const Vec3d eye{0, -2.4, 1.6};
  const Vec3d forward = normalized(-eye);
  const Vec3d right{1, 0, 0};
  const auto offset = [&](int pixel) {
    return (2 * (pixel + 0.5) / width - 1) * std::tan(turn * 25 / 360);
  };
  HostRays rays{.origins = std::vector(std::size_t{1} * width * width, cast<float>(eye)),
                .width = width};
  for (int y = 0; y < width; ++y) {
    const Vec3d row = forward + cross(forward, right) * offset(y);
    for (int x = 0; x < width; ++x)
      rays.directions.push_back(cast<float>(normalized(row + right * offset(x))));
  }
  return rays;
}

HostRays incoherent_rays(const Box3d& box, Index count) {
  HostRays rays;
  for (Index i = 0; i < count; ++i) {
    rays.origins.push_back(cast<float>(box.min + box.size() * uniform_point(5 * i)));
    rays.directions.push_back(
        cast<float>(on_sphere(1 - 2 * uniform(5 * i + 3), turn * uniform(5 * i + 4))));
  }
  return rays;
}

HostRays leak_rays(const HostMesh& torus, int rings) {
  HostRays rays;
  for (const int far_corner : {0, 2}) {
    for (std::size_t cell = 0; cell < torus.positions.size(); ++cell) {
      const Vec3i triangle = torus.triangles[2 * cell];
      const Vec3d target = (cast<double>(torus.positions[triangle.x]) +
                            cast<double>(torus.positions[triangle[far_corner]])) /
                           2.0;
      const int ring = triangle.x / (rings / 2);
      const Vec3f origin = cast<float>(on_sphere(0, turn * (ring + far_corner / 4.0) / rings));
      rays.origins.push_back(origin);
      rays.directions.push_back(cast<float>(target - cast<double>(origin)));
    }
  }
  return rays;
}

}  // namespace trilume::bench
