#pragma once

#include <cstdint>
#include <filesystem>
#include <list>
#include <map>
#include <string>

#include "core/host_memory.h"
#include "core/warning_list.h"
#include "io/file/output_file.h"
#include "io/mesh/asset_finder.h"

namespace trilume {

/// The MTL file and the pictures that are written beside an OBJ file.
///
/// The user did not name these files, so each takes a number rather than replace another file. The
/// one exception is the library of the OBJ file that is being replaced, if it is still exactly as
/// Trilume wrote it. A file that already has the right contents is used as it is.
class SideFileWriter {
 public:
  SideFileWriter(HostMemory memory, const Mesh& mesh, const OutputFile& obj, WarningList& warnings);

  /// Adds the library, and returns its path.
  std::filesystem::path add_library(const std::string& statements);

  /// Adds the texture that a material holds. The result is empty if that is not a picture.
  std::filesystem::path add_embedded_texture(const Material& material);

  /// Returns the path that the library should give for a texture's file. That is a copy's, if the
  /// OBJ file may not name the original. It is empty for a file that is not a picture.
  std::filesystem::path add_texture(const std::filesystem::path& path);

  /// Makes the files appear, once `OutputFile::finish` has shown that the OBJ file can too.
  void commit();

 private:
  std::filesystem::path copy_texture(const std::filesystem::path& path);
  std::filesystem::path add(const std::string& stem, std::string_view extension,
                            const std::string& contents);
  bool is_older_library(const std::filesystem::path& path) const;

  HostMemory memory_;
  const Mesh& mesh_;
  std::filesystem::path obj_path_;
  WarningList& warnings_;
  AssetFinder reach_;
  std::map<const std::string*, std::filesystem::path> embedded_textures_;
  std::map<std::filesystem::path, std::filesystem::path> textures_;
  std::list<OutputFile> files_;
  /// The checksum of each file in `files_`, none of which is in its folder yet.
  std::map<std::filesystem::path, std::uint32_t> waiting_;
};

}  // namespace trilume
