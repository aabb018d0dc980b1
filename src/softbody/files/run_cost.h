#pragma once

#include "trilume/softbody/files.h"

#include "io/toml/toml_value.h"

namespace trilume::softbody {

/// Roughly how long a scene file's run would take on one core, for the choice of a device before
/// one is started. It reads the meshes if they are small, and is infinite if they are not.
double estimate_seconds(const TomlValue& scene, const OutputFiles& outputs,
                        const Overrides& overrides);

}  // namespace trilume::softbody
