#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trilume/core/scalar_type.h"

#include "io/file/input_file.h"

namespace trilume {

struct PlyProperty {
  std::string name;
  ScalarType type;
  /// The type of its length, if the property is a list.
  std::optional<ScalarType> length_type;
};

struct PlyElement {
  std::string name;
  Index rows = 0;
  /// The line on which the header declares the element.
  Index line = 0;
  std::vector<PlyProperty> properties;
};

struct PlyHeader {
  bool ascii = false;
  bool big_endian = false;
  std::vector<PlyElement> elements;
  Index bytes = 0;
  Index lines = 0;
};

/// Throws ParseError, also when the header declares more than the file can hold.
PlyHeader read_ply_header(const InputFile& file);

std::string_view ply_type_name(ScalarType type);

}  // namespace trilume
