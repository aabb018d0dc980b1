#pragma once

// Numbers whose type is known only at run time, and the arrays that parsers put them in.

#include <cstddef>
#include <cstdint>

#include "trilume/core/scalar_type.h"

#include "core/parallel/atomic.h"
#include "io/text/shortest.h"

namespace trilume {

/// Calls `work` with a zero of the type.
template <class Work>
TRILUME_INLINE auto with_scalar_type(ScalarType type, const Work& work) {
  // NOLINTBEGIN(bugprone-branch-clone): the types differ
  switch (type) {
    case ScalarType::int8:
      return work(std::int8_t{});
    case ScalarType::uint8:
      return work(std::uint8_t{});
    case ScalarType::int16:
      return work(std::int16_t{});
    case ScalarType::uint16:
      return work(std::uint16_t{});
    case ScalarType::int32:
      return work(std::int32_t{});
    case ScalarType::uint32:
      return work(std::uint32_t{});
    case ScalarType::float32:
      return work(float{});
    default:
      return work(double{});
  }
  // NOLINTEND(bugprone-branch-clone)
}

/// Loads a value from an address of any alignment.
template <class T>
TRILUME_INLINE T load_as(const char* at, bool big_endian = false) {
  char bytes[sizeof(T)];
  memcpy(bytes, at, sizeof(T));
  if (big_endian) {
    for (std::size_t i = 0; i < sizeof(T); ++i) bytes[i] = at[sizeof(T) - 1 - i];
  }
  T value;
  memcpy(&value, bytes, sizeof(T));
  return value;
}

/// Loads a value as float64, which holds every value of every `ScalarType` exactly.
TRILUME_INLINE double load_scalar(const char* at, ScalarType type, bool big_endian = false) {
  return with_scalar_type(type, [&](auto zero) {
    return static_cast<double>(load_as<decltype(zero)>(at, big_endian));
  });
}

/// A strided view of one field of each element of an array.
struct Column {
  std::byte* first = nullptr;
  std::uint16_t stride = 0;
  ScalarType type = ScalarType::float32;

  /// Returns the column of component `k` of vectors of floats or doubles.
  template <class Vector>
  static Column of(Vector* vectors, int k) {
    constexpr std::size_t size = sizeof(vectors->x);
    return {reinterpret_cast<std::byte*>(vectors) + k * size, sizeof(Vector),
            size == 4 ? ScalarType::float32 : ScalarType::float64};
  }

  /// Returns false when the type is an integer type that cannot hold the value.
  TRILUME_INLINE bool store(Index row, double value) const {
    return with_scalar_type(type, [&](auto zero) {
      using T = decltype(zero);
      T& target = *reinterpret_cast<T*>(first + row * stride);
      if constexpr (std::is_integral_v<T>) {
        if (!(std::fabs(value) <= UINT32_MAX)) return false;
        target = static_cast<T>(static_cast<std::int64_t>(value));
        return target == value;
      } else {
        // Every NaN becomes the canonical one, because the devices convert the others differently.
        target = std::isnan(value) ? T{NAN} : static_cast<T>(value);
        return true;
      }
    });
  }
};

/// Whether a value rounds to a finite float32.
TRILUME_INLINE bool fits_float(double value) { return std::fabs(value) < 0x1.ffffffp127; }

/// Reads a decimal number, NaN or infinity, and moves past it. It is rounded once, to float32 if
/// that is the `target`. `separator` becomes '.', ',' or 0. `watch` is null, or the flag of a
/// `Float32Watch`.
TRILUME_INLINE bool read_number(const char*& at, ScalarType target, bool decimal_comma,
                                double& value, char& separator, std::uint32_t* watch = nullptr) {
  const char* end = at;
  Decimal number;
  if (scan_decimal(end, number, decimal_comma) && *end != '#') {
    value = target == ScalarType::float32 ? round_decimal<float>(number)
                                          : round_decimal<double>(number);
    if (watch != nullptr && !is_shortest_float32(number, static_cast<float>(value)))
      atomic_max(*watch, 1);
    separator = number.separator;
    at = end;
    return true;
  }
  float special = 0;
  if (!scan_non_finite(at, special)) return false;
  value = special;
  separator = 0;
  return true;
}

}  // namespace trilume
