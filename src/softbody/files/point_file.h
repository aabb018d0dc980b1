#pragma once

#include <vector>

#include "trilume/softbody/simulation.h"

#include "io/file/output_file.h"

namespace trilume::softbody {

/// The format is NPY or CSV, by the file's name. Throws FileError for any other.
void require_point_format(const OutputFile& file);

/// Writes and commits a record for each point, body after body. Places are float64 if any body has
/// an origin.
void write_point_records(Context& context, const std::vector<Points>& bodies, OutputFile& file);

}  // namespace trilume::softbody
