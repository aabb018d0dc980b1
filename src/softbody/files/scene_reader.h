#pragma once

// Reads a soft-body scene file. Both functions throw FileError, with the line at fault.

#include "io/toml/toml_value.h"
#include "softbody/setup/checks.h"

namespace trilume::softbody {

WorldFile read_world(Context& context, const TomlValue& scene,
                     const std::filesystem::path& asset_root, std::optional<double> time = {});

/// Refuses the line that the error is about.
[[noreturn]] void refuse_body(const TomlValue& scene, const BodyError& error);

}  // namespace trilume::softbody
