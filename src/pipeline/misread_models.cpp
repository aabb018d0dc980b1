#include "pipeline/misread_models.h"

#include <algorithm>
#include <cstring>

#include "trilume/core/error.h"

#include "core/text.h"
#include "io/file/input_file.h"
#include "io/mesh/mesh_formats.h"
#include "io/mesh/obj/mtl.h"
#include "io/mesh/stl/stl_colors.h"
#include "io/text/line_reader.h"
#include "pipeline/file_stamps.h"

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
  const InputFile file(path);
  const Index size = description_bytes(file);
  for (Index offset = 0; offset < size; offset += block) {
    const std::string text = file.read_up_to(offset, std::min(block + longest_word, size - offset));
    const auto is_there = [&](std::string_view word) { return text.find(word) != text.npos; };
    if (std::ranges::any_of(words, is_there)) return true;
  }
  return false;
}

/// Whether a library has an opacity map, a material that was taken to be invisible, or a colour
/// that may tint a texture.
bool has_misread_material(const fs::path& path) {
  const InputFile file = open_text(path);
  LineReader lines(file, file.size());
  bool is_colored = false;
  bool is_textured = false;
  while (const std::optional<std::string> line = lines.next()) {
    const MtlStatement statement = split_statement(trimmed(*line));
    const std::string& keyword = statement.keyword;
    if (keyword == "newmtl") is_colored = is_textured = false;
    if (keyword == "map_kd") is_textured = true;
    if (keyword == "kd") {
      const Vec3f color = stated_color(statement).value_or(Vec3f{});
      is_colored = color.x != color.y || color.y != color.z;
    }
    if (keyword == "map_d" || (keyword == "tr" && stated_number(statement) >= 1) ||
        (keyword == "d" && stated_number(statement) == 0) || (is_colored && is_textured))
      return true;
  }
  return false;
}

/// Whether a PLY file has any property but those of its vertices and the corners of its faces.
bool has_face_properties(const fs::path& path) {
  const InputFile file(path);
  const std::string header = file.read_up_to(0, std::min<Index>(description_bytes(file), 1 << 16));
  const std::size_t corners = header.find("property", header.find("element face"));
  return corners != header.npos && header.find("property", corners + 1) != header.npos;
}

bool starts_with_colored_facets(const fs::path& path) {
  const InputFile file(path);
  return is_binary_stl(file) && StlColors(file).are_in(read_facet_words(file, 1 << 14));
}

bool has_misread_part(const fs::path& path, std::string_view command) {
  if (std::error_code error; !fs::is_regular_file(path, error)) return false;
  const std::string extension = lower_case(path.extension().native());
  if (extension == ".gltf" || extension == ".glb") {
    return mentions(path, {"\"skins\"", "\"weights\"", "EXT_mesh_gpu_instancing"}) ||
           (command == "convert" && mentions(path, {"baseColorTexture", "diffuseTexture"}));
  }
  if (command == "distance") return false;
  if (extension == ".mtl") return command != "info" && has_misread_material(path);
  if (extension == ".stl") return command != "info" && starts_with_colored_facets(path);
  if (extension == ".ply") {
    return mentions(path, {"TextureFile", "f_dc_0", "normal_x", "normalx", " rgb"}) ||
           has_face_properties(path);
  }
  return extension == ".pts";
}

/// Whether a record warns of a file that could not be found or decoded then, and now may be.
bool lacked_assets(const Json& record) {
  const std::string warnings = json_line(record.value("warnings", Json()));
  return std::ranges::any_of(
      std::array{"the texture", "this texture", "the material library"},
      [&](const char* words) { return warnings.find(words) != warnings.npos; });
}

}  // namespace

bool was_misread(const fs::path& input, const Json& record, std::string_view command) {
  if ((command == "render" || command == "convert") && lacked_assets(record)) return true;
  const auto is_misread = [&](const fs::path& path) { return has_misread_part(path, command); };
  try {
    return is_misread(input) || std::ranges::any_of(companions_in(record, input), is_misread);
  } catch (const FileError&) {
    return true;  // Loading the model will say what is wrong with it.
  }
}

}  // namespace trilume
