#pragma once

// Checks an EXR file's headers, and chooses which of its channels are the picture.

#include <string>
#include <vector>

#include "io/image/image_reader.h"

namespace trilume {

struct ExrLayout {
  int part = 0;
  /// The name of each of the picture's channels. The file may lack some colours, which are zero.
  std::vector<std::string> channels;
  /// The layer's name, which is empty for the default one.
  std::string layer;
  /// Whether the channels are colours and the alpha that they have been multiplied by.
  bool is_premultiplied = false;
  /// Whether the colours are stored as luminance and subsampled chroma.
  bool has_chroma = false;
  bool has_integers = false;
  /// The room for what OpenEXR holds while it decodes.
  Reservation room;
};

/// Warns of the channels that are left out, and throws as the decoders do.
ExrLayout read_exr_layout(std::string_view bytes, const Decoding& how);

}  // namespace trilume
