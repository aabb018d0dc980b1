#pragma once

#include <memory>
#include <vector>

#include "trilume/softbody/world.h"

#include "io/file/output_file.h"

namespace trilume::softbody {

/// Writes and commits one surface for each body. Several are joined in order, each as an object
/// that has its body's name.
void write_surfaces(Context& context, const World& world,
                    const std::vector<std::shared_ptr<const Mesh>>& surfaces, OutputFile& file);

}  // namespace trilume::softbody
