#pragma once

// The headers of NumPy's NPY files. The values follow a header, packed and in C order.

#include <bit>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "trilume/core/portable.h"

namespace trilume {

constexpr std::string_view npy_magic = "\x93NUMPY";

/// Returns NumPy's name (the dtype string) for a type of number, such as "<f4".
template <class T>
  requires std::is_arithmetic_v<T>
std::string npy_type() {
  static_assert(std::endian::native == std::endian::little);
  const char kind = std::is_same_v<T, bool>       ? 'b'
                    : std::is_floating_point_v<T> ? 'f'
                    : std::is_signed_v<T>         ? 'i'
                                                  : 'u';
  return {sizeof(T) == 1 ? '|' : '<', kind, static_cast<char>('0' + sizeof(T))};
}

/// One field of a record.
struct NpyField {
  /// The name is ASCII, without quotes or backslashes.
  std::string name;
  std::string type;
  /// More than one number make the field a vector.
  int count = 1;
};

/// These return the header, which is everything before the values. Its length is a multiple of 64.
/// An empty shape is one value.
std::string npy_header(std::string_view type, const std::vector<Index>& shape);
std::string npy_header(const std::vector<NpyField>& fields, const std::vector<Index>& shape);
/// Returns a header for a list of records. Its length does not depend on their count, so it can be
/// overwritten once the count is known.
std::string npy_list_header(const std::vector<NpyField>& fields, Index count);

Index element_count(const std::vector<Index>& shape);

/// Formats a shape as Python prints it: "()", "(5,)" or "(5, 3)".
std::string describe_shape(const std::vector<Index>& shape);

}  // namespace trilume
