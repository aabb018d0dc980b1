#include "io/mesh/obj/side_file_writer.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/text.h"
#include "io/file/checksum.h"
#include "io/image/image_reader.h"
#include "io/mesh/obj/mtl.h"
#include "io/text/characters.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;

/// Returns a file's first bytes, or nothing for anything but a regular file that can be read.
std::string start_of(const fs::path& path, Index bytes) {
  std::error_code error;
  if (!fs::is_regular_file(path, error) || access(path.c_str(), R_OK) != 0) return {};
  return InputFile(path).read_up_to(0, bytes);
}

constexpr std::string_view signature_start = "# Written by Trilume";

/// Returns a library's first line, which shows later that nobody has edited the rest.
std::string signature_of(std::string_view statements) {
  return fmt::format("{} (CRC-32 {:08x})\n", signature_start, crc32_of(statements));
}

bool is_signed_library(const fs::path& path) {
  if (start_of(path, std::ssize(signature_start)) != signature_start) return false;
  const std::string text = start_of(path, max_library_bytes);
  return text.starts_with(signature_of(std::string_view(text).substr(text.find('\n') + 1)));
}

/// Returns the extension that suits a picture. Throws ParseError unless all of it decodes.
std::string_view picture_extension(const HostMemory& memory, std::string_view bytes,
                                   const fs::path& name) {
  check_picture(memory, bytes, name);
  return is_png(bytes) ? "png" : is_jpeg(bytes) ? "jpg" : "pnm";
}

/// Whether a name is that of a picture which other programs can decode, though Trilume cannot.
bool names_other_picture(const fs::path& path) {
  constexpr auto extensions = std::to_array<std::string_view>(
      {".avif", ".bmp", ".dds", ".exr", ".gif", ".hdr", ".ktx", ".ktx2", ".psd", ".rgb", ".sgi",
       ".tga", ".tif", ".tiff", ".tx", ".webp"});
  return std::ranges::count(extensions, lower_case(path.extension().native())) > 0;
}

/// A copy is named by its contents, so that the models and frames in one folder share it.
std::string stem_of_copy(const fs::path& original, std::string_view bytes) {
  std::string stem = original.stem().native().substr(0, 64);
  std::ranges::replace_if(
      stem, [](char c) { return !is_digit(c) && (to_lower(c) < 'a' || to_lower(c) > 'z'); }, '_');
  return fmt::format("{}-{:08x}", stem, crc32_of(bytes));
}

}  // namespace

SideFileWriter::SideFileWriter(HostMemory memory, const Mesh& mesh, const OutputFile& obj,
                               WarningList& warnings)
    : memory_(std::move(memory)),
      mesh_(mesh),
      obj_path_(obj.name()),
      warnings_(warnings),
      reach_(obj.name()) {}

fs::path SideFileWriter::add_library(const std::string& statements) {
  return add(obj_path_.stem(), "mtl", signature_of(statements) + statements);
}

fs::path SideFileWriter::add_embedded_texture(const Material& material) {
  const std::string& bytes = *material.embedded_texture;
  const auto [entry, is_new] = embedded_textures_.try_emplace(&bytes);
  if (!is_new) return entry->second;
  try {
    entry->second =
        add(fmt::format("{}.texture{}", obj_path_.stem().native(), embedded_textures_.size()),
            picture_extension(memory_, bytes, "the texture of " + excerpt(material.name)), bytes);
  } catch (const ParseError& error) {
    warnings_.add("not a picture", fmt::format("{}; it is left out", error.what()));
  }
  return entry->second;
}

fs::path SideFileWriter::add_texture(const fs::path& path) {
  const auto [entry, is_new] = textures_.try_emplace(path, path);
  std::error_code error;
  if (is_new && fs::is_regular_file(path, error) && !reach_.allows(path))
    entry->second = copy_texture(path);
  return entry->second;
}

fs::path SideFileWriter::copy_texture(const fs::path& path) {
  EncodedImage picture;
  std::string_view extension;
  try {
    picture = read_image_bytes(memory_, InputFile(path == "-" ? "./-" : path));
    extension = picture_extension(memory_, picture.bytes, path);
  } catch (const FileError& error) {
    if (names_other_picture(path)) {
      warnings_.add("not copied",
                    fmt::format("{}; it is named where it lies, and not copied", error.what()));
      return path;
    }
    warnings_.add("not a picture", fmt::format("{}; it is left out", error.what()));
    return {};
  }
  return add(stem_of_copy(path, picture.bytes), extension, picture.bytes);
}

fs::path SideFileWriter::add(const std::string& stem, std::string_view extension,
                             const std::string& contents) {
  const std::uint32_t checksum = crc32_of(contents);
  for (int n = 1;; ++n) {
    fs::path path = obj_path_.parent_path() /
                    fmt::format("{}{}.{}", stem, n == 1 ? "" : fmt::format("-{}", n), extension);
    if (const auto waiting = waiting_.find(path); waiting != waiting_.end()) {
      if (waiting->second == checksum) return path;
      continue;
    }
    if (path == obj_path_) continue;
    std::error_code error;
    const fs::file_status status = fs::symlink_status(path, error);
    const bool is_plain = fs::is_regular_file(status);
    if (!is_plain || start_of(path, std::ssize(contents) + 1) != contents) {
      if (fs::exists(status) && !(is_plain && is_older_library(path))) continue;
      files_.emplace_back(path).write(contents);
      waiting_.emplace(path, checksum);
    }
    return path;
  }
}

bool SideFileWriter::is_older_library(const fs::path& path) const {
  const std::string statement = fmt::format("mtllib {}\n", writable_name(path.filename().native()));
  return start_of(obj_path_, std::ssize(statement)) == statement && is_signed_library(path) &&
         std::ranges::none_of(mesh_.material_libraries,
                              [&](const fs::path& read) { return is_same_file(read, path); });
}

void SideFileWriter::commit() {
  for (OutputFile& file : files_) file.finish();
  for (OutputFile& file : files_) file.commit();
}

}  // namespace trilume
