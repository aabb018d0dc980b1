
#include <algorithm>
#include <unordered_set>

#include <fmt/format.h>

#include "core/text.h"
#include "io/file/checksum.h"
#include "io/mesh/obj/mtl.h"
#include "io/mesh/obj/mtl_format.h"
#include "io/mesh/side_file_writer.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;

std::string on_one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' && c != '\t'; }, '_');
  if (text.ends_with('\\')) text.back() = '_';
  return text;
}

void warn_if_changed(std::string_view wanted, std::string_view written, WarningList& warnings) {
  if (wanted == written) return;
  const bool is_taken = writable_name(wanted) == wanted;
  const bool is_one_line = wanted.find_first_of("\r\n") == std::string_view::npos;
  warnings.add(is_taken      ? "taken name"
               : is_one_line ? "name"
                             : "name of several lines",
               fmt::format("OBJ cannot hold the name {}{}, so it is written as {}", excerpt(wanted),
                           is_taken ? " twice" : "", excerpt(written)));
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

}  // namespace

std::string writable_name(std::string_view wanted) {
  std::string name = on_one_line(std::string(trimmed(wanted)));
  if (name_in(name) != name) std::ranges::replace(name, '#', '_');
  return name.empty() ? "_" : name;
}

std::vector<std::string> writable_names(const std::vector<std::string>& names,
                                        WarningList& warnings) {
  std::unordered_set<std::string> taken;
  std::vector<std::string> result;
  for (const std::string& wanted : names) {
    std::string name = writable_name(wanted);
    while (!taken.insert(name).second) name += fmt::format("_{}", result.size());
    warn_if_changed(wanted, name, warnings);
    result.push_back(std::move(name));
  }
  return result;
}

std::string writable_path(const fs::path& path, const fs::path& folder, WarningList& warnings) {
  const std::string wanted = path_from(folder, path);
  std::string written = writable_name(wanted);
  warn_if_changed(wanted, written, warnings);
  return written;
}

bool has_definition(const Material& material) {
  return material != Material{.name = material.name};
}

std::string format_library(const std::vector<Material>& materials,
                           const std::vector<std::string>& names, const fs::path& folder,
                           SideFileWriter& side_files, WarningList& warnings) {
  std::string text;
  for (std::size_t i = 0; i < materials.size(); ++i) {
    if (!has_definition(materials[i])) continue;
    const auto name_of = [&](const Texture& texture) {
      const fs::path path = side_files.add_texture(texture, materials[i].name);
      return path.empty() ? "" : writable_path(path, folder, warnings);
    };
    text += fmt::format("{}newmtl {}\n", text.empty() ? "" : "\n", names[i]);
    for (const std::string& line : format_statements(materials[i], name_of, warnings))
      text += on_one_line(line) + '\n';
  }
  warn_of_lost_properties(materials, warnings);
  return text;
}

fs::path add_library(SideFileWriter& side_files, const fs::path& obj_path,
                     const std::string& statements, const std::vector<fs::path>& read) {
  const auto is_older_library = [&](const fs::path& path) {
    const std::string first = fmt::format("mtllib {}\n", writable_name(path.filename().native()));
    return start_of(obj_path, std::ssize(first)) == first && is_signed_library(path) &&
           std::ranges::none_of(read, [&](const fs::path& one) { return is_same_file(one, path); });
  };
  return side_files.add(obj_path.stem(), "mtl", signature_of(statements) + statements,
                        is_older_library);
}

}  // namespace trilume
