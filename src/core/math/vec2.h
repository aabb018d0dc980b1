#pragma once

// Arithmetic on points of a plane. It is not in "trilume/core/vec.h", because programs define these
// operators for `Vec2` themselves, and ours would make their calls ambiguous.

#include "trilume/core/vec.h"

namespace trilume {

template <class T>
TRILUME_HD constexpr Vec2<T> operator+(Vec2<T> a, Vec2<T> b) {
  return {a.x + b.x, a.y + b.y};
}

template <class T>
TRILUME_HD constexpr Vec2<T> operator-(Vec2<T> a, Vec2<T> b) {
  return {a.x - b.x, a.y - b.y};
}

template <class T>
TRILUME_HD constexpr Vec2<T> operator*(Vec2<T> a, std::type_identity_t<T> s) {
  return {a.x * s, a.y * s};
}

template <class T>
TRILUME_HD constexpr T dot(Vec2<T> a, Vec2<T> b) {
  return a.x * b.x + a.y * b.y;
}

/// It is positive when `b` is clockwise from `a` in an image, whose y runs down.
template <class T>
TRILUME_HD constexpr T cross(Vec2<T> a, Vec2<T> b) {
  return a.x * b.y - a.y * b.x;
}

template <class T>
TRILUME_HD constexpr T squared_length(Vec2<T> v) {
  return dot(v, v);
}

template <class T>
TRILUME_HD T length(Vec2<T> v) {
  return std::sqrt(dot(v, v));
}

}  // namespace trilume
