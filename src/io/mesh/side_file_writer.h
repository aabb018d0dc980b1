#pragma once

#include <cstdint>
#include <filesystem>
#include <list>
#include <map>
#include <string>
#include <string_view>

#include "core/function_ref.h"
#include "core/host_memory.h"
#include "core/warning_list.h"
#include "io/file/output_file.h"
#include "io/mesh/asset_finder.h"

namespace trilume {

/// The libraries, buffers and pictures that are written beside a model's file, which must not be a
/// stream.
///
/// The user did not name these files, so each takes a number rather than replace another file. A
/// file that already has the right contents is used as it is.
class SideFileWriter {
 public:
  SideFileWriter(HostMemory memory, const OutputFile& output, WarningList& warnings);

  /// Returns the path by which the output should name a texture of the material that has this name.
  /// That is a copy's, if the texture is embedded, lies where the output may not name it, or is a
  /// WebP picture, which few programs read. It is empty, with a warning, for what is not a picture.
  std::filesystem::path add_texture(const Texture& texture, std::string_view material);

  /// Adds a picture that was made from `original`, and returns its path.
  std::filesystem::path add_png(const Texture& original, const std::string& bytes);

  /// Adds "STEM.EXTENSION", and returns the path that it got. An older file is replaced only if
  /// `is_replaceable` says so.
  std::filesystem::path add(const std::string& stem, std::string_view extension,
                            const std::string& contents,
                            FunctionRef<bool(const std::filesystem::path&)> is_replaceable);

  /// Makes the files appear, once `OutputFile::finish` has shown that the output can too.
  void commit();

 private:
  std::filesystem::path add_embedded(const Texture& texture, std::string_view material);
  std::filesystem::path add_copy(const Texture& texture);
  std::filesystem::path add_picture(const std::string& stem, const std::string& bytes,
                                    const std::filesystem::path& name);

  HostMemory memory_;
  std::filesystem::path output_;
  WarningList& warnings_;
  AssetFinder reach_;
  std::map<std::shared_ptr<const std::string>, std::filesystem::path> embedded_textures_;
  std::map<std::filesystem::path, std::filesystem::path> textures_;
  std::list<OutputFile> files_;
  /// The checksum of each file in `files_`, none of which is in its folder yet.
  std::map<std::filesystem::path, std::uint32_t> waiting_;
};

/// Returns a file's first bytes, or nothing for anything but a regular file that can be read.
std::string start_of(const std::filesystem::path& path, Index bytes);

/// Returns the relative path that leads from `folder` to `path`.
std::filesystem::path path_from(const std::filesystem::path& folder,
                                const std::filesystem::path& path);

}  // namespace trilume
