#pragma once

// Decodes pictures on the host. Any number of threads may do so at once. Every function throws
// ParseError, and takes a `name` for its messages.

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "trilume/io/image_file.h"

#include "io/file/input_file.h"

namespace trilume {

/// Laid out as an `Image` is.
struct DecodedImage {
  int width = 0;
  int height = 0;
  int channels = 0;
  /// 1 or 2, or 4 for float32, in the machine's byte order.
  int value_bytes = 1;
  /// EXIF's, from 1 to 8, where it has not been applied.
  int orientation = 1;
  std::unique_ptr<unsigned char[]> bytes;

  std::size_t row_bytes() const { return std::size_t{1} * width * channels * value_bytes; }
  unsigned char* row(int y) const { return bytes.get() + y * row_bytes(); }
  void allocate() { bytes = std::make_unique_for_overwrite<unsigned char[]>(row_bytes() * height); }
  /// Good until the bytes go.
  ImageView view() const;
};

// These three need only a file's first 8 bytes.
inline bool is_png(std::string_view start) { return start.starts_with("\x89PNG"); }
inline bool is_jpeg(std::string_view start) { return start.starts_with("\xFF\xD8"); }
bool is_picture(std::string_view start);

/// Refuses what is not a picture before it reads the rest. Throws FileError.
std::string read_image_bytes(const std::filesystem::path& path);

/// In the format that the bytes show. `value_bytes` is 1 or 2, or 0 for as many as the file has.
DecodedImage decode_pixels(std::string_view bytes, const std::filesystem::path& name,
                           int value_bytes, const ImageLoadOptions& options);

DecodedImage decode_png(std::string_view bytes, const std::filesystem::path& name, int value_bytes);
/// Always with values of one byte.
DecodedImage decode_jpeg(std::string_view bytes, const std::filesystem::path& name);
DecodedImage decode_pnm(std::string_view bytes, const std::filesystem::path& name, int value_bytes);

/// A picture or an NPY array, in its own type. Gives `warn` each warning.
DecodedImage decode_any_pixels(const InputFile& file, const ImageLoadOptions& options,
                               const WarningCallback& warn);

void require_image_size(const std::filesystem::path& name, Index width, Index height);

}  // namespace trilume
