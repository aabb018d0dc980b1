#include "support/shapes.h"

#include <numbers>
#include <random>

namespace trilume {

Mesh Shape::on(Context& context) const {
  Mesh mesh;
  mesh.positions = to_device(context, positions);
  mesh.triangles = to_device(context, triangles);
  return mesh;
}

Shape cube() {
  Shape shape;
  for (int i = 0; i < 8; ++i) {
    shape.positions.push_back({i & 1 ? 1.0f : -1.0f, i & 2 ? 1.0f : -1.0f, i & 4 ? 1.0f : -1.0f});
  }
  const int faces[6][4] = {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4},
                           {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}};
  for (const auto& [a, b, c, d] : faces) {
    shape.triangles.push_back({a, b, c});
    shape.triangles.push_back({a, c, d});
  }
  return shape;
}

Shape sphere(int rings) {
  const int segments = 2 * rings;
  Shape shape;
  shape.positions = {{0, 0, 1}, {0, 0, -1}};
  for (int ring = 1; ring < rings; ++ring) {
    for (int segment = 0; segment < segments; ++segment) {
      const double polar = std::numbers::pi * ring / rings;
      const double around = std::numbers::pi * segment / rings;
      shape.positions.push_back(
          cast<float>(Vec3d{std::sin(polar) * std::cos(around), std::sin(polar) * std::sin(around),
                            std::cos(polar)}));
    }
  }
  const auto at = [&](int ring, int segment) {
    return ring == 0 ? 0 : ring == rings ? 1 : 2 + (ring - 1) * segments + segment % segments;
  };
  for (int ring = 0; ring < rings; ++ring) {
    for (int s = 0; s < segments; ++s) {
      if (ring + 1 < rings) {
        shape.triangles.push_back({at(ring, s), at(ring + 1, s), at(ring + 1, s + 1)});
      }
      if (ring > 0) shape.triangles.push_back({at(ring, s), at(ring + 1, s + 1), at(ring, s + 1)});
    }
  }
  return shape;
}

Shape random_triangles(int count, float size, std::uint32_t seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<float> uniform(-1, 1);
  const auto point = [&] { return Vec3f{uniform(random), uniform(random), uniform(random)}; };
  Shape shape;
  for (int i = 0; i < count; ++i) {
    const Vec3f center = point();
    for (int corner = 0; corner < 3; ++corner) shape.positions.push_back(center + point() * size);
    shape.triangles.push_back({3 * i, 3 * i + 1, 3 * i + 2});
  }
  return shape;
}

}  // namespace trilume
