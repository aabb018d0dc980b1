#include "trilume/photon/pmt.h"

#include <algorithm>

#include "trilume/photon/options.h"

#include "core/require.h"

namespace trilume::photon {
namespace {

using Point = Vec2<double>;

/// Returns the profile as one that starts on the axis, runs upward and ends on the axis.
Outline closed_upward(Outline profile) {
  profile.erase(std::unique(profile.begin(), profile.end()), profile.end());
  require(profile.size() >= 2, "pmt: the profile needs two points");
  double widest = 0;
  for (const auto& [radius, y] : profile) {
    require(std::isfinite(radius) && std::isfinite(y), "pmt: the profile is not finite");
    widest = std::max(widest, radius);
  }
  if (profile.front().y > profile.back().y) std::ranges::reverse(profile);
  const double rounding = 1e-12 * widest;
  if (std::fabs(profile.front().x) > rounding) profile.insert(profile.begin(), profile.front());
  if (std::fabs(profile.back().x) > rounding) profile.push_back(profile.back());
  profile.front().x = profile.back().x = 0;
  require(profile.size() >= 3, "pmt: the profile needs a point off the axis");
  for (std::size_t k = 1; k + 1 < profile.size(); ++k) {
    require(profile[k].x > 0,
            "pmt: the profile has the radius {} at y = {}; between its ends it must be above 0",
            profile[k].x, profile[k].y);
  }
  return profile;
}

/// The line through one segment of the profile, after it has been offset inward.
struct Line {
  Point start;
  Point along;
};

Point intersection(const Line& a, const Line& b) {
  const double sine = a.along.x * b.along.y - a.along.y * b.along.x;
  if (std::fabs(sine) < 1e-9) return b.start;
  const double t =
      ((b.start.x - a.start.x) * b.along.y - (b.start.y - a.start.y) * b.along.x) / sine;
  return {a.start.x + t * a.along.x, a.start.y + t * a.along.y};
}

double distance_to(const Outline& profile, Point point) {
  double least = INFINITY;
  for (std::size_t k = 1; k < profile.size(); ++k) {
    const Vec3d side{profile[k].x - profile[k - 1].x, profile[k].y - profile[k - 1].y, 0};
    const Vec3d from{point.x - profile[k - 1].x, point.y - profile[k - 1].y, 0};
    least = std::min(least,
                     length(from - side * std::clamp(dot(from, side) / dot(side, side), 0.0, 1.0)));
  }
  return least;
}

/// Offsets the profile inward, with mitred corners. A segment that its neighbours squeeze out is
/// dropped.
Outline inset(const Outline& profile, double thickness) {
  // The axis closes the profile at both ends.
  std::vector<Line> lines{{{0, 0}, {0, -1}}};
  for (std::size_t k = 1; k < profile.size(); ++k) {
    const Point from = profile[k - 1];
    const Vec3d along = normalized(Vec3d{profile[k].x - from.x, profile[k].y - from.y, 0});
    lines.push_back(
        {{from.x - thickness * along.y, from.y + thickness * along.x}, {along.x, along.y}});
  }
  lines.push_back(lines.front());
  while (lines.size() > 3) {
    Outline inner;
    for (std::size_t k = 1; k < lines.size(); ++k)
      inner.push_back(intersection(lines[k - 1], lines[k]));
    inner.front().x = inner.back().x = 0;
    std::size_t worst = 0;
    double least = 0;
    for (std::size_t k = 1; k < inner.size(); ++k) {
      const double size = (inner[k].x - inner[k - 1].x) * lines[k].along.x +
                          (inner[k].y - inner[k - 1].y) * lines[k].along.y;
      if (size > least) continue;
      least = size;
      worst = k;
    }
    if (worst == 0) {
      const auto fits = [&](Point point) {
        return point.x >= 0 && distance_to(profile, point) > 0.9 * thickness;
      };
      if (inner.front().y < inner.back().y && std::ranges::all_of(inner, fits)) return inner;
      break;
    }
    lines.erase(lines.begin() + static_cast<std::ptrdiff_t>(worst));
  }
  throw ArgumentError(
      fmt::format("pmt: glass {} thick does not fit inside the profile", thickness));
}

/// Adds a point wherever the profile crosses y = 0, so that no triangle lies on both sides of the
/// photocathode's edge.
Outline cut_at_equator(const Outline& profile) {
  Outline cut{profile[0]};
  for (std::size_t k = 1; k < profile.size(); ++k) {
    const auto [a, b] = std::pair(profile[k - 1], profile[k]);
    const double along = a.y * b.y < 0 ? a.y / (a.y - b.y) : 0;
    if (along > 1e-4 && along < 1 - 1e-4) cut.push_back({std::lerp(a.x, b.x, along), 0});
    cut.push_back(b);
  }
  return cut;
}

}  // namespace

Solid make_pmt(Context& context, const Outline& profile, const PmtOptions& options) {
  require_in_range(options, "pmt");
  const Outline outer_profile = closed_upward(profile);
  const Outline inner_profile = cut_at_equator(inset(outer_profile, options.glass_thickness));
  require(inner_profile.back().y > 0,
          "pmt: the vacuum does not reach above y = 0, where the photocathode is");
  const Mesh outer = revolve(context, outer_profile, options.segments);
  const Mesh inner = revolve(context, inner_profile, options.segments);

  std::vector<Vec3f> positions = to_host(context, outer.positions);
  std::vector<Vec3i> triangles = to_host(context, outer.triangles);
  const auto shift = static_cast<std::int32_t>(positions.size());
  const std::vector<Vec3f> inner_positions = to_host(context, inner.positions);
  positions.insert(positions.end(), inner_positions.begin(), inner_positions.end());
  // Each triangle is of the glass (0), the photocathode (1) or the back (2).
  std::vector<std::int32_t> kinds(triangles.size(), 0);
  for (const auto& [a, b, c] : to_host(context, inner.triangles)) {
    triangles.push_back({a + shift, b + shift, c + shift});
    kinds.push_back(inner_positions[a].y + inner_positions[b].y + inner_positions[c].y > 0 ? 1 : 2);
  }
  Solid pmt{.name = "pmt",
            .mesh = std::make_shared<const Mesh>(
                make_mesh(context, host_view(positions), host_view(triangles))),
            .inside = {{options.glass, options.vacuum, options.vacuum}, kinds},
            .outside = {{options.outside, options.glass, options.glass}, kinds},
            .surface = {{"", options.photocathode, options.back}, kinds},
            .sensor = true};
  constexpr std::uint32_t colors[] = {0xE6FFFFFF, 0x00C8963C, 0x00A0A4AA};
  for (const std::int32_t kind : kinds) pmt.colors.push_back(colors[kind]);
  return pmt;
}

}  // namespace trilume::photon
