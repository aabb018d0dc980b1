#include "io/mesh/side_file_writer.h"

#include <algorithm>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/text.h"
#include "io/file/checksum.h"
#include "io/image/image_writer.h"
#include "io/mesh/texture_pixels.h"
#include "io/text/characters.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_open_files = 16;
constexpr auto replace_nothing = [](const fs::path&) { return false; };

bool is_webp_file(const fs::path& path) {
  const std::string start = start_of(path, 12);
  return start.starts_with("RIFF") && start.ends_with("WEBP");
}

/// A copy is named by its contents, so that the models and frames in one folder share it.
std::string stem_of_copy(const fs::path& original, std::string_view bytes) {
  std::string stem = original.stem().native().substr(0, 64);
  std::ranges::replace_if(
      stem, [](char c) { return !is_digit(c) && (to_lower(c) < 'a' || to_lower(c) > 'z'); }, '_');
  return fmt::format("{}-{:08x}", stem, crc32_of(bytes));
}

}  // namespace

SideFileWriter::SideFileWriter(HostMemory memory, const OutputFile& output, WarningList& warnings)
    : memory_(std::move(memory)),
      output_(output.name()),
      warnings_(warnings),
      reach_(output.name()) {}

fs::path SideFileWriter::add_texture(const Texture& texture, std::string_view material) {
  if (texture.bytes) return add_embedded(texture, material);
  const auto [entry, is_new] = textures_.try_emplace(texture.file, texture.file);
  if (is_new && !is_missing(texture) &&
      (!reach_.allows(texture.file) || is_webp_file(texture.file))) {
    entry->second = add_copy(texture);
  }
  return entry->second;
}

fs::path SideFileWriter::add_png(const Texture& original, const std::string& bytes) {
  return add(stem_of_copy(original.bytes ? "texture" : original.file, bytes), "png", bytes,
             replace_nothing);
}

fs::path SideFileWriter::add_embedded(const Texture& texture, std::string_view material) {
  const auto [entry, is_new] = embedded_textures_.try_emplace(texture.bytes);
  if (!is_new) return entry->second;
  try {
    entry->second =
        add_picture(fmt::format("{}.texture{}", output_.stem().native(), embedded_textures_.size()),
                    *texture.bytes, texture_name(texture, material));
  } catch (const ParseError& error) {
    warnings_.add("not a picture", fmt::format("{}; it is left out", error.what()));
  }
  return entry->second;
}

fs::path SideFileWriter::add_copy(const Texture& texture) {
  const fs::path& path = texture.file;
  bool is_read = false;
  try {
    const EncodedImage picture = read_image_bytes(memory_, open_texture_file(texture));
    is_read = true;
    return add_picture(stem_of_copy(path, picture.bytes), picture.bytes, path);
  } catch (const FileError& error) {
    if (is_read && dynamic_cast<const ParseError*>(&error) == nullptr) throw;
    // Other programs may decode what Trilume cannot, but not a damaged PNG or JPEG.
    const std::string extension = lower_case(path.extension().native());
    if (has_picture_extension(path) && extension != ".png" && !extension.starts_with(".jp")) {
      warnings_.add("not copied",
                    fmt::format("{}; it is named where it lies, and not copied", error.what()));
      return path;
    }
    warnings_.add("not a picture", fmt::format("{}; it is left out", error.what()));
    return {};
  }
}

/// Throws ParseError unless all of the picture decodes.
fs::path SideFileWriter::add_picture(const std::string& stem, const std::string& bytes,
                                     const fs::path& name) {
  const bool is_netpbm = bytes.starts_with('P');
  if (is_png(bytes) || is_jpeg(bytes) || is_netpbm) {
    check_picture(memory_, bytes, name);
    return add(stem, is_netpbm ? "pnm" : is_png(bytes) ? "png" : "jpg", bytes, replace_nothing);
  }
  const DecodedImage image = decode_pixels(memory_, bytes, name, 1, {.apply_orientation = false});
  return add(stem, "png", encode_png(image.view(), name), replace_nothing);
}

fs::path SideFileWriter::add(const std::string& stem, std::string_view extension,
                             const std::string& contents,
                             FunctionRef<bool(const fs::path&)> is_replaceable) {
  const std::uint32_t checksum = crc32_of(contents);
  for (int n = 1;; ++n) {
    fs::path path = output_.parent_path() /
                    fmt::format("{}{}.{}", stem, n == 1 ? "" : fmt::format("-{}", n), extension);
    if (const auto waiting = waiting_.find(path); waiting != waiting_.end()) {
      if (waiting->second == checksum) return path;
      continue;
    }
    if (path == output_) continue;
    std::error_code error;
    const fs::file_status status = fs::symlink_status(path, error);
    const bool is_plain = fs::is_regular_file(status);
    if (!is_plain || start_of(path, std::ssize(contents) + 1) != contents) {
      if (fs::exists(status) && !(is_plain && is_replaceable(path))) continue;
      files_.emplace_back(path).write(contents);
      // Even a killed process leaves nothing of a file that is still open, but only so many can be.
      if (files_.size() > most_open_files) files_.back().finish();
      waiting_.emplace(path, checksum);
    }
    return path;
  }
}

void SideFileWriter::commit() {
  for (OutputFile& file : files_) file.finish();
  for (OutputFile& file : files_) file.commit();
}

std::string start_of(const fs::path& path, Index bytes) {
  std::error_code error;
  if (!fs::is_regular_file(path, error) || access(path.c_str(), R_OK) != 0) return {};
  return InputFile(path == "-" ? "./-" : path).read_up_to(0, bytes);
}

fs::path path_from(const fs::path& folder, const fs::path& path) {
  std::error_code error;
  const fs::path from =
      fs::weakly_canonical(fs::absolute(folder.empty() ? "." : folder, error), error);
  const fs::path to =
      fs::weakly_canonical(fs::absolute(path, error).parent_path(), error) / path.filename();
  return error ? path : to.lexically_proximate(from);
}

}  // namespace trilume
