#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <string_view>

#include "trilume/image/filter.h"
#include "trilume/image/image_view.h"
#include "trilume/io/output_file.h"

namespace trilume {

/// The largest picture that can be read.
constexpr Index max_image_file_pixels = Index{1} << 28;
constexpr int max_image_file_side = 1 << 20;

/// The types that a picture's values can be read as.
template <class T>
concept ImageFileValue = std::same_as<T, std::uint8_t> || std::same_as<T, std::uint16_t>;

struct ImageLoadOptions {
  /// Whether a JPEG, PNG, WebP or TIFF is turned upright by its EXIF orientation.
  bool apply_orientation = true;
};

/// Reads a PNG, JPEG, WebP, TIFF, BMP, TGA, EXR, Radiance HDR, PGM, PPM or PBM picture, whatever
/// its name, onto the context's device. The path "-" is standard input.
///
/// The image has the file's channels: grey, grey and alpha, RGB or RGBA. Alpha is straight, and
/// sets `has_alpha`. A palette and CMYK become RGB, and a PNG's transparent colours become alpha.
/// Values are scaled to the whole range of `T`, so `std::uint16_t` keeps a 16-bit PNG exact. Floats
/// are taken for linear light: they are clipped to 0 to 1, with a warning, and encoded as sRGB.
/// Gamma and colour profiles are not applied.
///
/// Throws FileError when the file cannot be read, and ParseError when it is damaged, cut short or
/// over the limits, or is a TIFF stack, which `VideoReader` reads.
template <ImageFileValue T = std::uint8_t>
Image<T> load_image(Context& context, const std::filesystem::path& path,
                    const ImageLoadOptions& options = {});

/// Does what `load_image` does with a file's bytes in host memory. Errors call them by `name`.
template <ImageFileValue T = std::uint8_t>
Image<T> decode_image(Context& context, std::string_view bytes, const std::filesystem::path& name,
                      const ImageLoadOptions& options = {});

/// Reads a picture as uint8, uint16 or float32, whichever it holds, or an NPY file of height by
/// width, and by 1 to 4 channels if it has a third axis. Other types become float32, with a warning
/// in NPY. NPY does not set `has_alpha`, nor does EXR, whose floats stay premultiplied.
AnyImage load_any_image(Context& context, const std::filesystem::path& path,
                        const ImageLoadOptions& options = {});
AnyImage decode_any_image(Context& context, std::string_view bytes,
                          const std::filesystem::path& name, const ImageLoadOptions& options = {});

/// Reads a filter's weights from an NPY matrix, or from text with a line for each row and no
/// header. Weights in text may be fractions such as 1/9. The context only takes warnings. Throws
/// FileError, or ParseError when the file is malformed.
Filter load_kernel(const Context& context, const std::filesystem::path& path);

/// Writes one image that is on the CPU or on the context's device, in the format that the path's
/// extension names:
///
/// - `.png`: uint8 or uint16, with 1 to 4 channels.
/// - `.jpg` or `.jpeg`: uint8, with 1 or 3 channels, at quality 95.
/// - `.webp`: uint8, with 1 to 4 channels, without loss. Grey is stored as RGB.
/// - `.tif` or `.tiff`: any type, with 1 to 4 channels, without loss.
/// - `.exr`: float32, with 1 to 4 channels. The sRGB colours of uint8 and uint16 become linear
///   light from 0 to 1. An image that has alpha is premultiplied, unless it is floats on the scale
///   of those integers.
/// - `.pgm`, `.ppm` or `.pnm`: uint8 or uint16, with 1 channel or, but for `.pgm`, 3.
/// - `.npy`: height by width, and by channels when there are several.
/// - `.csv`: one line for each row of pixels, with the channels side by side.
///
/// The path "-" is standard output, as PNG for uint8 and uint16 and otherwise as NPY. The file
/// appears whole or not at all. Throws FileError.
void save_image(Context& context, const ImageView& image, const std::filesystem::path& path);
void save_image(Context& context, const Image<std::uint8_t>& image,
                const std::filesystem::path& path);
void save_image(Context& context, const Image<std::uint16_t>& image,
                const std::filesystem::path& path);
void save_image(Context& context, const Image<std::int32_t>& image,
                const std::filesystem::path& path);
void save_image(Context& context, const Image<float>& image, const std::filesystem::path& path);

/// Whether the file's name asks for a format that can hold float32.
bool holds_floats(const OutputFile& file);

/// Throws FileError unless the file's name asks for a format that can hold values of this type.
void require_image_format(const OutputFile& file, ScalarType type);

/// Does what `save_image` does to a file that is already open, and leaves it to be committed.
void write_image(Context& context, const ImageView& image, OutputFile& file);

}  // namespace trilume
