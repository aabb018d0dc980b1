#pragma once

// Each encoder takes one image on the CPU that its format can hold, and throws FileError.

#include "trilume/image/image_view.h"

#include "io/file/output_file.h"

namespace trilume {

void write_png(const ImageView& image, OutputFile& file);
void write_jpeg(const ImageView& image, OutputFile& file);

}  // namespace trilume
