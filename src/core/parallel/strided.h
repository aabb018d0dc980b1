#pragma once

// Arrays as other libraries hand them over: of any type of number, with any strides.

#include <cstddef>
#include <cstdint>
#include <optional>

#include "trilume/core/context.h"
#include "trilume/core/portable.h"

namespace trilume {

struct NumberType {
  enum class Kind : std::uint8_t { boolean, integer, unsigned_integer, real, bfloat };
  Kind kind = Kind::real;
  /// The size of one number is 1, 2, 4 or 8 bytes.
  std::uint8_t bytes = 4;

  TRILUME_HD friend constexpr bool operator==(NumberType a, NumberType b) {
    return a.kind == b.kind && a.bytes == b.bytes;
  }
};

struct StridedArray {
  static constexpr int max_axes = 8;
  /// On a GPU, each number is aligned to its size.
  const std::byte* data = nullptr;
  NumberType type;
  int axes = 0;
  Index shape[max_axes]{};
  /// Strides are in bytes, and can be negative or zero.
  Index strides[max_axes]{};
};

/// Packs an array that is on the context's device, in C order. `type` may be the array's own,
/// float32 or float64 or, for an array of integers, any type of integer (up to 2^53). Returns
/// the index of the first number that does not fit, if there is one.
std::optional<Index> pack_numbers(Context& context, const StridedArray& array, NumberType type,
                                  std::byte* packed);

}  // namespace trilume
