#pragma once

// The target's picture, at the sizes that frames are compared with.

#include <string>
#include <vector>

#include "ar/tracking/algebra.h"
#include "track/pyramid.h"

namespace trilume::ar {

/// The picture at one size.
struct Layer {
  static constexpr int levels = 3;

  Vec2i size;
  /// From the unit target to its pixels.
  Matrix3 from_unit;
  track::Pyramid picture;
  /// Whole pixels, on the device and on the host.
  Buffer<Vec2f> corners;
  std::vector<Vec2f> host_corners;
};

/// From the largest down, each half the area of the one before. The picture is grey bytes on the
/// context's device, and `from_unit` leads to its pixels.
std::vector<Layer> make_layers(Context& context, const ImageView& picture,
                               const Matrix3& from_unit);

/// The smallest layer whose longer side has at least so many pixels, or else the largest.
Layer& layer_of_side(std::vector<Layer>& layers, double side);

/// Why the picture cannot be tracked, as words that follow "the target"; empty if it can.
std::string find_weakness(Context& context, std::vector<Layer>& layers);

}  // namespace trilume::ar
