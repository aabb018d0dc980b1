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

/// NumPy's name for a type of number, such as "<f4".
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
  /// In ASCII, without quotes or backslashes.
  std::string name;
  std::string type;
  /// More than one number make the field a vector.
  int count = 1;
};

/// Everything before the values; its length is a multiple of 64. An empty shape is one value.
std::string npy_header(std::string_view type, const std::vector<Index>& shape);
std::string npy_header(const std::vector<NpyField>& fields, const std::vector<Index>& shape);
/// For a list of records, with one length whatever their count, so that it can be written again.
std::string npy_list_header(const std::vector<NpyField>& fields, Index count);

Index element_count(const std::vector<Index>& shape);

/// As Python prints it: "()", "(5,)" or "(5, 3)".
std::string describe_shape(const std::vector<Index>& shape);

}  // namespace trilume
