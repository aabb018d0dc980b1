#pragma once

// The headers of NumPy's NPY files. The values follow a header, packed and in C order.

#include <bit>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "io/file/input_file.h"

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

/// Returns the header, which is everything before the values. Its length is a multiple of 64, and
/// leaves room for at least `spare_bytes` more. `type` is a dtype string, or a Python list of a
/// record's fields. An empty shape is one value.
std::string npy_header(std::string_view type, const std::vector<Index>& shape,
                       Index spare_bytes = 0);

Index element_count(const std::vector<Index>& shape);

/// Formats a shape as Python prints it: "()", "(5,)" or "(5, 3)".
std::string describe_shape(const std::vector<Index>& shape);

struct NpyScalar {
  /// NumPy's code for the kind of value: 'f', 'i', 'u', 'b' and so on.
  char kind = 'f';
  Index bytes = 0;
  bool big_endian = false;

  /// Returns a name for messages, such as "float32" or "text".
  std::string name() const;
};

struct NpyLayout {
  struct Field {
    std::string name;
    NpyScalar scalar;
    /// The field's own shape, which is empty for one number.
    std::vector<Index> shape;
    /// The field's byte offset within an element.
    Index offset = 0;
  };

  /// A plain array has one field, with no name.
  std::vector<Field> fields;
  bool has_names = false;
  std::vector<Index> shape;
  bool fortran_order = false;
  Index element_bytes = 0;
  /// The byte offset of the first element in the file.
  Index offset = 0;
};

bool is_npy(const InputFile& file);

/// Reads a header of versions 1 to 3. Throws ParseError unless the file is one whole array.
NpyLayout read_npy_layout(const InputFile& file);

}  // namespace trilume
