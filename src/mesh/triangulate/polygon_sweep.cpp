// Sweep-line triangulation, which does the partition into monotone pieces and their triangulation
// in one pass (de Berg et al. 2008, "Computational Geometry: Algorithms and Applications", chapter
// 3). A line sweeps up the polygon. Each interval of the line that lies inside is a region, which
// keeps the corners below that still need a triangle as a reflex chain.

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <set>
#include <tuple>
#include <utility>

#include "mesh/triangulate/flat_polygon.h"

namespace trilume {
namespace {

using namespace flat;

class TriangleList {
 public:
  explicit TriangleList(std::span<Vec3i> storage) : storage_(storage) {}

  bool is_full() const { return size_ == storage_.size(); }
  void clear() { size_ = 0; }

  /// Sorting the corners into the polygon's order gives the triangle the polygon's winding.
  void add(int a, int b, int c) {
    std::array corners{a, b, c};
    std::ranges::sort(corners);
    if (!is_full()) storage_[size_++] = {corners[0], corners[1], corners[2]};
  }

 private:
  std::span<Vec3i> storage_;
  std::size_t size_ = 0;
};

/// Cuts off repeated points and spikes as triangles of no area, and returns the corners that are
/// left.
std::vector<int> clean_ring(const std::vector<Point>& points, TriangleList& triangles) {
  std::vector<int> ring;
  std::size_t first = 0;
  const auto cut = [&](int a, int b, int c) {
    const bool is_cut = doubles_back(points[a], points[b], points[c]);
    if (is_cut) triangles.add(a, b, c);
    return is_cut;
  };
  for (int corner = 0; corner < std::ssize(points); ++corner) {
    while (ring.size() >= 2 && cut(ring.end()[-2], ring.back(), corner)) ring.pop_back();
    ring.push_back(corner);
  }
  while (ring.size() - first >= 3) {
    if (cut(ring.end()[-2], ring.back(), ring[first])) {
      ring.pop_back();
    } else if (cut(ring.back(), ring[first], ring[first + 1])) {
      ++first;
    } else {
      break;
    }
  }
  return {ring.begin() + static_cast<Index>(first), ring.end()};
}

/// Moves each point inward by far less than float32 can tell, which separates points that touch.
std::vector<Point> shrunk(const std::vector<Point>& points, const std::vector<int>& ring) {
  double size = 0;
  for (const Point p : points) size = std::max({size, std::fabs(p.x), std::fabs(p.y)});
  const auto direction = [&](int from, int to) {
    return normalized(Vec3d{points[to].x - points[from].x, points[to].y - points[from].y, 0});
  };
  std::vector<Point> result;
  for (std::size_t i = 0; i < ring.size(); ++i) {
    const Vec3d along = normalized(direction(ring[(i + ring.size() - 1) % ring.size()], ring[i]) +
                                   direction(ring[i], ring[(i + 1) % ring.size()])) *
                        (size * 0x1p-38);
    result.push_back({points[ring[i]].x - along.y, points[ring[i]].y + along.x});
  }
  return result;
}

/// In this class, a corner is an index into `ring`.
class Sweep {
 public:
  Sweep(std::vector<Point> points, const std::vector<int>& ring, TriangleList& triangles)
      : points_(std::move(points)),
        ring_(ring),
        triangles_(triangles),
        regions_(LeftToRight{this}),
        region_ending_at_(ring.size(), regions_.end()) {}

  /// Sweeps the polygon, and stops early if it crosses itself.
  void run() {
    std::vector<int> order(ring_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, [&](int a, int b) { return is_below(a, b); });
    for (const int corner : order) {
      if (!visit(corner)) return;
    }
  }

 private:
  struct Chain {
    std::vector<int> corners;
    /// Whether the chain's last corner is on the region's left side.
    bool on_left = false;
  };
  /// The fields are mutable because changing them never changes the region's order in the set.
  struct Region {
    /// The corner at which the region's left edge starts. The edge ends at the corner before that.
    mutable int edge;
    mutable Chain chain;
    /// After a merge vertex, this is the right region's chain, until the next corner joins the two.
    mutable Chain right_chain;
  };
  struct LeftToRight {
    using is_transparent = void;
    const Sweep* sweep;

    bool operator()(const Region& region, int corner) const {
      return sweep->side(region, corner) < 0;
    }
    bool operator()(const Region& a, const Region& b) const {
      return sweep->is_below(a.edge, b.edge) ? sweep->side(a, b.edge) < 0
                                             : sweep->side(b, a.edge) > 0;
    }
  };
  using Regions = std::multiset<Region, LeftToRight>;

