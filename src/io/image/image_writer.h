#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "trilume/io/image_file.h"

#include "core/host_memory.h"
#include "io/file/output_file.h"

namespace trilume {

enum class ImageFormat : std::uint8_t { png, jpeg, webp, tiff, exr, pgm, ppm, pnm, npy, csv };

/// Returns the format that is written for an extension, which is in lower case and has its dot.
std::optional<ImageFormat> format_of_extension(std::string_view extension);

/// Returns the format that the name asks for, whatever the pixels. Throws FileError.
ImageFormat named_image_format(const OutputFile& file);

/// Returns the format that `save_image` would choose for pixels of this type. Throws FileError.
template <class T>
ImageFormat image_format(const OutputFile& file);

struct ImageShape {
  int width;
  int height;
  int channels;
  /// Pictures of 8 or 16 bits and 2 or 4 channels are written with alpha, whatever this says.
  bool has_alpha = false;

  /// Returns the shape as NumPy has it: height, width, and channels when there are several.
  std::vector<Index> axes() const;
};

/// Does what `write_image` does for packed values on the CPU. It uses only the context's threads.
template <class T>
void write_pixels(Context& context, View<const T> values, const ImageShape& shape,
                  OutputFile& file);

// These take one packed image on the CPU that their format can hold, and throw FileError.
void write_png(const ImageView& image, OutputFile& file);
void write_jpeg(const ImageView& image, OutputFile& file);
void write_webp(const ImageView& image, const HostMemory& memory, OutputFile& file);
void write_exr(const ImageView& image, const HostMemory& memory, OutputFile& file);
void write_tiff(std::string_view values, ScalarType type, const ImageShape& shape,
                const HostMemory& memory, OutputFile& file);

/// Returns the bytes of a PNG file for 8-bit or 16-bit pixels on the CPU, such as a
/// `DecodedImage`'s view. Throws a FileError that has the `name`.
std::string encode_png(const ImageView& image, const std::filesystem::path& name);

}  // namespace trilume
