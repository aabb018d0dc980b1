#pragma once

#include "trilume/photon/propagate.h"

#include "support/command.h"

namespace trilume::cli {

/// Adds the summary's fields to the job's result, and returns them as lines of text.
std::string report_summary(Job& job, const photon::Summary& summary);

}  // namespace trilume::cli
