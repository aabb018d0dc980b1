#pragma once

// The target's picture, at the sizes that frames are compared with.

#include <string>
#include <vector>

#include "ar/tracking/repeats.h"
#include "ar/tracking/unit_target.h"
#include "track/pyramid.h"

namespace trilume::ar {

/// The picture at one size, with the corners by which it is aligned.
struct Reference {
  static constexpr int levels = 3;

  Vec2i size;
  /// The map from the unit target to this size's pixels.
  Homography from_unit;
  track::Pyramid picture;
  /// The corners lie at whole pixels, and are kept on both the device and the host.
  Buffer<Vec2f> corners;
  std::vector<Vec2f> host_corners;
  Repeats repeats;
  /// The picture's alpha, blurred so that it reaches just past each edge. It has no levels for an
  /// opaque picture.
  track::Pyramid coverage;
};

/// Returns references from the largest down, each with half the area of the one before. The picture
/// and its alpha, which may be empty, are bytes on the context's device. `from_unit` leads from the
/// unit target to their pixels.
std::vector<Reference> make_references(Context& context, const ImageView& picture,
                                       const Image<std::uint8_t>& alpha,
                                       const Homography& from_unit);

/// Returns the smallest reference whose longer side has at least `side` pixels, or else the
/// largest.
Reference& reference_of_side(std::vector<Reference>& references, double side);

/// Says why the picture cannot be tracked, in words that follow "the target". The text is empty if
/// it can be.
std::string find_weakness(Context& context, std::vector<Reference>& references);

}  // namespace trilume::ar
