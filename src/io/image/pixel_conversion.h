#pragma once

// The steps between the values that a file stores and a picture, which the decoders share. They
// throw as the decoders do.

#include "image/pixels.h"
#include "io/image/image_reader.h"

namespace trilume {

/// Gives a picture the orientation and the type that `how` asks for. Integers are scaled to the
/// whole range of the type. Floats are clipped to 0 to 1, with a warning if that changes any.
DecodedImage as_asked(DecodedImage stored, const Decoding& how);

/// Returns floats from 0 to 1 for a picture of integers, with its sRGB colours as linear light.
DecodedImage to_linear_light(const ImageView& image, const HostMemory& memory);

/// Reads `count` values of 1 to 16 bits, which are packed from the high end of each byte.
template <class T>
void unpack_bits(const unsigned char* packed, int bits, Index count, T* values) {
  std::uint32_t held = 0;
  int held_bits = 0;
  for (Index i = 0; i < count; ++i) {
    for (; held_bits < bits; held_bits += 8) held = held << 8 | *packed++;
    held_bits -= bits;
    values[i] = static_cast<T>(held >> held_bits & ((1U << bits) - 1));
  }
}

/// Replaces each index by a pixel of the `palette`, which is a picture of one row.
DecodedImage apply_palette(const DecodedImage& indices, const DecodedImage& palette,
                           const Decoding& how);

/// Keeps only the first `count` channels, in the same memory.
void keep_channels(DecodedImage& image, int count);

/// Whether the last channel of an 8-bit picture is zero everywhere.
bool has_blank_alpha(const DecodedImage& image);

/// Divides the colours by the last channel, except where that is not positive.
void unpremultiply(DecodedImage& image);

/// Turns floats of CIE XYZ into linear light with the primaries of sRGB.
void xyz_to_rgb(DecodedImage& image);

/// Turns `count` pixels of blue, green, red and perhaps a fourth byte into RGB or RGBA.
void copy_bgr(const unsigned char* stored, int channels, Index count, unsigned char* pixels);

/// Calls `visit(T{})` with the type of the picture's values.
template <class Visit>
void with_value_type(const DecodedImage& image, const Visit& visit) {
  with_pixel_type(image.view().type, visit);
}

}  // namespace trilume
