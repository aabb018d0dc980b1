#pragma once

#include <cmath>
#include <filesystem>

#include "core/backend.h"

namespace trilume::bench {

/// The time to bring a file's raw bytes to the GPU, which no importer can beat: the best median of
/// several thread counts and slot sizes. It shares no code with the importer.
double upload_floor_ms(Cuda on, const std::filesystem::path& path);

/// Returns NaN on the CPU, which uploads nothing.
inline double floor_ms(Context& context, const std::filesystem::path& path) {
  return dispatch(context, [&]<class Backend>([[maybe_unused]] Backend on) -> double {
    if constexpr (std::is_same_v<Backend, Cuda>) return upload_floor_ms(on, path);
    return NAN;
  });
}

}  // namespace trilume::bench
