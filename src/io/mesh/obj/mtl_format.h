#pragma once

// Turns a `Material` into the statements of an MTL file.

#include <string>
#include <string_view>
#include <vector>

#include "trilume/mesh/material.h"

#include "core/function_ref.h"
#include "core/warning_list.h"

namespace trilume {

/// Whether MTL can hold a texture of this kind, in some form.
bool has_statement_for(TextureSlot slot);

/// Returns a material's statements: its own, with new ones wherever its fields no longer agree with
/// them. `name_of` gives the name by which to refer to a picture, or empty text to leave it out.
std::vector<std::string> format_statements(const Material& material,
                                           FunctionRef<std::string(const Texture&)> name_of,
                                           WarningList& warnings);

/// Names, in one warning, what the materials have and MTL has no statement for.
void warn_of_lost_properties(const std::vector<Material>& materials, WarningList& warnings);

/// Says that only Trilume will read `what` of a material.
std::string describe_note(const Material& material, std::string_view what);

}  // namespace trilume
