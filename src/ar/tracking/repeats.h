#pragma once

// Finds the shifts under which part of a picture looks like itself, as bricks or a grid do. Matches
// that all lie in such a part cannot tell a pose from one that has slipped by a period.

#include <span>
#include <vector>

#include "trilume/core/context.h"
#include "trilume/core/vec.h"
#include "trilume/image/image_view.h"

namespace trilume::ar {

/// One of the picture's corners, and the correlation of its window with the frame's.
struct CornerMatch {
  int corner;
  float correlation;
};

class Repeats {
 public:
  Repeats() = default;
  /// The picture is grey bytes on the context's device, and the corners lie at whole pixels.
  Repeats(Context& context, const ImageView& picture, std::span<const Vec2f> corners);

  /// Whether the picture would fit these matches about as well after one of the shifts.
  bool could_slip(std::span<const CornerMatch> matches) const;

 private:
  /// For each shift and each corner, the correlation of the corner's window with the shifted
  /// window. It is NaN where that is off the picture.
  std::vector<std::vector<float>> correlations_;
};

}  // namespace trilume::ar
