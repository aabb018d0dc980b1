#pragma once

#include <cstdint>

#include "trilume/image/image.h"

#include "io/output_file.h"

namespace trilume {

enum class ImageFormat : std::uint8_t { png, npy, csv };

/// The format that `save_image` would choose for pixels of this type. Throws FileError.
template <class T>
ImageFormat image_format(const OutputFile& file);

/// `save_image` without the commit, for a program whose outputs must all appear or none.
template <class T>
void write_image(Context& context, const Image<T>& image, OutputFile& file);

}  // namespace trilume
