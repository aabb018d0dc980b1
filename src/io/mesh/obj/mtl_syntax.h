#pragma once

// Parses the statements of an MTL file, as both reading and saving need them.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "trilume/mesh/mesh.h"

namespace trilume {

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

/// These return the colour of a `Kd` statement, or the opacity of a `d` or `Tr` statement, clamped
/// to [0, 1]. They return nothing when the statement is malformed.
std::optional<Vec3f> stated_color(const MtlStatement& statement);
std::optional<float> stated_opacity(const MtlStatement& statement);

/// Sets a material's colour, opacity and texture mapping from its statements.
void apply_statements(Material& material);

/// Returns the picture's name from a statement such as `map_Kd -s 2 2 1 old wood.png`. It is empty
/// for any other statement.
std::string_view stated_texture(const MtlStatement& statement);

/// Finds the file that `name` means in a file that lies in `folder`. Exporters write backslashes
/// and their own machine's folders, so the name is tried as it is, with slashes, and without
/// folders. When none of these exists, the result is the one with slashes.
std::filesystem::path locate(const std::filesystem::path& folder, std::string_view name);

}  // namespace trilume
