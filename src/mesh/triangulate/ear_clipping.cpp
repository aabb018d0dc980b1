// Ear clipping. An ear is a convex corner whose triangle with its two neighbours contains no other
// corner, and every simple polygon has one to cut off (Meisters 1975, "Polygons Have Ears").
//
// Two things keep it fast on usual shapes. Only corners that are not convex can block an ear, and a
// k-d tree finds those. And clipping an ear can change the status of only its two neighbours, so
// ears wait in a priority queue, the shortest diagonal first.

#include <algorithm>
#include <cstdint>
#include <queue>
#include <tuple>
#include <utility>
#include <vector>

#include "mesh/triangulate/flat_polygon.h"

namespace trilume {
namespace {

using namespace flat;

/// An implicit k-d tree of the corners that could block an ear. The node of a range is its middle
/// element.
class Obstacles {
 public:
  Obstacles(const std::vector<Point>& points, const std::vector<int>& corners)
      : place_(points.size(), -1) {
    for (const int corner : corners) nodes_.push_back({.point = points[corner], .corner = corner});
    build(0, size());
    for (int i = 0; i < size(); ++i) place_[nodes_[i].corner] = i;
  }

  void remove(int corner) {
    const int place = std::exchange(place_[corner], -1);
    if (place < 0) return;
    nodes_[place].present = false;
    for (int begin = 0, end = size();;) {
      const int middle = middle_of(begin, end);
      --nodes_[middle].present_below;
      if (place == middle) return;
      std::tie(begin, end) = place < middle ? std::pair{begin, middle} : std::pair{middle + 1, end};
    }
  }

  /// Whether any of them lies in or on the triangle, other than at its corners.
  bool any_within(Point a, Point b, Point c) const { return search({a, b, c}, 0, size()); }

 private:
  struct Node {
    Point point;
    Point min{};
    Point max{};
    int corner;
    int present_below = 0;
    bool present = true;
  };
  struct Ear {
    Point a, b, c;
  };

  int size() const { return static_cast<int>(nodes_.size()); }
  static int middle_of(int begin, int end) { return begin + (end - begin) / 2; }

  void build(int begin, int end) {
    if (begin == end) return;
    Point min = nodes_[begin].point;
    Point max = min;
    for (int i = begin; i < end; ++i) {
      const Point p = nodes_[i].point;
      min = {std::min(min.x, p.x), std::min(min.y, p.y)};
      max = {std::max(max.x, p.x), std::max(max.y, p.y)};
    }
    const bool along_x = max.x - min.x > max.y - min.y;
    const int middle = middle_of(begin, end);
    std::nth_element(nodes_.begin() + begin, nodes_.begin() + middle, nodes_.begin() + end,
                     [&](const Node& p, const Node& q) {
                       return along_x ? p.point.x < q.point.x : p.point.y < q.point.y;
                     });
    nodes_[middle].min = min;
    nodes_[middle].max = max;
    nodes_[middle].present_below = end - begin;
    build(begin, middle);
    build(middle + 1, end);
  }

  static bool may_touch(const Ear& ear, Point min, Point max) {
    const auto& [a, b, c] = ear;
    if (min == max && (min == a || min == b || min == c)) return false;
    if (max.x < std::min({a.x, b.x, c.x}) || min.x > std::max({a.x, b.x, c.x}) ||
        max.y < std::min({a.y, b.y, c.y}) || min.y > std::max({a.y, b.y, c.y})) {
      return false;
    }
    const auto reaches_left_of = [&](Point from, Point to) {
      return orient2d(from, to, {to.y < from.y ? max.x : min.x, to.x > from.x ? max.y : min.y}) >=
             0;
    };
    return reaches_left_of(a, b) && reaches_left_of(b, c) && reaches_left_of(c, a);
  }

  bool search(const Ear& ear, int begin, int end) const {
    if (begin == end) return false;
    const int middle = middle_of(begin, end);
    const Node& node = nodes_[middle];
    if (node.present_below == 0 || !may_touch(ear, node.min, node.max)) return false;
    return (node.present && may_touch(ear, node.point, node.point)) || search(ear, begin, middle) ||
           search(ear, middle + 1, end);
  }

