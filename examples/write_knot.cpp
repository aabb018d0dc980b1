// Writes the demo's model: a trefoil knot of fluted rope.
//
//     write_knot knot.obj

#include <cmath>
#include <iostream>
#include <numbers>
#include <vector>

#include "trilume/core/error.h"
#include "trilume/io/mesh_file.h"
#include "trilume/mesh/normals.h"

using namespace trilume;

namespace {

constexpr int rings = 1600;
constexpr int ring_points = 160;
constexpr double turn = 2 * std::numbers::pi;

Vec3d center_line(double t) {
  return {std::sin(t) + 2 * std::sin(2 * t), 2 * std::cos(2 * t) - std::cos(t),
          -1.15 * std::sin(3 * t)};
}

Vec3f surface_point(double along, double around) {
  const Vec3d tangent = normalized(center_line(along + 1e-4) - center_line(along - 1e-4));
  const Vec3d side = normalized(cross(tangent, {0, 0, 1}));
  const double radius = 0.52 + 0.09 * std::cos(7 * around + 33 * along);
  return cast<float>(center_line(along) +
                     (side * std::cos(around) + cross(tangent, side) * std::sin(around)) * radius);
}

Mesh make_knot(Context& context) {
  const auto index = [](int ring, int k) { return ring % rings * ring_points + k % ring_points; };
  std::vector<Vec3f> positions;
  std::vector<Vec3i> triangles;
  for (int ring = 0; ring < rings; ++ring) {
    for (int k = 0; k < ring_points; ++k) {
      positions.push_back(surface_point(turn * ring / rings, turn * k / ring_points));
      triangles.push_back({index(ring, k), index(ring, k + 1), index(ring + 1, k)});
      triangles.push_back({index(ring + 1, k), index(ring, k + 1), index(ring + 1, k + 1)});
    }
  }
  Mesh mesh = make_mesh(context, host_view(positions), host_view(triangles));
  mesh.normals = vertex_normals(context, mesh);
  mesh.normal_triangles = to_device(context, mesh.triangles);
  return mesh;
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 2) {
    std::cerr << "usage: write_knot OUT.obj\n";
    return 2;
  }
  try {
    Context context;
    save_mesh(context, make_knot(context), arguments[1]);
  } catch (const Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
