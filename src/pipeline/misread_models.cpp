#include "pipeline/misread_models.h"

#include <algorithm>
#include <cstring>

#include "trilume/core/error.h"

#include "core/text.h"
#include "io/file/input_file.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;

/// Returns the length of the text that describes a file's contents.
Index description_bytes(const InputFile& file) {
  constexpr std::size_t json_length_offset = 12;
  constexpr Index json_offset = 20;
  const std::string start = file.read_up_to(0, 1 << 16);
  if (start.starts_with("ply")) return Index(std::min(start.find("end_header"), start.size()));
  if (!start.starts_with("glTF") || std::ssize(start) < json_offset) return file.size();
  std::uint32_t length = 0;
  std::memcpy(&length, &start[json_length_offset], sizeof(length));
  return std::min(file.size(), json_offset + length);
}

bool mentions(const fs::path& path, std::initializer_list<std::string_view> words) {
  constexpr Index block = 1 << 20;
  constexpr Index longest_word = 32;
  if (std::error_code error; !fs::is_regular_file(path, error)) return false;
  const InputFile file(path);
  const Index size = description_bytes(file);
  for (Index offset = 0; offset < size; offset += block) {
    const std::string text = file.read_up_to(offset, std::min(block + longest_word, size - offset));
    const auto is_there = [&](std::string_view word) { return text.find(word) != text.npos; };
    if (std::ranges::any_of(words, is_there)) return true;
  }
  return false;
}

bool has_misread_part(const fs::path& path, bool sees_looks) {
  const std::string extension = lower_case(path.extension().native());
  if (extension == ".gltf" || extension == ".glb")
    return mentions(path, {"\"skins\"", "\"weights\"", "EXT_mesh_gpu_instancing"});
  if (!sees_looks) return false;
  if (extension == ".mtl") return mentions(path, {"map_d ", "map_d\t", "Tr 1"});
  if (extension == ".ply")
    return mentions(path, {"TextureFile", " texcoord", "f_dc_0", "normal_x", "normalx"});
  return extension == ".pts";
}

}  // namespace

bool was_misread(const fs::path& input, const std::vector<fs::path>& companions, bool sees_looks) {
  const auto is_misread = [&](const fs::path& path) { return has_misread_part(path, sees_looks); };
  try {
    return is_misread(input) || std::ranges::any_of(companions, is_misread);
  } catch (const FileError&) {
    return true;  // Loading the model will say what is wrong with it.
  }
}

}  // namespace trilume
