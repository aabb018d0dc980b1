#pragma once

#include <cstdint>
#include <filesystem>

#include "trilume/image/image.h"

namespace trilume {

/// Writes an image that is on the CPU or on the context's device, in the format that the path's
/// extension names:
///
/// - `.png`: bytes only, with 1 to 4 channels.
/// - `.npy`: height by width, and by channels when there are several.
/// - `.csv`: one line for each row of pixels, with the channels side by side.
///
/// The path "-" is standard output, as PNG for bytes and otherwise as NPY. The file appears whole
/// or not at all. Throws FileError.
void save_image(Context& context, const Image<std::uint8_t>& image,
                const std::filesystem::path& path);
void save_image(Context& context, const Image<std::int32_t>& image,
                const std::filesystem::path& path);
void save_image(Context& context, const Image<float>& image, const std::filesystem::path& path);

}  // namespace trilume
