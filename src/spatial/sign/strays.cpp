#include "spatial/sign/strays.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <tuple>
#include <utility>

namespace trilume {
namespace {

using SideList = std::vector<const LooseSide*>;

/// Lists the sides on a border, which are those at whose edge an odd number of triangles meet.
SideList list_border_sides(const std::vector<LooseSide>& sides) {
  SideList border;
  for_each_odd_edge(sides, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) border.push_back(&sides[i]);
  });
  return border;
}

/// An ear is a triangle with just two sides on a border. Returns the one that runs to each tip.
SideList list_ears(const SideList& border, Index triangles) {
  // Each entry counts a triangle's sides, and adds up their starts. For an ear, those are the two
  // ends of the side that runs to its tip.
  std::vector<std::pair<int, std::int32_t>> sums(triangles);
  for (const LooseSide* side : border) {
    ++sums[side->triangle].first;
    sums[side->triangle].second ^= side->ends.x;
  }
  SideList ears;
  for (const LooseSide* side : border) {
    if (sums[side->triangle] == std::pair(2, side->ends.x ^ side->ends.y)) ears.push_back(side);
  }
  return ears;
}

/// A triangular hole, by the corner that lies opposite a known edge.
struct TriangularHole {
  std::int32_t corner;
  /// Twice its area.
  double size;
};

/// The border's sides at the bases of ears, for lookup by either end.
class BorderLinks {
 public:
  BorderLinks(const SideList& border, const SideList& ears, Index positions) {
    std::vector<bool> is_base(positions);
    for (const LooseSide* ear : ears) is_base[ear->ends.x] = is_base[ear->third] = true;
    for (const LooseSide* side : border) {
      const auto [a, b] = side->ends;
      if (is_base[a]) links_.push_back({{a, b}, side->third, side->corners.b});
      if (is_base[b]) links_.push_back({{b, a}, side->third, side->corners.a});
    }
    std::ranges::sort(links_, {}, &Link::ends);
  }

  /// Returns a triangular hole at the ear's base, if the tip is out of its plane.
  std::optional<TriangularHole> find_hole(const LooseSide& ear) const {
    std::int32_t a = ear.ends.x;
    std::int32_t b = ear.third;
    if (links_from(b).size() < links_from(a).size()) std::swap(a, b);
    const Corners<double> p = ear.corners.widened();
    for (const Link& link : links_from(a)) {
      const std::int32_t corner = link.ends.second;
      const auto across = std::ranges::equal_range(links_, std::pair(b, corner), {}, &Link::ends);
      if (across.empty() || std::ranges::count(across, a, &Link::third) > 0) continue;
      const Vec3d normal = cross(p.c - p.a, cast<double>(link.position) - p.a);
      if (std::fabs(dot(normal, p.b - p.a)) > 0.01 * length(normal) * length(p.c - p.a))
        return TriangularHole{corner, length(normal)};
    }
    return std::nullopt;
  }

 private:
  struct Link {
    std::pair<std::int32_t, std::int32_t> ends;
    std::int32_t third;
    /// The position of the second end.
    Vec3f position;
  };

  std::ranges::subrange<std::vector<Link>::const_iterator> links_from(std::int32_t vertex) const {
    return std::ranges::equal_range(links_, vertex, {},
                                    [](const Link& link) { return link.ends.first; });
  }

  std::vector<Link> links_;
};

}  // namespace

std::vector<std::uint32_t> find_stray_triangles(const std::vector<LooseSide>& sides,
                                                Index triangles, Index positions) {
  if (sides.empty()) return {};
  const SideList border = list_border_sides(sides);
  const SideList ears = list_ears(border, triangles);
  if (ears.empty()) return {};
  const BorderLinks links(border, ears, positions);
  // Two ears can lie on one ring of four corners. The stray is then the one that most exceeds its
  // hole.
  std::vector<std::tuple<std::array<std::int32_t, 4>, double, std::uint32_t>> found;
  for (const LooseSide* ear : ears) {
    const std::optional<TriangularHole> hole = links.find_hole(*ear);
    if (!hole) continue;
    std::array ring{ear->ends.x, ear->ends.y, ear->third, hole->corner};
    std::ranges::sort(ring);
    found.emplace_back(ring, hole->size - length(ear->corners.widened().area_vector()),
                       ear->triangle);
  }
  std::ranges::sort(found);
  std::vector<std::uint32_t> strays;
  for (std::size_t k = 0; k < found.size(); ++k) {
    if (k == 0 || std::get<0>(found[k]) != std::get<0>(found[k - 1]))
      strays.push_back(std::get<2>(found[k]));
  }
  return strays;
}

}  // namespace trilume
