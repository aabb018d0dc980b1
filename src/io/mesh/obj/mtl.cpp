#include "io/mesh/obj/mtl.h"

#include <algorithm>
#include <optional>
#include <set>
#include <unordered_map>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/text.h"
#include "io/text/line_reader.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;

/// A library of a hundred thousand materials takes about 20 MB.
constexpr std::uintmax_t max_library_bytes = 256'000'000;
constexpr Index max_listed_warnings = 5;

/// Reads an MTL file, or throws FileError. Anything but a regular file is refused unopened: a pipe
/// could block for ever.
std::string read_library_text(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (status.type() == fs::file_type::not_found) throw FileError(path, "no such file");
  if (error) throw FileError(path, error.message());
  if (!fs::is_regular_file(status)) throw FileError(path, "not a regular file");
  const std::uintmax_t size = fs::file_size(path, error);
  if (error) throw FileError(path, error.message());
  if (size > max_library_bytes) {
    throw FileError(path, fmt::format("larger than {}", describe_bytes(max_library_bytes)));
  }
  const InputFile file = open_text(path == "-" ? "./-" : path);
  std::string text = file.read_up_to(0, file.size());
  if (text.find('\0') != std::string::npos) throw FileError(path, "not text");
  return text;
}

std::string_view without_comment(std::string_view line) {
  line = trimmed(line);
  const MtlStatement statement = split_statement(line);
  if (statement.keyword == "newmtl" || statement.keyword.starts_with("map_")) {
    const std::size_t comment = statement.arguments.size() - name_in(statement.arguments).size();
    return line.substr(0, line.size() - comment);
  }
  return line.starts_with('#') ? "" : line.substr(0, std::min(line.find(" #"), line.find("\t#")));
}

/// Returns the next statement, which backslashes may continue over lines, or nothing at the end of
/// the file.
std::optional<std::string> next_statement(LineReader& lines) {
  std::optional<std::string> line = lines.next();
  if (!line) return std::nullopt;
  std::string statement;
  for (; line; line = lines.next()) {
    statement += trimmed(without_comment(*line));
    if (!statement.ends_with('\\')) break;
    statement.back() = ' ';
  }
  return std::string(trimmed(statement));
}

/// Returns the files that one `mtllib` statement names: one whose name has blanks, or several.
std::vector<fs::path> libraries_named(const fs::path& folder, std::string_view text) {
  std::error_code ignored;
  const fs::path whole = locate(folder, trimmed(text));
  if (fs::is_regular_file(whole, ignored)) return {whole};

  // A name ends at a word that ends in ".mtl" or that is a file by itself.
  std::vector<fs::path> paths;
  std::string_view name_onward = trimmed(text);
  for (std::string_view rest = name_onward; !rest.empty();) {
    const bool first_word = rest.size() == name_onward.size();
    const std::string_view word = take_word(rest);
    if (rest.empty() || lower_case(word).ends_with(".mtl") ||
        (first_word && fs::is_regular_file(locate(folder, word), ignored))) {
      paths.push_back(
          locate(folder, trimmed(name_onward.substr(0, name_onward.size() - rest.size()))));
      name_onward = rest;
    }
  }
  return paths;
}

class MaterialReader {
 public:
  MaterialReader(Context& context, const fs::path& obj_path, Mesh& mesh)
      : context_(context), obj_path_(obj_path), mesh_(mesh) {
    for (Material& material : mesh.materials) undefined_.emplace(material.name, &material);
  }

  void read_library(const fs::path& library, Index mtllib_line) {
    if (!seen_libraries_.insert(library.lexically_normal()).second) return;
    mesh_.material_libraries.push_back(library);
    std::string text;
    try {
      text = read_library_text(library);
    } catch (const FileError& error) {
      library_missing_ = true;
      warn(obj_path_, mtllib_line,
           fmt::format("cannot read the material library {}", error.what()));
    }
    read_statements(InputFile(library, std::move(text)));
  }

