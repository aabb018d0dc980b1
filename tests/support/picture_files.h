#pragma once

// The bytes of picture files, as libpng and libjpeg write them.

#include <cstdint>
#include <string>
#include <vector>

namespace trilume {

struct PngPicture {
  int width;
  int height;
  /// As in the file's header: 0 grey, 2 RGB, 3 palette, 4 grey and alpha, 6 RGBA.
  int color_type = 2;
  int bits = 8;
  bool interlaced = false;
  std::vector<std::uint16_t> values;
  /// Three bytes for each colour, and one for each that is not opaque.
  std::vector<std::uint8_t> palette;
  std::vector<std::uint8_t> palette_alpha;

  std::string encode() const;
};

struct JpegPicture {
  int width;
  int height;
  /// Grey, RGB, or CMYK as Adobe stores it.
  int channels = 3;
  bool progressive = false;
  std::vector<std::uint8_t> values;
  /// The contents of an APP1 segment.
  std::string exif;

  /// Encodes at the highest quality, with no chroma subsampling.
  std::string encode() const;
};

}  // namespace trilume
