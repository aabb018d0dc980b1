#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/text.h"
#include "io/mesh/mesh_formats.h"
#include "io/mesh/obj/obj_syntax.h"
#include "io/text/text_windows.h"

namespace trilume {
namespace {

constexpr Index sample_bytes = 1 << 14;

void refuse_other_data(const InputFile& file, std::string_view start) {
  constexpr auto signatures = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"\x1F\x8B", "this is gzip data; unpack it first, or pipe it in through zcat"},
      {"pk\x03\x04", "this is a ZIP archive or a spreadsheet; unpack it, or save it as CSV"},
      {"\x89png\r\n", "this is a PNG picture, not a model"},
      {"\xFF\xD8\xFF", "this is a JPEG picture, not a model"},
      {"version https://git-lfs", "this is a Git LFS pointer; fetch the model with git lfs pull"},
      {"<!doctype html", "this is a web page, not a model; the download may have failed"},
      {"<html", "this is a web page, not a model; the download may have failed"},
  });
  for (const auto& [signature, cause] : signatures) {
    if (start.starts_with(signature)) throw ParseError(file.name(), 0, std::string(cause));
  }
  constexpr auto others =
      std::to_array<std::string_view>({".3ds", ".3mf", ".blend", ".dae", ".fbx", ".las", ".laz",
                                       ".mtl", ".off", ".pcd", ".step", ".stp", ".vtk"});
  const std::string extension = lower_case(file.name().extension().native());
  if (std::ranges::count(others, extension) == 0) return;
  throw ParseError(
      file.name(), 0,
      fmt::format("{} files cannot be read, only OBJ, PLY, STL, glTF and point lists", extension));
}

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

}  // namespace

std::optional<MeshFormat> format_from_extension(const std::filesystem::path& path) {
  constexpr auto formats =
      std::to_array<std::pair<std::string_view, MeshFormat>>({{".obj", MeshFormat::obj},
                                                              {".ply", MeshFormat::ply},
                                                              {".stl", MeshFormat::stl},
                                                              {".gltf", MeshFormat::gltf},
                                                              {".glb", MeshFormat::gltf},
                                                              {".csv", MeshFormat::csv},
                                                              {".xyz", MeshFormat::xyz},
                                                              {".txt", MeshFormat::xyz}});
  const std::string extension = lower_case(path.extension().native());
  for (const auto& [name, format] : formats) {
    if (name == extension) return format;
  }
  return std::nullopt;
}

MeshFormat detect_format(const InputFile& file, std::optional<MeshFormat> given) {
  if (file.size() == 0) throw ParseError(file.name(), 0, "the file is empty");
  if (given) return *given;

  const std::string sample = lower_case(file.read_up_to(0, sample_bytes));
  std::string_view start = sample;
  refuse_other_data(file, start);
  start.remove_prefix(std::min(start.size(), start.find_first_not_of(" \t\r\n")));
  if (starts_with_word(start, "ply") && start.find("format") != std::string_view::npos)
    return MeshFormat::ply;
  if (start.starts_with("gltf") && start.size() > 5 && start[5] == '\0') return MeshFormat::gltf;
  if (starts_with_word(start, "solid") && start.find("facet") != std::string_view::npos)
    return MeshFormat::stl;

  // Any text may be called .txt.
  const std::optional<MeshFormat> named = lower_case(file.name().extension().native()) == ".txt"
                                              ? std::nullopt
                                              : format_from_extension(file.name());
  if (named &&
      (*named == MeshFormat::ply || *named == MeshFormat::stl || *named == MeshFormat::gltf))
    return *named;
  // Some exporters leave a NUL after a name in their opening comment.
  if (start.substr(0, 512).find('\0') != std::string_view::npos && !start.starts_with('#') &&
      !start.starts_with("v ")) {
    throw ParseError(
        file.name(), 0,
        "this is binary data, or UTF-16 with no byte-order mark, where text was expected");
  }
  if (named) return *named;
  return start.starts_with('{') ? MeshFormat::gltf : obj_or_points(sample);
}

}  // namespace trilume
