#pragma once

// A k-nearest-neighbour (k-NN) search in a point cloud, which stays fast however much the density
// varies.

#include <cstdint>

#include "trilume/core/box.h"
#include "trilume/core/buffer.h"

#include "core/math/bits.h"
#include "core/span.h"

namespace trilume {

/// The neighbours found so far, as indices into `PointBvhView::points`, nearest first.
struct NearestPoints {
  static constexpr int most = 16;
  int count = 0;
  std::uint32_t places[most];
  float squared_distances[most];

  /// Only a point that is nearer than this can join.
  TRILUME_INLINE float limit() const {
    return count < most ? INFINITY : squared_distances[most - 1];
  }

  TRILUME_INLINE void offer(std::uint32_t place, float squared_distance) {
    if (!(squared_distance < limit())) return;
    int k = count < most ? count++ : most - 1;
    for (; k > 0 && squared_distances[k - 1] > squared_distance; --k) {
      places[k] = places[k - 1];
      squared_distances[k] = squared_distances[k - 1];
    }
    places[k] = place;
    squared_distances[k] = squared_distance;
  }
};

/// An implicit BVH: a complete binary tree of boxes over runs of points in Morton order.
struct PointBvhView {
  static constexpr Index leaf_size = 16;

  /// The cloud's distinct points. They are scaled, so that squared distances stay in range.
  Span<const Vec3f> points;
  /// Node 1 is the root, node n has the children 2n and 2n + 1, and the second half are leaves.
  Span<const Box3f> boxes;

  /// Finds the nearest neighbours of `points[place]`, leaving out that point itself.
  TRILUME_INLINE NearestPoints nearest_to(Index place) const {
    const Vec3f center = points[place];
    const Index first_leaf = boxes.size() / 2;
    NearestPoints nearest;
    const auto search = [&](Index leaf) {
      const Index begin = (leaf - first_leaf) * leaf_size;
      for (Index k = begin; k < minimum(begin + leaf_size, points.size()); ++k) {
        const Vec3f apart = points[k] - center;
        if (k != place) nearest.offer(static_cast<std::uint32_t>(k), dot(apart, apart));
      }
    };
    const auto may_hold_one = [&](Index node) {
      const Box3f box = boxes[node];
      const Vec3f gap = maximum(maximum(box.min - center, center - box.max), Vec3f{});
      return dot(gap, gap) < nearest.limit();
    };
    // The search goes upward from the point's own leaf, so that the limit is tight early.
    const Index own_leaf = first_leaf + place / leaf_size;
    search(own_leaf);
    for (Index done = own_leaf; done > 1; done /= 2) {
      const Index top = done ^ 1;
      for (Index node = top;;) {
        if (may_hold_one(node)) {
          if (node < first_leaf) {
            node *= 2;
            continue;
          }
          search(node);
        }
        while (node != top && node % 2 == 1) node /= 2;
        if (node == top) break;
        ++node;
      }
    }
    return nearest;
  }
};

class PointBvh {
 public:
  /// The points must be finite. Where several are equal, only the first is kept.
  PointBvh(Context& context, View<const Vec3f> points);

  PointBvhView view() const { return {points_, boxes_}; }
  Index size() const { return points_.size(); }
  /// For each point in the BVH's order, its row in the cloud. The rows of the repeated points
  /// follow.
  View<const std::uint32_t> rows() const { return rows_; }
  /// The power of two by which the cloud's coordinates were multiplied.
  float scale() const { return scale_; }

 private:
  float scale_ = 1;
  Buffer<std::uint32_t> rows_;
  Buffer<Vec3f> points_;
  Buffer<Box3f> boxes_;
};

}  // namespace trilume