  std::vector<Node> nodes_;
  std::vector<int> place_;
};

class EarClipper {
 public:
  EarClipper(std::span<const Vec3f> points, std::span<Vec3i> triangles)
      : points_(flatten(points)),
        links_(ring(points.size())),
        obstacles_(points_, corners_not_convex()),
        triangles_(triangles) {}

  void run() {
    // Testing every corner again gets past most stalls. The budget keeps that from becoming
    // quadratic.
    auto looks_left = static_cast<std::int64_t>(8 * points_.size() + 4096);
    while (!done()) {
      const std::size_t before = clipped_;
      looks_left -= static_cast<std::int64_t>(points_.size() - clipped_);
      for (const int corner : remaining()) consider(corner);
      clip_queued_ears();
      if (done() || (clipped_ > before && looks_left > 0)) continue;
      if (looks_left > 0 && clip_straight_corners()) continue;
      // The polygon crosses itself, so no triangles cover it.
      do {
        clip(any_corner_);
      } while (looks_left <= 0 && !done());
    }
  }

 private:
  struct Link {
    int previous;
    int next;
    /// Counts changes, so that the queue's older entries can be told from the current one.
    int version = 0;
  };
  /// A queued ear: its diagonal's squared length, its corner and the corner's version.
  using Entry = std::tuple<double, int, int>;

  static std::vector<Link> ring(std::size_t size) {
    const int count = static_cast<int>(size);
    std::vector<Link> links(size);
    for (int k = 0; k < count; ++k) links[k] = {(k + count - 1) % count, (k + 1) % count};
    return links;
  }

  bool done() const { return clipped_ == triangles_.size(); }

  double turn_at(int corner) const {
    return orient2d(points_[links_[corner].previous], points_[corner],
                    points_[links_[corner].next]);
  }

  std::vector<int> remaining() const {
    std::vector<int> corners{any_corner_};
    while (links_[corners.back()].next != any_corner_)
      corners.push_back(links_[corners.back()].next);
    return corners;
  }

  std::vector<int> corners_not_convex() const {
    std::vector<int> corners = remaining();
    std::erase_if(corners, [&](int corner) { return turn_at(corner) > 0; });
    return corners;
  }

  void consider(int corner) {
    const int version = ++links_[corner].version;
    const Point a = points_[links_[corner].previous];
    const Point b = points_[corner];
    const Point c = points_[links_[corner].next];
    if (doubles_back(a, b, c)) {
      queue_.emplace(-1, corner, version);
    } else if (orient2d(a, b, c) > 0 && !obstacles_.any_within(a, b, c)) {
      queue_.emplace(squared_length(c - a), corner, version);
    }
  }

  void clip(int corner) {
    const auto [previous, next, version] = links_[corner];
    triangles_[clipped_++] = {previous, corner, next};
    links_[corner].version = -1;
    links_[previous].next = next;
    links_[next].previous = previous;
    any_corner_ = next;
    obstacles_.remove(corner);
    for (const int neighbor : {previous, next}) {
      if (turn_at(neighbor) > 0) obstacles_.remove(neighbor);
    }
  }

  void clip_queued_ears() {
    while (!queue_.empty() && !done()) {
      const auto [cut, corner, version] = queue_.top();
      queue_.pop();
      if (links_[corner].version != version) continue;
      clip(corner);
      consider(links_[corner].previous);
      consider(links_[corner].next);
    }
  }

  /// Clips collinear corners. Their triangles have no area and are a last resort, but they never
  /// spoil the cover.
  bool clip_straight_corners() {
    const std::size_t before = clipped_;
    for (const int corner : remaining()) {
      if (!done() && turn_at(corner) == 0) clip(corner);
    }
    return clipped_ > before;
  }

  std::vector<Point> points_;
  std::vector<Link> links_;
  int any_corner_ = 0;
  Obstacles obstacles_;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue_;
  std::span<Vec3i> triangles_;
  std::size_t clipped_ = 0;
};

}  // namespace

void clip_ears(std::span<const Vec3f> points, std::span<Vec3i> triangles) {
  EarClipper(points, triangles).run();
}

}  // namespace trilume
