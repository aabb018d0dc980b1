#pragma once

// Reads the header of an NPY file, of versions 1 to 3.

#include <string>
#include <vector>

#include "io/file/input_file.h"

namespace trilume {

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

/// Throws ParseError unless the file is one whole array.
NpyLayout read_npy_layout(const InputFile& file);

}  // namespace trilume
