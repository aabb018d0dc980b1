#include "io/mesh/obj/mtl.h"

#include <algorithm>
#include <optional>
#include <set>
#include <unordered_map>
#include <utility>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/host_memory.h"
#include "core/text.h"
#include "io/mesh/obj/mtl_material.h"
#include "io/mesh/side_file_writer.h"
#include "io/text/line_reader.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;

/// Opens an MTL file, or throws FileError. Anything but a regular file is refused unopened: a pipe
/// could block for ever.
InputFile open_library(const Asset& asset) {
  if (asset.bytes) return open_asset(asset);
  const fs::path& path = asset.path;
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (status.type() == fs::file_type::not_found) throw FileError(path, "no such file");
  if (error) throw FileError(path, error.message());
  if (!fs::is_regular_file(status)) throw FileError(path, "not a regular file");
  return open_asset(asset);
}

std::string read_library_text(const Asset& asset, GrowingReservation& room) {
  const fs::path& path = asset.path;
  InputFile file = open_library(asset);
  if (file.size() > max_library_bytes)
    throw FileError(path, fmt::format("larger than {}", describe_bytes(max_library_bytes)));
  file = as_text(std::move(file));
  on_behalf_of(path, [&] { room.add(file.size()); });
  std::string text = file.read_up_to(0, file.size());
  if (text.find('\0') != std::string::npos) throw FileError(path, "not text");
  return text;
}

