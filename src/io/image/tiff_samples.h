#pragma once

#include "io/image/tiff_pages.h"

namespace trilume {

/// How the current page of a TIFF stores its samples, which are a pixel's numbers.
struct TiffSamples {
  explicit TiffSamples(const TiffFile& file);

  bool is_float() const { return format == SAMPLEFORMAT_IEEEFP; }
  /// Whether they are of up to 16 bits and unsigned. All others are read as float32.
  bool fit_integers() const { return !is_float() && format != SAMPLEFORMAT_INT && bits <= 16; }

  /// Gathers them from the page's strips or tiles and planes, with a channel for each, and does not
  /// scale them. Throws as the decoders do.
  DecodedImage read(TiffFile& file, const Decoding& how) const;

  int per_pixel;
  int bits;
  int format;
};

/// Returns the width and the height of the page's strips or tiles, which are within the limits.
std::pair<int, int> tiff_block_size(const TiffFile& file, const Decoding& how);

}  // namespace trilume
