#pragma once

#include "io/mesh/ply/ply_header.h"

namespace trilume {

/// The header of a file in the Point Cloud Library's format.
struct PcdHeader {
  /// A field that has several values becomes the properties NAME_0, NAME_1 and so on.
  PlyHeader rows;
  bool is_compressed = false;
  /// The bytes that each field takes in a row, and whether it is padding.
  struct Field {
    Index bytes = 0;
    bool is_padding = false;
  };
  std::vector<Field> fields;
  /// The line of a VIEWPOINT that moves or turns the sensor, or 0.
  Index viewpoint_line = 0;
};

/// Throws ParseError.
PcdHeader read_pcd_header(const InputFile& file);

}  // namespace trilume
