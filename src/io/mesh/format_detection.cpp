#include "io/mesh/format_detection.h"

#include <algorithm>
#include <array>

#include "trilume/core/error.h"

#include "core/text.h"
#include "io/mesh/mesh_formats.h"
#include "io/mesh/obj/obj_syntax.h"
#include "io/text/text_windows.h"

namespace trilume {
namespace {

constexpr Index sample_bytes = 1 << 14;

bool starts_with_word(std::string_view text, std::string_view word) {
  return text.starts_with(word) && text.size() > word.size() && ends_word(text[word.size()]);
}

/// OBJ has keywords where a point list has numbers. Comments alone could be either.
MeshFormat obj_or_points(std::string text) {
  const std::size_t size = text.size();
  text.append(window_padding, '\n');
  bool has_numbers = false;
  for (std::size_t i = 0; i < size; i = text.find_first_of("\r\n", i) + 1) {
    const char* word = past_indent(&text[i]);
    const ObjKeyword keyword = read_keyword(word);
    if (keyword <= ObjKeyword::face || keyword == ObjKeyword::library) return MeshFormat::obj;
    const std::string_view line(&text[i], text.find_first_of("\r\n", i) - i);
    has_numbers = has_numbers ||
                  (keyword == ObjKeyword::unknown && std::ranges::count_if(line, is_digit) >= 3);
  }
  return has_numbers ? MeshFormat::csv : MeshFormat::obj;
}

/// Returns the text from its first line that is neither blank nor a comment.
std::string_view past_comments(std::string_view text) {
  while (true) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\r\n")));
    if (!text.starts_with('#')) return text;
    text.remove_prefix(std::min(text.size(), text.find_first_of("\r\n")));
  }
}

/// Its keyword is [ST][C][N][4][n]OFF, and the first count may follow that with no blank.
bool starts_as_off(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of("stcn4")));
  if (!text.starts_with("off")) return false;
  text = past_comments(text.substr(3));
  return text.starts_with("binary") || (!text.empty() && is_digit(text[0]));
}

/// A ZIP archive lists its members' names at its end.
std::optional<MeshFormat> format_of_archive(const InputFile& file) {
  constexpr Index listing_bytes = 1 << 18;
  const std::string end =
      file.read_up_to(std::max<Index>(file.size() - listing_bytes, 0), listing_bytes);
  const auto lists = [&](std::string_view extension) {
    constexpr std::size_t name_offset = 46;
    for (std::size_t at = 0; (at = end.find("PK\x01\x02", at)) != std::string::npos; ++at) {
      if (at + name_offset > end.size()) break;
      const std::size_t length = static_cast<unsigned char>(end[at + 28]) +
                                 256U * static_cast<unsigned char>(end[at + 29]);
      if (lower_case(std::string_view(end).substr(at + name_offset, length)).ends_with(extension))
        return true;
    }
    return false;
  };
  if (lists(".model") && lists(".rels")) return MeshFormat::three_mf;
  if (lists(".dae")) return MeshFormat::collada;
  if (lists(".usdc") || lists(".usda")) refuse_by_extension(file.name(), ".usdz");
  const std::optional<MeshFormat> named = format_from_extension(file.name());
  return named == MeshFormat::three_mf || named == MeshFormat::collada ? named : std::nullopt;
}

/// `start` is in lower case, and has no blanks before it.
std::optional<MeshFormat> format_from_bytes(const InputFile& file, std::string_view start) {
  const auto has = [&](std::string_view text) { return start.find(text) != start.npos; };
  if (start.starts_with("pk\x03\x04")) return format_of_archive(file);
  if (starts_with_word(start, "ply") && has("format")) return MeshFormat::ply;
  if (start.starts_with("gltf") && start.size() > 5 && start[5] == '\0') return MeshFormat::gltf;
  if (starts_with_word(start, "solid") && has("facet")) return MeshFormat::stl;
  if (start.starts_with('<') && has("<collada")) return MeshFormat::collada;
  if (start.starts_with("kaydara fbx binary") || start.starts_with("; fbx") ||
      start.starts_with("fbxheaderextension:") ||
      (start.starts_with(';') && has("fbxheaderextension:")))
    return MeshFormat::fbx;
  const std::string_view content = past_comments(start);
  if (starts_as_off(content)) return MeshFormat::off;
  if ((starts_with_word(content, "version") || starts_with_word(content, "fields")) &&
      has("fields") && has("\ndata"))
    return MeshFormat::pcd;
  return std::nullopt;
}

/// Any text may be called .txt, so that says nothing.
std::optional<MeshFormat> format_from_name(const std::filesystem::path& name) {
  const std::string extension = lower_case(name.extension().native());
  refuse_by_extension(name, extension);
  return extension == ".txt" ? std::nullopt : format_from_extension(name);
}

MeshFormat reader_of(MeshFormat format) {
  return format == MeshFormat::glb ? MeshFormat::gltf : format;
}

}  // namespace

std::optional<MeshFormat> format_from_extension(const std::filesystem::path& path) {
  constexpr auto formats = std::to_array<std::pair<std::string_view, MeshFormat>>({
      {".obj", MeshFormat::obj},
      {".ply", MeshFormat::ply},
      {".stl", MeshFormat::stl},
      {".gltf", MeshFormat::gltf},
      {".glb", MeshFormat::glb},
      {".vrm", MeshFormat::glb},
      {".csv", MeshFormat::csv},
      {".xyz", MeshFormat::xyz},
      {".txt", MeshFormat::xyz},
      {".pts", MeshFormat::pts},
      {".pcd", MeshFormat::pcd},
      {".fbx", MeshFormat::fbx},
      {".dae", MeshFormat::collada},
      {".zae", MeshFormat::collada},
      {".kmz", MeshFormat::collada},
      {".3mf", MeshFormat::three_mf},
      {".off", MeshFormat::off},
  });
  const std::string extension = lower_case(path.extension().native());
  for (const auto& [name, format] : formats) {
    if (name == extension) return format;
  }
  return std::nullopt;
}

MeshFormat detect_format(const InputFile& file, std::optional<MeshFormat> given) {
  if (file.size() == 0) throw ParseError(file.name(), 0, "the file is empty");
  if (given) return reader_of(*given);

  const std::string sample = lower_case(file.read_up_to(0, sample_bytes));
  std::string_view start = sample;
  start.remove_prefix(std::min(start.size(), start.find_first_not_of(" \t\r\n")));
  if (const std::optional<MeshFormat> format = format_from_bytes(file, start)) return *format;
  refuse_by_signature(file.name(), start);

  const std::optional<MeshFormat> named = format_from_name(file.name());
  if (named && named != MeshFormat::obj && !is_point_list(*named)) return reader_of(*named);
  // Some exporters leave a NUL after a name in their opening comment.
  if (start.substr(0, 512).find('\0') != std::string_view::npos && !start.starts_with('#') &&
      !start.starts_with("v ")) {
    throw ParseError(
        file.name(), 0,
        "this is binary data, or UTF-16 with no byte-order mark, where text was expected");
  }
  if (named) return *named;
  if (start.starts_with("<?xml"))
    throw ParseError(file.name(), 0, "this is XML of some kind other than COLLADA, not a model");
  return start.starts_with('{') ? MeshFormat::gltf : obj_or_points(sample);
}

}  // namespace trilume
