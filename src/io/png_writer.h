#pragma once

#include <cstdint>
#include <span>

#include "io/output_file.h"

namespace trilume {

/// Grey, grey and alpha, RGB or RGBA, by the number of channels. Throws FileError.
void write_png(std::span<const std::uint8_t> pixels, int width, int channels, OutputFile& file);

}  // namespace trilume
