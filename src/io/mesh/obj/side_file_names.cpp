#include "io/mesh/obj/side_file_names.h"

#include "core/text.h"
#include "io/mesh/obj/mtl.h"
#include "io/text/line_reader.h"

namespace trilume {

std::set<std::filesystem::path> side_files_of(const std::filesystem::path& output) {
  namespace fs = std::filesystem;
  std::set<fs::path> names;
  const auto is_readable = [](const fs::path& path) {
    std::error_code error;
    return fs::is_regular_file(path, error) && access(path.c_str(), R_OK) == 0;
  };
  const auto add = [&](const fs::path& name) {
    const fs::path plain = name.lexically_normal();
    return plain.has_filename() && plain.is_relative() && *plain.begin() != ".." &&
           names.insert(plain).second;
  };
  if (lower_case(output.extension().native()) != ".obj" || !is_readable(output)) return names;
  const InputFile file(output);
  LineReader lines(file, file.size());
  // The writer names the libraries before anything else, one on each line.
  while (const std::optional<std::string> line = lines.next()) {
    if (line->starts_with('#')) continue;
    const MtlStatement statement = split_statement(*line);
    if (statement.keyword != "mtllib") break;
    const fs::path name = statement.arguments;
    if (!add(name) || !is_readable(output.parent_path() / name)) continue;
    const InputFile library(output.parent_path() / name);
    LineReader statements(library, library.size());
    while (const std::optional<std::string> text = statements.next()) {
      const std::string_view picture = stated_texture(split_statement(*text));
      if (!picture.empty()) add(name.parent_path() / picture);
    }
  }
  return names;
}

}  // namespace trilume
