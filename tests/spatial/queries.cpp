#include "spatial/queries.h"

#include <array>
#include <numbers>
#include <random>

namespace trilume {
namespace {

std::array<Vec3d, 3> placed(const Shape& shape, const Matrix4& matrix, int triangle) {
  const auto corner = [&](int c) {
    return transform_point(matrix, cast<double>(shape.positions[shape.triangles[triangle][c]]));
  };
  return {corner(0), corner(1), corner(2)};
}

}  // namespace

DeviceRays::DeviceRays(Context& context, const RayList& list)
    : origins(to_device(context, list.origins)), directions(to_device(context, list.directions)) {}

Rays DeviceRays::view(Rays options) const {
  options.origins = origins;
  options.directions = directions;
  return options;
}

HitList HitList::of(Context& context, const Hits& hits) {
  return {to_host(context, hits.t), to_host(context, hits.triangle),
          to_host(context, hits.instance), to_host(context, hits.uv)};
}

HitList cast_rays(Context& context, const Scene& scene, const RayList& list, const Rays& options) {
  return HitList::of(context, raycast(context, scene, DeviceRays(context, list).view(options)));
}

std::vector<Vec3f> random_points(int count, float spread) {
  std::mt19937 random(count);
  std::uniform_real_distribution<float> uniform(-spread, spread);
  std::vector<Vec3f> points(count);
  for (Vec3f& point : points) point = {uniform(random), uniform(random), uniform(random)};
  return points;
}

RayList random_rays(int count) {
  const std::vector<Vec3f> points = random_points(2 * count);
  RayList rays;
  for (int i = 0; i < count; ++i) rays.add(points[2 * i], points[2 * i + 1] * 0.5f - points[2 * i]);
  return rays;
}

RayList picture_rays(int width, bool parallel) {
  const Vec3f forward{-2, -3, -4};
  const auto across = [&](int pixel) {
    return 3 * static_cast<float>(pixel) / static_cast<float>(width) - 1.5f;
  };
  RayList rays;
  for (int i = 0; i < width * width; ++i) {
    const Vec3f target{across(i % width), across(i / width), 0};
    rays.add(parallel ? target - forward : -forward, parallel ? forward : target + forward);
  }
  return rays;
}

RayList rays_through_seams(const Shape& shape) {
  RayList rays;
  for (const Vec3f origin : {Vec3f{}, Vec3f{0.3f, -0.2f, 0.1f}}) {
    for (const Vec3i t : shape.triangles) {
      for (int c = 0; c < 3; ++c) {
        const Vec3f corner = shape.positions[t[c]];
        rays.add(origin, corner - origin);
        rays.add(origin, (corner + shape.positions[t[(c + 1) % 3]]) * 0.5f - origin);
      }
    }
  }
  return rays;
}

Shape diagonal_rod(int sides, float radius) {
  Shape rod{{{-1, -1, -1}, {1, 1, 1}}, {}};
  const auto at = [&](int side, int end) { return 2 + side % sides * 2 + end; };
  for (int k = 0; k < sides; ++k) {
    const double angle = 2 * std::numbers::pi * k / sides;
    const Vec3f out = cast<float>(normalized(Vec3d{1, -1, 0}) * std::cos(angle) +
                                  normalized(Vec3d{1, 1, -2}) * std::sin(angle)) *
                      radius;
    rod.positions.insert(rod.positions.end(), {rod.positions[0] + out, rod.positions[1] + out});
    rod.triangles.insert(rod.triangles.end(), {{at(k, 0), at(k + 1, 0), at(k + 1, 1)},
                                               {at(k, 0), at(k + 1, 1), at(k, 1)},
                                               {0, at(k + 1, 0), at(k, 0)},
                                               {1, at(k, 1), at(k + 1, 1)}});
  }
  return rod;
}

std::vector<Instance> scattered_instances(int count) {
  const std::vector<Vec3f> numbers = random_triangles(count, 1, 9).positions;
  std::vector<Instance> instances;
  for (int i = 0; i < count; ++i) {
    const Vec3d scale{i % 2 == 0 ? 0.2 : -0.2, 0.1, 0.3};
    instances.push_back({0, Matrix4::translation(cast<double>(numbers[3 * i]) * 0.5) *
                                Matrix4::rotation(cast<double>(numbers[3 * i + 1]) * 180.0) *
                                Matrix4::scaling(scale)});
  }
  return instances;
}

Scene make_scene(Context& context, const Shape& shape, const std::vector<Instance>& instances) {
  return {context, {std::make_shared<Mesh>(shape.on(context))}, instances};
}

Crossing cross_plane(const Shape& shape, const Matrix4& matrix, int triangle, Vec3f origin,
                     Vec3f direction) {
  const auto [a, b, c] = placed(shape, matrix, triangle);
  const Vec3d ab = b - a;
  const Vec3d ac = c - a;
  const Vec3d d = cast<double>(direction);
  const Vec3d from_a = cast<double>(origin) - a;
  const double determinant = dot(ab, cross(d, ac));
  if (determinant == 0) return {INFINITY, -1, -1};
  return {dot(ac, cross(from_a, ab)) / determinant, dot(from_a, cross(d, ac)) / determinant,
          dot(d, cross(from_a, ab)) / determinant};
}

Nearest nearest_on(const Shape& shape, const Matrix4& matrix, int triangle, Vec3d point) {
  const std::array<Vec3d, 3> p = placed(shape, matrix, triangle);
  Nearest best;
  const auto consider = [&](Vec3d candidate) {
    if (length(candidate - point) < best.distance) best = {length(candidate - point), candidate};
  };
  for (int k = 0; k < 3; ++k) {
    const Vec3d edge = p[(k + 1) % 3] - p[k];
    consider(edge == Vec3d{}
                 ? p[k]
                 : p[k] + edge * std::clamp(dot(point - p[k], edge) / dot(edge, edge), 0.0, 1.0));
  }
  const Vec3d e = p[1] - p[0];
  const Vec3d f = p[2] - p[0];
  const Vec3d d = point - p[0];
  const double determinant = dot(e, e) * dot(f, f) - dot(e, f) * dot(e, f);
  if (determinant <= 0) return best;
  const double u = (dot(d, e) * dot(f, f) - dot(d, f) * dot(e, f)) / determinant;
  const double v = (dot(d, f) * dot(e, e) - dot(d, e) * dot(e, f)) / determinant;
  if (u >= 0 && v >= 0 && u + v <= 1) consider(p[0] + e * u + f * v);
  return best;
}

Nearest brute_closest(const Shape& shape, const std::vector<Instance>& instances, Vec3d point) {
  Nearest best;
  for (const Instance& instance : instances) {
    for (int triangle = 0; triangle < std::ssize(shape.triangles); ++triangle) {
      const Nearest own = nearest_on(shape, instance.transform, triangle, point);
      if (own.distance < best.distance) best = own;
    }
  }
  return best;
}

double brute_winding(const Shape& shape, const std::vector<Instance>& instances, Vec3d point) {
  double sum = 0;
  for (const Instance& instance : instances) {
    const double side = linear_determinant(instance.transform) < 0 ? -1 : 1;
    for (int triangle = 0; triangle < std::ssize(shape.triangles); ++triangle) {
      std::array<Vec3d, 3> p = placed(shape, instance.transform, triangle);
      for (Vec3d& corner : p) corner = normalized(corner - point);
      const double volume = dot(p[0], cross(p[1], p[2]));
      if (volume == 0) continue;
      double excess = -std::numbers::pi;
      for (int k = 0; k < 3; ++k) {
        excess += std::atan2(std::fabs(volume),
                             dot(cross(p[k], p[(k + 1) % 3]), cross(p[k], p[(k + 2) % 3])));
      }
      sum += side * std::copysign(excess, volume);
    }
  }
  return sum / (4 * std::numbers::pi);
}

}  // namespace trilume
