#pragma once

#include <map>
#include <string>
#include <vector>

#include "io/mesh/side_file_writer.h"

namespace trilume {

/// The pictures that a PLY file is to name. PLY shows a picture as it is, so a copy is made of one
/// that its material tints or makes see-through.
class PlyTextures {
 public:
  /// The mesh is on the CPU. A stream gets no textures.
  PlyTextures(Context& context, const Mesh& mesh, const OutputFile& file, WarningList& warnings);

  /// The names for the header, from the file's folder.
  const std::vector<std::string>& names() const { return names_; }
  /// Whether each of the mesh's materials is shown by one of them.
  const std::vector<bool>& textured_materials() const { return is_textured_; }
  /// Returns the index of a triangle's picture among the names, or -1.
  std::int32_t number_of(Index triangle) const;
  /// Whether not all triangles have the first picture, if there are any.
  bool needs_numbers() const;

  /// Whether some texture is not read at the mesh's `uvs` as they are.
  bool moves_uvs() const { return moves_uvs_; }
  /// Returns where a corner of a triangle reads its picture.
  Vec2f moved_uv(Index triangle, int corner) const;

  /// Whether no picture was left out, and each shows what it did outside 0 to 1.
  bool is_faithful() const { return is_faithful_; }

  /// Makes the pictures appear; see `SideFileWriter::commit`.
  void commit() { side_files_.commit(); }

 private:
  /// Returns the index that the picture has among the names, or -1 if it cannot be named.
  std::int32_t add_name(const std::filesystem::path& picture);
  /// Returns the material of a triangle, or -1.
  std::int32_t material_of(Index triangle) const;

  const Mesh& mesh_;
  std::filesystem::path folder_;
  WarningList& warnings_;
  SideFileWriter side_files_;
  std::vector<std::string> names_;
  std::map<std::filesystem::path, std::int32_t> number_of_picture_;
  /// The index among the names for each material, or -1.
  std::vector<std::int32_t> numbers_;
  std::vector<bool> is_textured_;
  bool moves_uvs_ = false;
  bool is_faithful_ = true;
};

}  // namespace trilume