  int previous(int corner) const {
    return corner == 0 ? static_cast<int>(ring_.size()) - 1 : corner - 1;
  }
  int next(int corner) const { return corner + 1 == std::ssize(ring_) ? 0 : corner + 1; }
  bool is_below(int a, int b) const {
    return std::tie(points_[a].y, points_[a].x, a) < std::tie(points_[b].y, points_[b].x, b);
  }
  double bend(int a, int b, int c) const { return orient2d(points_[a], points_[b], points_[c]); }
  /// The result is negative for a corner to the right of the region's left edge.
  double side(const Region& region, int corner) const {
    return bend(region.edge, previous(region.edge), corner);
  }

  bool visit(int corner) {
    const bool edge_ends = is_below(next(corner), corner);
    const bool edge_starts = is_below(corner, previous(corner));
    const bool convex = bend(previous(corner), corner, next(corner)) > 0;
    if (edge_ends) {
      const auto region = region_ending_at_[corner];
      if (edge_starts) {
        pass_on_left(*region, corner);
        region->edge = corner;
        region_ending_at_[previous(corner)] = region;
        return true;
      }
      if (convex) {
        close(region->chain, corner);
        close(region->right_chain, corner);
      } else if (!merge(region, corner)) {
        return false;
      }
      regions_.erase(region);
      return true;
    }
    if (edge_starts && convex) {
      start_region(corner, {{corner}});
      return true;
    }
    const auto right = regions_.lower_bound(corner);
    if (right == regions_.begin()) return false;
    edge_starts ? split(*std::prev(right), corner) : pass_on_right(*std::prev(right), corner);
    return true;
  }

  void start_region(int corner, Chain chain) {
    region_ending_at_[previous(corner)] = regions_.insert({corner, std::move(chain)});
  }

  void pass_on_left(const Region& region, int corner) {
    if (!region.right_chain.corners.empty()) {
      close(region.chain, corner);
      std::swap(region.chain, region.right_chain);
    }
    extend(region.chain, corner, true);
  }

  void pass_on_right(const Region& region, int corner) {
    close(region.right_chain, corner);
    extend(region.chain, corner, false);
  }

  bool merge(Regions::iterator right, int corner) {
    if (right == regions_.begin()) return false;
    const Region& left = *std::prev(right);
    pass_on_right(left, corner);
    pass_on_left(*right, corner);
    left.right_chain = std::move(right->chain);
    return true;
  }

  void split(const Region& region, int corner) {
    Chain right = std::exchange(region.right_chain, {});
    if (right.corners.empty()) {
      right.corners = {region.chain.corners.back()};
      if (region.chain.on_left) std::swap(right, region.chain);
    }
    extend(region.chain, corner, false);
    extend(right, corner, true);
    start_region(corner, std::move(right));
  }

  void extend(Chain& chain, int corner, bool on_left) {
    std::vector<int>& waiting = chain.corners;
    if (on_left != chain.on_left) {
      const int last = waiting.back();
      close(chain, corner);
      waiting.push_back(last);
    }
    while (waiting.size() >= 2 &&
           bend(waiting.end()[-2], waiting.back(), corner) * (on_left ? -1 : 1) > 0) {
      add_triangle(waiting.end()[-2], waiting.back(), corner);
      waiting.pop_back();
    }
    waiting.push_back(corner);
    chain.on_left = on_left;
  }

  /// Empties a chain into a fan of triangles from a corner that sees all of it.
  void close(Chain& chain, int corner) {
    for (std::size_t i = 1; i < chain.corners.size(); ++i)
      add_triangle(chain.corners[i - 1], chain.corners[i], corner);
    chain.corners.clear();
  }

  void add_triangle(int a, int b, int c) { triangles_.add(ring_[a], ring_[b], ring_[c]); }

  std::vector<Point> points_;
  const std::vector<int>& ring_;
  TriangleList& triangles_;
  Regions regions_;
  std::vector<Regions::iterator> region_ending_at_;
};

}  // namespace

void sweep_polygon(std::span<const Vec3f> points, std::span<Vec3i> triangles) {
  const std::vector<Point> flat_points = flatten(points);
  TriangleList list(triangles);
  const std::vector<int> ring = clean_ring(flat_points, list);
  if (ring.size() >= 3) Sweep(shrunk(flat_points, ring), ring, list).run();
  if (list.is_full()) return;
  // The polygon crosses itself, so no triangles cover it.
  list.clear();
  for (int corner = 2; corner < std::ssize(points); ++corner) list.add(0, corner - 1, corner);
}

}  // namespace trilume
