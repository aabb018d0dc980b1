#include "trilume/mesh/shapes.h"

#include <algorithm>
#include <map>
#include <numbers>

#include "trilume/core/matrix.h"

#include "core/host_memory.h"
#include "core/require.h"
#include "mesh/triangulate/flat_polygon.h"

namespace trilume {
namespace {

constexpr Index max_triangles = 1 << 27;

struct Builder {
  std::vector<Vec3f> positions;
  std::vector<Vec3i> triangles;
  Reservation room;

  /// A closed shape has about half as many positions as triangles, and an open strip as many.
  void reserve(const Context& context, Index triangle_count) {
    room = HostMemory(context).reserve(triangle_count, sizeof(Vec3i) + sizeof(Vec3f));
    positions.reserve(triangle_count / 2 + 2);
    triangles.reserve(triangle_count);
  }

  int add(Vec3d point) {
    positions.push_back(cast<float>(point));
    return static_cast<int>(positions.size()) - 1;
  }
  /// The corners run counter-clockwise. Neighbouring corners may be the same, and the quad is then
  /// a triangle or nothing.
  void add_quad(int a, int b, int c, int d) {
    if (a != b && b != c) triangles.push_back({a, b, c});
    if (c != d && d != a) triangles.push_back({a, c, d});
  }
  Mesh finish(Context& context) const {
    return make_mesh(context, host_view(positions), host_view(triangles));
  }
};

void require_size(std::string_view shape, std::string_view name, double size) {
  require(size > 0 && size < 1e18, "{}: {} must be above 0 and below 1e18, not {}", shape, name,
          size);
}

void require_count(std::string_view shape, std::string_view name, int count, int least,
                   int most = 1 << 20) {
  require(count >= least && count <= most, "{}: {} must be from {} to {}, not {}", shape, name,
          least, most, count);
}

/// Returns a point of the unit circle, which is exact at each quarter turn.
Vec2<double> on_circle(int step, int steps) {
  const Vec3d point = transform_vector(Matrix4::rotation({0, 0, 360.0 * step / steps}), {1, 0, 0});
  return {point.x, point.y};
}

Outline without_repeats(std::string_view shape, const Outline& given) {
  Outline points;
  for (const Vec2<double>& point : given) {
    require(std::fabs(point.x) < 1e18 && std::fabs(point.y) < 1e18, "{}: point {} is not finite",
            shape, &point - given.data());
    if (points.empty() || !(point == points.back())) points.push_back(point);
  }
  return points;
}

Mesh revolve_as(Context& context, std::string_view shape, const Outline& given, int segments) {
  require_count(shape, "segments", segments, 3);
  Outline profile = without_repeats(shape, given);
  double widest = 0;
  for (const Vec2<double>& point : profile) widest = std::max(widest, point.x);
  require(profile.size() >= 2 && widest > 0, "{}: the profile needs two points, one off the axis",
          shape);
  require(2 * std::ssize(profile) * segments <= max_triangles,
          "{}: it would have more than {} triangles", shape, max_triangles);
  // A radius of sin(pi), or a last point that rounding has moved, must not leave a gap.
  const double rounding = 1e-12 * widest;
  for (Vec2<double>& point : profile) {
    require(point.x >= -rounding, "{}: the profile has the negative radius {}", shape, point.x);
    if (point.x <= rounding) point.x = 0;
  }
  const bool is_loop =
      std::hypot(profile.back().x - profile[0].x, profile.back().y - profile[0].y) <= rounding;

  Outline circle(segments);
  for (int k = 0; k < segments; ++k) circle[k] = on_circle(k, segments);
  Builder mesh;
  mesh.reserve(context, 2 * std::ssize(profile) * segments);
  std::vector<int> firsts;
  for (const auto& [radius, y] : std::span(profile).first(profile.size() - (is_loop ? 1 : 0))) {
    firsts.push_back(static_cast<int>(mesh.positions.size()));
    for (int k = 0; k < (radius > 0 ? segments : 1); ++k)
      mesh.add({radius * circle[k].x, y, -radius * circle[k].y});
  }
  const auto corner = [&](std::size_t point, int k) {
    point %= firsts.size();
    return firsts[point] + (profile[point].x > 0 ? k % segments : 0);
  };
  for (std::size_t point = 0; point + 1 < profile.size(); ++point) {
    for (int k = 0; k < segments; ++k) {
      mesh.add_quad(corner(point, k), corner(point, k + 1), corner(point + 1, k + 1),
                    corner(point + 1, k));
    }
  }
  return mesh.finish(context);
}

/// Returns twice the area, which is negative for a polygon that runs clockwise.
double signed_area(const Outline& polygon) {
  double area = 0;
  for (std::size_t k = 1; k + 1 < polygon.size(); ++k)
    area += flat::orient2d(polygon[0], polygon[k], polygon[k + 1]);
  return area;
}

Mesh extrude_as(Context& context, std::string_view shape, const Outline& given, double height,
                double taper) {
  require_size(shape, "height", height);
  require(taper >= 0 && taper < 1e9, "{}: taper cannot be {}", shape, taper);
  Outline polygon = without_repeats(shape, given);
  if (polygon.size() > 1 && polygon.back() == polygon[0]) polygon.pop_back();
  require(polygon.size() >= 3, "{}: the polygon needs three different points", shape);
  const double area = signed_area(polygon);
  if (area < 0) std::ranges::reverse(polygon);

  const Reservation cap_room =
      HostMemory(context).reserve(polygon.size(), triangulation_bytes_per_corner);
  Builder mesh;
  mesh.reserve(context, 4 * std::ssize(polygon));
  const int count = static_cast<int>(polygon.size());
  for (const auto& [x, y] : polygon) mesh.add({x, y, -height / 2});
  std::vector<Vec3i> cap(count - 2);
  (polygon.size() <= max_corners_for_ears ? clip_ears : sweep_polygon)(mesh.positions, cap);
  double covered = 0;
  for (const auto& [a, b, c] : cap)
    covered += std::fabs(flat::orient2d(polygon[a], polygon[b], polygon[c]));
  require(area != 0 && covered <= 1.0001 * std::fabs(area),
          "{}: the polygon crosses itself or has no area", shape);

  for (int k = 0; k < (taper > 0 ? count : 1); ++k)
    mesh.add({taper * polygon[k].x, taper * polygon[k].y, height / 2});
  const auto top = [&](int k) { return count + (taper > 0 ? k : 0); };
  for (const auto& [a, b, c] : cap) {
    mesh.triangles.push_back({a, c, b});
    if (taper > 0) mesh.triangles.push_back({top(a), top(b), top(c)});
  }
  for (int k = 0; k < count; ++k) mesh.add_quad(k, (k + 1) % count, top((k + 1) % count), top(k));
  return mesh.finish(context);
}

/// The icosahedron's corners are the cyclic permutations of (0, +-1, +-golden ratio), and its edges
/// are 2 long. They are returned on the unit sphere.
std::vector<Vec3i> make_icosahedron(std::vector<Vec3d>& corners) {
  for (const double a : {-1.0, 1.0}) {
    for (const double b : {-std::numbers::phi, std::numbers::phi})
      corners.insert(corners.end(), {{0, a, b}, {a, b, 0}, {b, 0, a}});
  }
  const auto is_edge = [&](int a, int b) { return length(corners[a] - corners[b]) < 2.5; };
  std::vector<Vec3i> faces;
  for (int a = 0; a < 12; ++a) {
    for (int b = a + 1; b < 12; ++b) {
      for (int c = a + 1; c < 12; ++c) {
        if (b != c && is_edge(a, b) && is_edge(b, c) && is_edge(c, a) &&
            dot(cross(corners[a], corners[b]), corners[c]) > 0)
          faces.push_back({a, b, c});
      }
    }
  }
  for (Vec3d& corner : corners) corner = normalized(corner);
  return faces;
}

}  // namespace

Mesh make_box(Context& context, Vec3d size) {
  for (int axis = 0; axis < 3; ++axis) require_size("box", "size", size[axis]);
  const double x = size.x / 2;
  const double y = size.y / 2;
  return extrude_as(context, "box", {{-x, -y}, {x, -y}, {x, y}, {-x, y}}, size.z, 1);
}

Mesh make_sphere(Context& context, double radius, int segments, int rings) {
  require_size("sphere", "radius", radius);
  require_count("sphere", "segments", segments, 3);
  if (rings == 0) rings = std::max(2, segments / 2);
  require_count("sphere", "rings", rings, 2);
  Outline profile;
  for (int k = 0; k <= rings; ++k) {
    const auto [cosine, sine] = on_circle(k, 2 * rings);
    profile.push_back({radius * sine, -radius * cosine});
  }
  return revolve_as(context, "sphere", profile, segments);
}

Mesh make_icosphere(Context& context, double radius, int subdivisions) {
  require_size("icosphere", "radius", radius);
  require_count("icosphere", "subdivisions", subdivisions, 0, 9);
  // The last level holds the triangles before it, and each corner in float64 too.
  const Reservation room = HostMemory(context).reserve(Index{20} << 2 * subdivisions, 48);
  std::vector<Vec3d> corners;
  Builder mesh{.triangles = make_icosahedron(corners)};
  for (int level = 0; level < subdivisions; ++level) {
    // Each edge is met once in each direction.
    std::map<std::pair<int, int>, int> waiting;
    const auto middle = [&](int a, int b) {
      if (auto known = waiting.extract({b, a})) return known.mapped();
      corners.push_back(normalized(corners[a] + corners[b]));
      return waiting[{a, b}] = static_cast<int>(corners.size()) - 1;
    };
    for (const auto& [a, b, c] : std::exchange(mesh.triangles, {})) {
      const int ab = middle(a, b);
      const int bc = middle(b, c);
      const int ca = middle(c, a);
      mesh.triangles.insert(mesh.triangles.end(),
                            {{a, ab, ca}, {b, bc, ab}, {c, ca, bc}, {ab, bc, ca}});
    }
  }
  for (const Vec3d corner : corners) mesh.add(corner * radius);
  return mesh.finish(context);
}

Mesh make_cylinder(Context& context, double radius, double height, int segments) {
  require_size("cylinder", "radius", radius);
  require_size("cylinder", "height", height);
  const double y = height / 2;
  return revolve_as(context, "cylinder", {{0, -y}, {radius, -y}, {radius, y}, {0, y}}, segments);
}

Mesh make_cone(Context& context, double radius, double height, double top_radius, int segments) {
  if (radius != 0 || top_radius == 0) require_size("cone", "radius", radius);
  if (top_radius != 0) require_size("cone", "top_radius", top_radius);
  require_size("cone", "height", height);
  const double y = height / 2;
  return revolve_as(context, "cone", {{0, -y}, {radius, -y}, {top_radius, y}, {0, y}}, segments);
}

Mesh make_torus(Context& context, double radius, double tube_radius, int segments,
                int tube_segments) {
  require_size("torus", "radius", radius);
  require_size("torus", "tube_radius", tube_radius);
  require(tube_radius < radius, "torus: tube_radius, {}, must be less than radius, {}", tube_radius,
          radius);
  require_count("torus", "tube_segments", tube_segments, 3);
  Outline profile;
  for (int k = 0; k <= tube_segments; ++k) {
    const auto [cosine, sine] = on_circle(k, tube_segments);
    profile.push_back({radius + tube_radius * cosine, tube_radius * sine});
  }
  return revolve_as(context, "torus", profile, segments);
}

Mesh revolve(Context& context, const Outline& profile, int segments) {
  return revolve_as(context, "revolve", profile, segments);
}

Mesh extrude(Context& context, const Outline& polygon, double height, double taper) {
  return extrude_as(context, "extrude", polygon, height, taper);
}

}  // namespace trilume