std::string_view without_comment(std::string_view line) {
  line = trimmed(line);
  const MtlStatement statement = split_statement(line);
  if (statement.keyword == note_keyword) return line;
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

/// Returns the names in one `mtllib` statement: one that has blanks, or several.
std::vector<std::string_view> libraries_named(AssetFinder& assets, std::string_view text) {
  const auto is_file = [&, folder = assets.folder()](std::string_view name) {
    return assets.find(folder, name).found;
  };
  std::string_view name_onward = trimmed(text);
  if (is_file(name_onward)) return {name_onward};

  // A name ends at a word that ends in ".mtl" or that is a file by itself.
  std::vector<std::string_view> names;
  for (std::string_view rest = name_onward; !rest.empty();) {
    const bool first_word = rest.size() == name_onward.size();
    const std::string_view word = take_word(rest);
    if (rest.empty() || lower_case(word).ends_with(".mtl") || (first_word && is_file(word))) {
      names.push_back(trimmed(name_onward.substr(0, name_onward.size() - rest.size())));
      name_onward = rest;
    }
  }
  return names;
}

/// Returns a texture statement that names `path` from `folder`, or empty text when the syntax
/// cannot say that.
std::string with_texture(const std::string& text, const fs::path& folder, const fs::path& path) {
  const std::string_view stated = stated_texture(split_statement(text));
  if (folder / stated == path) return text;
  const std::string name = path_from(folder, path);
  std::string changed = text.substr(0, stated.data() - text.data()) + name;
  return stated_texture(split_statement(changed)) == name ? changed : "";
}

class MaterialReader {
 public:
  MaterialReader(const Context& context, const fs::path& obj_path, AssetFinder& assets, Mesh& mesh)
      : room_(context), obj_path_(obj_path), assets_(assets), mesh_(mesh) {
    for (Material& material : mesh.materials) undefined_.emplace(material.name, &material);
  }

  void read_library(std::string_view name, Index mtllib_line) {
    const Asset& asset = find_library(name, mtllib_line);
    library_missing_ = library_missing_ || asset.refused;
    const fs::path& library = asset.path;
    if (library.empty() || !seen_libraries_.insert(library.lexically_normal()).second) return;
    if (!asset.bytes) mesh_.material_libraries.push_back(library);
    if (asset.refused) return;
    std::string text;
    try {
      text = read_library_text(asset, room_);
    } catch (const FileError& error) {
      library_missing_ = true;
      warn(library, obj_path_, mtllib_line,
           fmt::format("cannot read the material library {}", error.what()));
    }
    on_behalf_of(library, [&] { read_statements(InputFile(library, std::move(text))); });
  }

  void finish(const Context& context, Index mtllib_line) {
    warnings_.give(context, obj_path_, "materials");
    // A missing library already explains whatever is undefined.
    const auto first = std::ranges::find(mesh_.materials, false, &Material::defined);
    if (library_missing_ || first == mesh_.materials.end()) return;
    const std::string others =
        undefined_.size() > 1 ? fmt::format(" or {} more", undefined_.size() - 1) : "";
    context.warn(
        at_line(obj_path_, mtllib_line,
                fmt::format("no library defines the material {}{}", excerpt(first->name), others)));
  }

 private:
  void warn(const std::string& cause, const fs::path& file, Index line, const std::string& text) {
    warnings_.add(cause, at_line(file, line, text));
  }

  /// Finds what an `mtllib` statement names, and warns if that lies outside the allowed folders.
  const Asset& find_library(std::string_view name, Index line) {
    const Asset& asset = assets_.find(assets_.folder(), name);
    if (asset.refused) warn("refused", obj_path_, line, describe_refusal("material library", name));
    if (asset.is_guess) warn("guess", obj_path_, line, describe_guess(name, asset));
    return asset;
  }

  void read_statements(const InputFile& file) {
    const fs::path& library = file.name();
    LineReader lines(file, file.size());
    ExporterHabits habits(file.read_up_to(0, ExporterHabits::header_bytes));
    std::vector<Material*> defined;
    Material* material = nullptr;
    for (Index line = 1; const auto text = next_statement(lines); line = lines.line() + 1) {
      const MtlStatement statement = split_statement(*text);
      habits.observe(statement);
      if (statement.keyword == "newmtl") {
        material = start_material(statement.arguments, library);
        if (material != nullptr) defined.push_back(material);
      } else if (material != nullptr && !text->empty()) {
        room_.add(2 * sizeof(std::string) + text->size());
        check_values(statement, library, line);
        std::string kept =
            stated_texture(statement).empty() ? *text : find_texture(*text, library, line);
        if (!kept.empty()) material->statements.push_back(std::move(kept));
      }
    }
    for (Material* each : defined) complete(*each, habits);
    pictures_.clear();
  }

  void complete(Material& material, const ExporterHabits& habits) const {
    const auto picture_named = [&](std::string_view name) { return pictures_.find(name)->second; };
    habits.undo(material.statements);
    apply_statements(material, picture_named);
    // Saving would take the name of a picture in memory for that of a file.
    std::erase_if(material.statements, [&](const std::string& text) {
      const std::string_view name = stated_texture(split_statement(text));
      return !name.empty() && picture_named(name).bytes;
    });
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
      warn("colour", library, line,
           fmt::format("the colour {} is not one or three numbers", excerpt(statement.arguments)));
    } else if ((keyword == "d" || keyword == "tr") && !stated_number(statement)) {
      warn("opacity", library, line,
           fmt::format("the opacity {} is not a number", excerpt(statement.arguments)));
    } else if (keyword == "map_kd" && stated_texture(statement).empty()) {
      warn("no name", library, line, "map_Kd names no file");
    }
  }

  /// Returns the statement as it is to be kept, or empty text to drop it.
  std::string find_texture(const std::string& text, const fs::path& library, Index line) {
    const MtlStatement statement = split_statement(text);
    const std::string_view name = stated_texture(statement);
    const fs::path folder = library.parent_path();
    const Asset& asset = assets_.find(folder, name);
    // Downloads often lack the pictures that give no colour or shape.
    const bool may_be_missing = statement.keyword != "map_kd" && statement.keyword != "map_d";
    const Texture picture = may_be_missing && !asset.found && !asset.refused
                                ? Texture{asset.path}
                                : assets_.texture(asset, name, library, line, warnings_);
    if (asset.path.empty()) return "";
    std::string kept = asset.bytes ? text : with_texture(text, folder, asset.path);
    room_.add(3 * sizeof(Texture) + 3 * asset.path.native().size());
    pictures_.emplace(stated_texture(split_statement(kept)), picture);
    return kept;
  }

  GrowingReservation room_;
  const fs::path& obj_path_;
  AssetFinder& assets_;
  Mesh& mesh_;
  std::unordered_map<std::string_view, Material*> undefined_;
  std::set<fs::path> seen_libraries_;
  /// The pictures of the library that is being read, by the names in its kept statements.
  std::map<std::string, Texture, std::less<>> pictures_;
  bool library_missing_ = false;
  WarningList warnings_;
};

}  // namespace

void read_materials(Context& context, const fs::path& obj_path, AssetFinder& assets,
                    const std::vector<NameAtLine>& libraries, Mesh& mesh) {
  MaterialReader reader(context, obj_path, assets, mesh);
  // Concatenated files repeat one statement many times, and each look-up costs system calls.
  std::set<std::string_view> seen;
  for (const auto& [text, line] : libraries) {
    if (!seen.insert(text).second) continue;
    for (const std::string_view name : libraries_named(assets, text))
      reader.read_library(name, line);
  }
  reader.finish(context, libraries.empty() ? 0 : libraries.front().line);
}

}  // namespace trilume
