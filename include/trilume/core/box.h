#pragma once

#include <cmath>

#include "trilume/core/vec.h"

namespace trilume {

/// An axis-aligned box. It starts empty.
template <class T>
struct Box3 {
  Vec3<T> min{INFINITY, INFINITY, INFINITY};
  Vec3<T> max{-INFINITY, -INFINITY, -INFINITY};

  TRILUME_HD bool empty() const { return !(min.x <= max.x); }
  TRILUME_HD Vec3<T> size() const { return max - min; }
  TRILUME_HD Vec3<T> center() const { return min * T(0.5) + max * T(0.5); }

  TRILUME_HD friend Box3 merged(const Box3& a, const Box3& b) {
    return {minimum(a.min, b.min), maximum(a.max, b.max)};
  }
  TRILUME_HD friend Box3 merged(const Box3& box, Vec3<T> point) {
    return {minimum(box.min, point), maximum(box.max, point)};
  }
  TRILUME_HD friend bool operator==(const Box3& a, const Box3& b) {
    return a.min == b.min && a.max == b.max;
  }
};

using Box3f = Box3<float>;
using Box3d = Box3<double>;

}  // namespace trilume
