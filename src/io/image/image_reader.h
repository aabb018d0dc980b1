#pragma once

// Decodes pictures on the host. Any number of threads may do so at once. Every function throws
// ParseError, or OutOfMemory when `memory` has no room, and takes a `name` for its messages.

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "trilume/io/image_file.h"

#include "core/host_memory.h"
#include "io/file/input_file.h"
#include "io/image/picture_format.h"

namespace trilume {

/// Pixels in host memory, laid out as those of an `Image` are.
struct DecodedImage {
  int width = 0;
  int height = 0;
  int channels = 0;
  /// The size of a value: 1 or 2, or 4 for float32. Values are in the machine's byte order.
  int value_bytes = 1;
  /// The EXIF orientation that remains to be applied, from 1 (upright) to 8.
  int orientation = 1;
  /// Whether the last channel is alpha, which it is not known to be in an NPY array.
  bool has_alpha = false;
  /// Whether the floats are colours that have been multiplied by an alpha, which follows them. They
  /// filter rightly as plain channels, so `has_alpha` is false until they become integers.
  bool is_premultiplied = false;
  bool keeps_pixels = true;
  Reservation room;
  std::unique_ptr<unsigned char[]> bytes;

  std::size_t row_bytes() const { return std::size_t{1} * width * channels * value_bytes; }
  unsigned char* row(int y) const { return bytes.get() + (keeps_pixels ? y * row_bytes() : 0); }
  template <class T>
  std::span<T> values() const {
    return {reinterpret_cast<T*>(bytes.get()), row_bytes() / sizeof(T) * height};
  }
  void allocate(const HostMemory& memory);
  /// Returns a view that is valid as long as `bytes` is.
  ImageView view() const;
};

/// How a picture is to be decoded.
struct Decoding {
  const HostMemory& memory;
  const std::filesystem::path& name;
  /// This is 1 or 2, or 0 for the file's own type.
  int value_bytes = 0;
  bool applies_orientation = true;
  /// Whether floats are linear light, which becomes integers by the sRGB curve. The floats of a
  /// normal map or a roughness map are not, and are only scaled.
  bool holds_color = true;
  /// Without this, a decoder may let each row overwrite the last, which only checks the picture.
  bool keeps_pixels = true;
  WarningCallback on_warning;

  [[noreturn]] void fail(const std::string& cause) const;
  void warn(std::string_view cause) const;
  /// Allocates a picture of a size that is within the limits. It has alpha if it has 2 or 4
  /// channels.
  DecodedImage allocate(Index width, Index height, int channels, int bytes_each = 1) const;
};

struct EncodedImage {
  Reservation room;
  std::string bytes;
};

/// Reads a whole file, but refuses it by its first bytes if it is not a picture. Throws FileError.
EncodedImage read_image_bytes(const HostMemory& memory, const InputFile& file);

/// Decodes all of a picture, but keeps none of it.
void check_picture(const HostMemory& memory, std::string_view bytes,
                   const std::filesystem::path& name);

/// Decodes a picture in the format that its bytes show.
DecodedImage decode_pixels(std::string_view bytes, const Decoding& how);

/// Does the same for a texture, with no warnings. A TIFF's orientation is always applied, because
/// it tells how the rows are stored, and not how a camera was held.
DecodedImage decode_pixels(const HostMemory& memory, std::string_view bytes,
                           const std::filesystem::path& name, int value_bytes,
                           const ImageLoadOptions& options, bool holds_color = true);

/// What comes before EXIF's TIFF structure in a JPEG, and by mistake in some PNGs.
constexpr std::string_view exif_prefix("Exif\0\0", 6);
/// Reads the orientation from EXIF data. Returns 1 (upright) when there is no valid one.
int exif_orientation(std::string_view tiff);

// Each of these returns the pixels as they are stored, or else in the type that is asked for.
DecodedImage decode_png(std::string_view bytes, const Decoding& how);
DecodedImage decode_jpeg(std::string_view bytes, const Decoding& how);
DecodedImage decode_pnm(std::string_view bytes, const Decoding& how);
DecodedImage decode_webp(std::string_view bytes, const Decoding& how);
DecodedImage decode_tiff(std::string_view bytes, const Decoding& how);
DecodedImage decode_bmp(std::string_view bytes, const Decoding& how);
DecodedImage decode_tga(std::string_view bytes, const Decoding& how);
DecodedImage decode_exr(std::string_view bytes, const Decoding& how);
DecodedImage decode_hdr(std::string_view bytes, const Decoding& how);

/// Decodes a picture or an NPY array in its own type, and calls `warn` with each warning. With
/// `as_srgb`, the colours of EXR and HDR, which are linear light, become 8-bit sRGB instead.
DecodedImage decode_any_pixels(const HostMemory& memory, const InputFile& file,
                               const ImageLoadOptions& options, const WarningCallback& warn,
                               bool as_srgb = false);

/// Does what `load_any_image` does, but with `as_srgb`.
AnyImage load_image_as_srgb(Context& context, const std::filesystem::path& path);

void require_image_size(const std::filesystem::path& name, Index width, Index height);

}  // namespace trilume
