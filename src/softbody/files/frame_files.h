#pragma once

// Writes the surfaces or the points of one frame to a file.

#include <memory>
#include <vector>

#include "trilume/softbody/simulation.h"

#include "io/file/output_file.h"

namespace trilume::softbody {

/// Writes and commits one surface for each body. Several are joined in order, each as an object
/// that has its body's name.
void write_surfaces(Context& context, const World& world,
                    const std::vector<std::shared_ptr<const Mesh>>& surfaces, OutputFile& file);

/// The format is NPY or CSV, by the file's name. Throws FileError for any other.
void require_point_format(const OutputFile& file);

/// Writes and commits a record for each point, body after body. Places are float64 if any body has
/// an origin.
void write_point_records(Context& context, const std::vector<Points>& bodies, OutputFile& file);

}  // namespace trilume::softbody
