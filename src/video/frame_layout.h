#pragma once

#include "trilume/image/image_view.h"

namespace trilume::video {

enum class YuvMatrix : std::uint8_t { bt601, bt709, bt2020 };

/// The layout of a frame's bytes: one packed image, which two chroma planes may follow.
struct FrameLayout {
  int width = 0;
  int height = 0;
  int channels = 1;
  ScalarType type = ScalarType::uint8;
  bool has_alpha = false;

  bool has_chroma = false;
  /// The chroma subsampling: a sample covers 2^shift_x columns and 2^shift_y rows.
  int shift_x = 0;
  int shift_y = 0;
  int bits = 8;
  bool is_full_range = false;
  YuvMatrix matrix = YuvMatrix::bt601;

  TRILUME_HD int chroma_width() const { return ((width - 1) >> shift_x) + 1; }
  TRILUME_HD int chroma_height() const { return ((height - 1) >> shift_y) + 1; }
  TRILUME_HD Index image_values() const { return Index{width} * height * channels; }
  TRILUME_HD Index chroma_values() const {
    return has_chroma ? Index{chroma_width()} * chroma_height() : 0;
  }
  Index image_bytes() const { return image_values() * size_of(type); }
  Index bytes() const { return (image_values() + 2 * chroma_values()) * size_of(type); }

  /// Sets the subsampling from "420", "422", "444" or "411". Returns false for anything else.
  bool set_chroma(std::string_view sampling) {
    has_chroma = sampling == "420" || sampling == "422" || sampling == "444" || sampling == "411";
    shift_x = sampling == "411" ? 2 : sampling == "444" ? 0 : 1;
    shift_y = sampling == "420" ? 1 : 0;
    return has_chroma;
  }
  void set_bits(int count) {
    bits = count;
    type = count > 8 ? ScalarType::uint16 : ScalarType::uint8;
  }
};

}  // namespace trilume::video
