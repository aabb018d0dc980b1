#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trilume/core/scalar_type.h"

#include "io/file/input_file.h"

namespace trilume {

struct PlyProperty {
  /// Only PCD has the kinds after the first. Its 64-bit integers have the `type` float64.
  enum class Kind : std::uint8_t { ordinary, padding, int64, uint64 };

  std::string name;
  ScalarType type;
  /// The type of its length, if the property is a list.
  std::optional<ScalarType> length_type;
  Kind kind = Kind::ordinary;
};

struct PlyElement {
  std::string name;
  Index rows = 0;
  /// The line on which the header declares the element.
  Index line = 0;
  std::vector<PlyProperty> properties;
};

/// A `comment TextureFile NAME`.
struct PlyTextureName {
  std::string name;
  Index line = 0;
};

/// The comment which says that the colours of vertices or faces multiply the textures.
constexpr std::string_view ply_multiply_note = "trilume multiply";

/// The layout of a PLY file. That of a PCD file is one element of points.
struct PlyHeader {
  bool is_pcd = false;
  /// Whether MeshLab's library wrote the file.
  bool is_from_vcglib = false;
  /// Whether it has the `ply_multiply_note`.
  bool multiplies_colors = false;
  bool ascii = false;
  bool big_endian = false;
  std::vector<PlyElement> elements;
  std::vector<PlyTextureName> textures;
  Index bytes = 0;
  Index lines = 0;
};

constexpr Index max_ply_header_bytes = 16 << 20;
constexpr std::size_t max_ply_declarations = 4096;

/// Throws ParseError, also when the header declares more than the file can hold.
PlyHeader read_ply_header(const InputFile& file);

/// Throws ParseError when the header declares more rows than the file can hold.
void require_room_for_rows(const InputFile& file, const PlyHeader& header);

std::string_view ply_type_name(ScalarType type);

}  // namespace trilume
