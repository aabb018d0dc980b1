#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "trilume/core/portable.h"

namespace trilume {

template <class T>
struct Vec2 {
  T x, y;

  TRILUME_HD friend constexpr bool operator==(Vec2 a, Vec2 b) { return a.x == b.x && a.y == b.y; }
};

template <class T>
struct Vec3 {
  T x, y, z;

  // These use selects, not pointer arithmetic, so that a run-time index keeps the vector in GPU
  // registers.
  TRILUME_HD constexpr T operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  TRILUME_HD constexpr void set(int axis, T value) { (axis == 0 ? x : axis == 1 ? y : z) = value; }

  TRILUME_HD friend constexpr bool operator==(Vec3 a, Vec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
  }
  TRILUME_HD friend constexpr Vec3 operator+(Vec3 a, Vec3 b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
  }
  TRILUME_HD friend constexpr Vec3 operator-(Vec3 a, Vec3 b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
  }
  TRILUME_HD friend constexpr Vec3 operator-(Vec3 a) { return {-a.x, -a.y, -a.z}; }
  /// Multiplies component by component.
  TRILUME_HD friend constexpr Vec3 operator*(Vec3 a, Vec3 b) {
    return {a.x * b.x, a.y * b.y, a.z * b.z};
  }
  TRILUME_HD friend constexpr Vec3 operator*(Vec3 a, T s) { return {a.x * s, a.y * s, a.z * s}; }
  TRILUME_HD friend constexpr Vec3 operator*(T s, Vec3 a) { return a * s; }
  TRILUME_HD friend constexpr Vec3 operator/(Vec3 a, T s) { return {a.x / s, a.y / s, a.z / s}; }
  TRILUME_HD constexpr Vec3& operator+=(Vec3 other) { return *this = *this + other; }
};

/// A four-component vector, aligned for the widest loads.
template <class T>
struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) Vec4 {
  T x, y, z, w;

  TRILUME_HD friend constexpr bool operator==(Vec4 a, Vec4 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z && a.w == b.w;
  }
};

using Vec2f = Vec2<float>;
using Vec2i = Vec2<std::int32_t>;
using Vec3f = Vec3<float>;
using Vec3d = Vec3<double>;
using Vec3i = Vec3<std::int32_t>;
using Vec4f = Vec4<float>;
using Vec4d = Vec4<double>;

template <class To, class From>
TRILUME_HD constexpr Vec3<To> cast(Vec3<From> v) {
  return {static_cast<To>(v.x), static_cast<To>(v.y), static_cast<To>(v.z)};
}

template <class T>
TRILUME_HD constexpr T dot(Vec3<T> a, Vec3<T> b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class T>
TRILUME_HD constexpr Vec3<T> cross(Vec3<T> a, Vec3<T> b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <class T>
TRILUME_HD T length(Vec3<T> v) {
  return std::sqrt(dot(v, v));
}

/// The unit vector along `v`; zero when `v` has no length.
template <class T>
TRILUME_HD Vec3<T> normalized(Vec3<T> v) {
  const T size = length(v);
  return size > 0 ? v / size : Vec3<T>{};
}

template <class T>
TRILUME_HD bool is_finite(Vec3<T> v) {
  return std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z);
}

/// The lesser of two numbers, neither of them NaN. Unlike `std::min`, it runs on the GPU.
template <class T>
  requires std::is_arithmetic_v<T>
TRILUME_HD T minimum(T a, T b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, float>) return fminf(a, b);
#endif
  return a < b ? a : b;
}

/// The greater of two numbers, neither of them NaN.
template <class T>
  requires std::is_arithmetic_v<T>
TRILUME_HD T maximum(T a, T b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, float>) return fmaxf(a, b);
#endif
  return a > b ? a : b;
}

template <class T>
TRILUME_HD Vec3<T> minimum(Vec3<T> a, Vec3<T> b) {
  return {minimum(a.x, b.x), minimum(a.y, b.y), minimum(a.z, b.z)};
}

template <class T>
TRILUME_HD Vec3<T> maximum(Vec3<T> a, Vec3<T> b) {
  return {maximum(a.x, b.x), maximum(a.y, b.y), maximum(a.z, b.z)};
}

template <class T>
TRILUME_HD Vec3<T> absolute(Vec3<T> v) {
  return {std::fabs(v.x), std::fabs(v.y), std::fabs(v.z)};
}

template <class T>
TRILUME_HD T max_component(Vec3<T> v) {
  return maximum(v.x, maximum(v.y, v.z));
}

}  // namespace trilume
