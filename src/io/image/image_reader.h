#pragma once

// Decodes pictures on the host. Any number of threads may do so at once. Every function throws
// ParseError, or OutOfMemory when `memory` has no room, and takes a `name` for its messages.

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "trilume/io/image_file.h"

#include "core/host_memory.h"
#include "io/file/input_file.h"

namespace trilume {

/// How a picture is to be decoded.
struct Decoding {
  const HostMemory& memory;
  const std::filesystem::path& name;
  /// This is 1 or 2, or 0 for as many as the file has.
  int value_bytes = 0;
  /// Without this, each row overwrites the last, which only checks the picture.
  bool keeps_pixels = true;
};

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
  bool keeps_pixels = true;
  Reservation room;
  std::unique_ptr<unsigned char[]> bytes;

  std::size_t row_bytes() const { return std::size_t{1} * width * channels * value_bytes; }
  unsigned char* row(int y) const { return bytes.get() + (keeps_pixels ? y * row_bytes() : 0); }
  void allocate(const HostMemory& memory);
  /// Returns a view that is valid as long as `bytes` is.
  ImageView view() const;
};

// These three need only a file's first 8 bytes.
inline bool is_png(std::string_view start) { return start.starts_with("\x89PNG"); }
inline bool is_jpeg(std::string_view start) { return start.starts_with("\xFF\xD8"); }
bool is_picture(std::string_view start);

struct EncodedImage {
  Reservation room;
  std::string bytes;
};

/// Reads a whole file, but refuses it by its first bytes if it is not a picture. Throws FileError.
EncodedImage read_image_bytes(const HostMemory& memory, const InputFile& file);

/// Decodes all of a picture, but keeps none of it.
void check_picture(const HostMemory& memory, std::string_view bytes,
                   const std::filesystem::path& name);

/// Decodes a picture in the format that its bytes show. `value_bytes` is 1 or 2, or 0 for as many
/// as the file has.
DecodedImage decode_pixels(const HostMemory& memory, std::string_view bytes,
                           const std::filesystem::path& name, int value_bytes,
                           const ImageLoadOptions& options);

/// What comes before EXIF's TIFF structure in a JPEG, and by mistake in some PNGs.
constexpr std::string_view exif_prefix("Exif\0\0", 6);
/// Reads the orientation from EXIF data. Returns 1 (upright) when there is no valid one.
int exif_orientation(std::string_view tiff);

DecodedImage decode_png(std::string_view bytes, const Decoding& how);
/// Decodes a JPEG, whose values always take one byte.
DecodedImage decode_jpeg(std::string_view bytes, const Decoding& how);
DecodedImage decode_pnm(std::string_view bytes, const Decoding& how);

/// Decodes a picture or an NPY array in its own type, and calls `warn` with each warning.
DecodedImage decode_any_pixels(const HostMemory& memory, const InputFile& file,
                               const ImageLoadOptions& options, const WarningCallback& warn);

void require_image_size(const std::filesystem::path& name, Index width, Index height);

}  // namespace trilume