  void finish(Index mtllib_line) {
    for (Material& material : mesh_.materials) apply_statements(material);
    if (const Index more = warnings_ - max_listed_warnings; more > 0)
      context_.warn(at_line(obj_path_, 0, fmt::format("{} more warnings about materials", more)));
    // A missing library already explains whatever is undefined.
    const auto first = std::ranges::find(mesh_.materials, false, &Material::defined);
    if (library_missing_ || first == mesh_.materials.end()) return;
    const std::string others =
        undefined_.size() > 1 ? fmt::format(" or {} more", undefined_.size() - 1) : "";
    context_.warn(
        at_line(obj_path_, mtllib_line,
                fmt::format("no library defines the material {}{}", excerpt(first->name), others)));
  }

 private:
  void warn(const fs::path& file, Index line, const std::string& cause) {
    if (++warnings_ <= max_listed_warnings) context_.warn(at_line(file, line, cause));
  }

  void read_statements(const InputFile& file) {
    const fs::path& library = file.name();
    LineReader lines(file, file.size());
    Material* material = nullptr;
    for (Index line = 1; const auto text = next_statement(lines); line = lines.line() + 1) {
      const MtlStatement statement = split_statement(*text);
      if (statement.keyword == "newmtl") {
        material = start_material(statement.arguments, library);
      } else if (material != nullptr && !text->empty()) {
        material->statements.push_back(*text);
        check_values(statement, library, line);
        if (statement.keyword == "map_kd") find_texture(statement, line, *material);
      }
    }
  }

  /// Returns the material to define, or null when the mesh does not use the name, or an earlier
  /// definition has claimed it.
  Material* start_material(std::string_view name, const fs::path& library) {
    const auto entry = undefined_.extract(name);
    if (entry.empty()) return nullptr;
    Material* material = entry.mapped();
    material->defined = true;
    material->library = library;
    return material;
  }

  void check_values(const MtlStatement& statement, const fs::path& library, Index line) {
    const std::string& keyword = statement.keyword;
    if (keyword == "kd" && !stated_color(statement)) {
      warn(library, line,
           fmt::format("the colour {} is not one or three numbers", excerpt(statement.arguments)));
    } else if ((keyword == "d" || keyword == "tr") && !stated_opacity(statement)) {
      warn(library, line,
           fmt::format("the opacity {} is not a number", excerpt(statement.arguments)));
    }
  }

  void find_texture(const MtlStatement& statement, Index line, Material& material) {
    const std::string_view name = stated_texture(statement);
    if (name.empty()) return warn(material.library, line, "map_Kd names no file");
    material.texture = locate(material.library.parent_path(), name);
    std::error_code ignored;
    if (!fs::is_regular_file(material.texture, ignored) &&
        missing_textures_.insert(material.texture).second) {
      warn(material.library, line,
           fmt::format("cannot find the texture {}", printable(material.texture.native())));
    }
  }

  Context& context_;
  const fs::path& obj_path_;
  Mesh& mesh_;
  std::unordered_map<std::string_view, Material*> undefined_;
  std::set<fs::path> seen_libraries_;
  std::set<fs::path> missing_textures_;
  bool library_missing_ = false;
  Index warnings_ = 0;
};

}  // namespace

void read_materials(Context& context, const fs::path& obj_path,
                    const std::vector<NameAtLine>& libraries, Mesh& mesh) {
  MaterialReader reader(context, obj_path, mesh);
  // A stream lies in no folder of its own.
  std::error_code ignored;
  const bool is_stream = obj_path.native().starts_with("/dev/") &&
                         (obj_path == "/dev/stdin" || fs::is_other(obj_path, ignored));
  const fs::path folder = is_stream ? "" : obj_path.parent_path();
  // Concatenated files repeat one statement many times, and each look-up costs system calls.
  std::set<std::string_view> seen;
  for (const auto& [text, line] : libraries) {
    if (!seen.insert(text).second) continue;
    for (const fs::path& library : libraries_named(folder, text)) {
      reader.read_library(library, line);
    }
  }
  reader.finish(libraries.empty() ? 0 : libraries.front().line);
}

}  // namespace trilume
