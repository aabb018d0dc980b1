#pragma once

#include <filesystem>

#include "core/backend.h"

namespace trilume::bench {

/// The time to bring a file's raw bytes to the GPU, which no importer can beat: the best median of
/// several thread counts and slot sizes. It shares no code with the importer.
double upload_floor_ms(Cuda on, const std::filesystem::path& path);

}  // namespace trilume::bench
