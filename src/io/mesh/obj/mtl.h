#pragma once

// Reads and writes MTL files, the material libraries of OBJ.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trilume/mesh/mesh.h"

#include "core/warning_list.h"
#include "io/mesh/asset_finder.h"

namespace trilume {

class SideFileWriter;

/// A library of a hundred thousand materials takes about 20 MB.
constexpr Index max_library_bytes = 256'000'000;

/// A name from an OBJ file that must be looked up, and the line that gives it.
struct NameAtLine {
  std::string name;
  Index line;
};

/// Finds the libraries that the `mtllib` statements of `obj_path` name (each the statement's whole
/// text), records them in `mesh.material_libraries`, and completes `mesh.materials`, which hold
/// only names so far. Whatever is missing or malformed is a warning, never an error.
///
/// Each texture statement that is kept names an allowed path, exactly and from its library's
/// folder.
void read_materials(Context& context, const std::filesystem::path& obj_path, AssetFinder& assets,
                    const std::vector<NameAtLine>& libraries, Mesh& mesh);

// Both reading and writing parse statements with these.

/// Returns the name in what follows a keyword of an OBJ or MTL file, without blanks or a comment. A
/// comment starts with a word that starts with '#', but exporters write names like "Material #25"
/// and "#FF0000".
std::string_view name_in(std::string_view text);

struct MtlStatement {
  /// The keyword, in lower case.
  std::string keyword;
  std::string_view arguments;
};

MtlStatement split_statement(std::string_view statement);

/// The result is empty when a word is not a number.
std::vector<float> stated_numbers(std::string_view words);
/// These return nothing when the statement is malformed.
std::optional<Vec3f> stated_color(const MtlStatement& statement);
std::optional<float> stated_number(const MtlStatement& statement);

/// Applies the options `-s`, `-o`, `-clamp` and `-bm` of a texture statement.
void apply_texture_options(const MtlStatement& statement, Texture& texture);

/// Returns the picture's name from a statement such as `map_Kd -s 2 2 1 old wood.png`. It is empty
/// for any other statement.
std::string_view stated_texture(const MtlStatement& statement);

// These serve the OBJ writer.

/// Returns a name as OBJ and MTL files can hold it. Line breaks, and whatever else would end a name
/// or start a statement, become '_'.
std::string writable_name(std::string_view wanted);

/// Returns each `writable_name`, with a number added to one that is taken.
std::vector<std::string> writable_names(const std::vector<std::string>& names,
                                        WarningList& warnings);

/// Returns the relative path by which a file in `folder` refers to `path`.
std::string writable_path(const std::filesystem::path& path, const std::filesystem::path& folder,
                          WarningList& warnings);

/// Whether the material has anything to say in a library.
bool has_definition(const Material& material);

/// Returns the text of an MTL library in `folder`, whose textures it adds to `side_files`. `names`
/// are the materials' writable names.
std::string format_library(const std::vector<Material>& materials,
                           const std::vector<std::string>& names,
                           const std::filesystem::path& folder, SideFileWriter& side_files,
                           WarningList& warnings);

/// Adds a library beside an OBJ file, and returns its path. It replaces only the library of the OBJ
/// file that is being replaced, if that is still exactly as Trilume wrote it and is not one of
/// those that were `read`.
std::filesystem::path add_library(SideFileWriter& side_files, const std::filesystem::path& obj_path,
                                  const std::string& statements,
                                  const std::vector<std::filesystem::path>& read);

}  // namespace trilume
