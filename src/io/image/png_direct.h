#pragma once

#include <optional>

#include "io/image/image_reader.h"

namespace trilume {

struct PngChunk {
  std::string_view type;
  std::string_view data;
  /// The type, the data and the checksum.
  std::string_view checked;
};

/// Removes the first chunk from the bytes after a PNG's signature. Returns nothing, and removes
/// nothing, if they do not hold a whole one.
std::optional<PngChunk> take_png_chunk(std::string_view& bytes);

constexpr std::string_view png_signature = "\x89PNG\r\n\x1A\n";

/// Decodes a sound PNG that is not interlaced, several times as fast as libpng, and to the same
/// pixels. Returns nothing for a file that is damaged or unusual, which libpng is to judge.
std::optional<DecodedImage> decode_png_directly(std::string_view bytes, const Decoding& how);

}  // namespace trilume
